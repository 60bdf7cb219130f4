"""Mine the rows of one part into `pairs`."""

from collections import Counter
from dataclasses import asdict, dataclass

import pyarrow as pa

from tersely.errors import InputError
from tersely.mining.matching import Matcher
from tersely.mining.miner import COUNTS, mine_pairs
from tersely.mining.splits import Split
from tersely.schemas.mining import pairs_schema
from tersely.transforms.rows import SAMPLE, SHORT_SAMPLE, Output, Rejection, Rows


@dataclass(frozen=True)
class AlignRows:
    """Needs the fields `article` and `abstract`, each a list of strings."""

    matcher: Matcher
    split: Split | None = None
    pretokenized: bool = False

    def warm_up(self) -> None:
        mine_pairs([SAMPLE], [SHORT_SAMPLE], self.matcher)

    def __call__(self, rows: Rows) -> Output:
        counts = Counter(dict.fromkeys(COUNTS, 0))
        found, owners, rejections = [], [], []
        records = zip(rows.values("article"), rows.values("abstract"), strict=True)
        for position, (article, abstract) in enumerate(records):
            try:
                pairs, own = mine_pairs(article, abstract, self.matcher, pretokenized=self.pretokenized)
            except InputError as error:
                rejections.append(Rejection(position, "\n".join(article), str(error)))
                continue
            counts.update(own)
            split = self.split.assign(article) if self.split and pairs else None
            found += [asdict(pair) | {"split": split} for pair in pairs]
            owners += [position] * len(pairs)
        schema = pairs_schema(rows.ids.type)
        table = pa.Table.from_pylist(found, schema).set_column(0, schema[0], rows.take(owners).ids)
        return Output({"pairs": table}, dict(counts), rejections)
