"""The pipeline behind `tersely align`: workers mine each part, and the driver keeps the splits apart."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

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
        sizes = {f"pairs_{name}": sum(map(len, splits.select([name]))) for name in SPLITS}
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
    """Different articles share sentences, as wire stories do. Such a sentence stays in its first split."""

    def __init__(self, read: ReadParts) -> None:
        self._read = read
        self._homes: dict[int, str] = {}
        for part in read("pairs"):
            for key, split in _places(part):
                self._homes[key] = min(self._homes.get(key, split), split, key=SPLITS.index)

    def select(self, splits: Sequence[str]) -> Iterator[pa.Table]:
        """At least one piece, so that an empty split still has its columns."""
        is_empty = True
        for part in self._read("pairs"):
            wanted = [split in splits and self._homes[key] == split for key, split in _places(part)]
            if any(wanted):
                is_empty = False
                yield part.filter(wanted)
        if is_empty:
            yield next(self._read("pairs")).schema.empty_table()


def _places(part: pa.Table) -> Iterator[tuple[int, str]]:
    return zip(map(sentence_hash, part["text"].to_pylist()), part["split"].to_pylist(), strict=True)
