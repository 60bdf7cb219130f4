"""The pipeline behind `tersely align`: workers mine each part, and the driver keeps the splits apart."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
import pyarrow as pa

from tersely.evaluation.formats import to_markdown
from tersely.evaluation.report import to_parquet
from tersely.mining.matching import Matcher
from tersely.mining.splits import Split
from tersely.mining.yields import display_yield, tabulate_yield
from tersely.pairs.hashes import sentence_hash
from tersely.pipelines.articles import ArticleFields, feed_articles
from tersely.pipelines.combining import Combined, ReadParts
from tersely.pipelines.inputs import find_files
from tersely.pipelines.job import Job, run_parts
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.schemas.manifest import Manifest
from tersely.schemas.mining import SPLITS, pairs_schema
from tersely.transforms.align import AlignRows

YIELD_PAGE = "yield.md"
_NO_SPLIT = -1


def align_collection(
    inputs: Sequence[str],
    folder: ResultFolder,
    *,
    abstracts: Sequence[str] = (),
    fields: ArticleFields,
    matcher: Matcher,
    split: Split | None = None,
    pretokenized: bool = False,
    runner: Runner,
    progress: Progress,
) -> Manifest:
    folder.check(runner)
    paths, abstract_paths = (find_files(given, folder.path, progress) for given in (inputs, abstracts))
    feed, join_counts = feed_articles(paths, abstract_paths, fields, progress)

    def combine(read: ReadParts, counts: dict[str, int]) -> Combined:
        splits = _Splits(read) if split else None
        pairs = splits.select(SPLITS) if splits else read("pairs")
        table = tabulate_yield(pairs, matcher.max_substitutions, counts["abstract_sentences"])
        summaries = {
            "yield.parquet": to_parquet(table),
            YIELD_PAGE: to_markdown([display_yield(table)]).encode(),
        }
        if splits is None:
            return Combined({}, dict(join_counts), summaries)
        sizes = {f"pairs_{name}": splits.count(name) for name in SPLITS}
        kept = sum(sizes.values())
        sizes |= {"pairs": kept, "pairs_in_two_splits": counts["pairs"] - kept}
        tables = {"pairs": splits.select(SPLITS)} | {name: splits.select([name]) for name in SPLITS}
        return Combined({**tables}, dict(join_counts) | sizes, summaries)

    how = {"split": split and list(split.percentages), "pretokenized": pretokenized}
    job = Job(
        command="align",
        activity="Aligning",
        settings=asdict(matcher) | how | asdict(fields),
        models={},
        schemas={"pairs": pairs_schema(feed.id_type)},
        process=AlignRows(matcher, split, pretokenized),
        combine=combine,
    )
    return run_parts(job, feed, folder, runner, progress)


class _Splits:
    """Different articles share sentences, as wire stories do. Such a sentence stays in its first split.

    It holds a byte for each pair, and while it is made, an 8-byte hash too.
    """

    def __init__(self, read: ReadParts) -> None:
        self._read = read
        hashes, numbers = array("Q"), array("b")
        for part in read("pairs"):
            hashes.extend(map(sentence_hash, part["text"].to_pylist()))
            numbers.extend(map(SPLITS.index, part["split"].to_pylist()))
        keys, self._splits = np.frombuffer(hashes, np.uint64), np.frombuffer(numbers, np.int8)
        for number in range(len(SPLITS) - 1):
            later = np.flatnonzero(self._splits > number)
            self._splits[later[np.isin(keys[later], keys[self._splits == number])]] = _NO_SPLIT

    def count(self, split: str) -> int:
        return int(np.count_nonzero(self._splits == SPLITS.index(split)))

    def select(self, splits: Sequence[str]) -> Iterator[pa.Table]:
        """At least one piece, so that an empty split still has its columns."""
        wanted, start = np.isin(self._splits, [*map(SPLITS.index, splits)]), 0
        for part in self._read("pairs"):
            if (own := wanted[start : start + len(part)]).any():
                yield part.filter(own)
            start += len(part)
        if not wanted.any():
            yield next(self._read("pairs")).schema.empty_table()
