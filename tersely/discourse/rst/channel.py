"""Discourse expansions (Daumé and Marcu 2002): which children of a relation an extract keeps.

They are counted in the noisy channel's own table, and scored by its own source and channel.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import pyarrow as pa

from tersely.discourse.rst.alignment import Analysis
from tersely.discourse.rst.tree import MULTINUCLEAR, NUCLEARITIES, NUCLEUS_FIRST, Join
from tersely.methods.model_folder import ModelFolder
from tersely.methods.trees.noisy_channel import SCHEMA, SourceAndChannel
from tersely.methods.trees.store import BOTH_STYLES, read_table
from tersely.summaries.salience import concept
from tersely.syntax.sentence import Sentence

EXPANSIONS = "expansions.parquet"
BETWEEN_SENTENCES, IN_SENTENCE = "DOCUMENT", "SENTENCE"
_ANY = "any"
_LEAST_COUNT = 10  # a relation that extracts touch less often is pooled with the other rare ones
_LEAST_NEW_WORDS = 2


def _sides(nuclearity: str, relation: str) -> tuple[str, str]:
    if nuclearity == MULTINUCLEAR:
        return f"Nuc1={relation}", f"Nuc2={relation}"
    return ("Nuc=span", f"Sat={relation}") if nuclearity == NUCLEUS_FIRST else (f"Sat={relation}", "Nuc=span")


class DiscourseChannel(SourceAndChannel):
    """One source and channel for the rules of discourse and of syntax."""

    def __init__(self, discourse: pa.Table, syntax: pa.Table, style: str) -> None:
        super().__init__(pa.concat_tables([discourse, syntax]), style)
        self._known = set(zip(discourse["parent"].to_pylist(), discourse["long"].to_pylist(), strict=True))

    def sides(self, level: str, join: Join) -> tuple[str, str]:
        """The labels of a relation's children."""
        long = _sides(join.nuclearity, join.relation)
        return long if (level, " ".join(long)) in self._known else _sides(join.nuclearity, _ANY)

    def outcomes(self, join: Join) -> list[float]:
        """log P(short) P(long | short) of a relation between sentences, if it keeps the left, the right,
        both or neither. What is dropped whole is grown by the PCFG."""
        level, long = BETWEEN_SENTENCES, self.sides(BETWEEN_SENTENCES, join)
        shorts = (long[:1], long[1:], long)
        kept = [self.source(level, short) + self.channel(level, long, short) for short in shorts]
        return [*kept, self.source(level, long)]


@lru_cache(maxsize=4)
def load_channel(parser: ModelFolder, syntax: ModelFolder, style: str) -> DiscourseChannel:
    return DiscourseChannel(read_table(parser), read_table(syntax), style)


def extract(sentences: Sequence[Sentence], analysis: Analysis, abstract: Sequence[Sentence]) -> set[int]:
    """The EDUs that say what an abstract says: each time, the one with most of its words not yet found."""
    wanted = {concept(word) for sentence in abstract for word in sentence.words} - {""}
    offered = [set(map(concept, sentences[edu.sentence].words[edu.start : edu.end])) for edu in analysis.edus]
    chosen: set[int] = set()
    while offered:
        best = max(range(len(offered)), key=lambda at: len(offered[at] & wanted))
        if len(offered[best] & wanted) < _LEAST_NEW_WORDS:
            break
        chosen.add(best)
        wanted -= offered[best]
    return chosen


def count_expansions(extracts: Iterable[tuple[Analysis, set[int]]]) -> pa.Table:
    """A node is kept if an EDU under it is."""
    outcomes: Counter[tuple[str, str, str, bool, bool]] = Counter()
    for (edus, tree), chosen in extracts:
        kept = [leaf in chosen for leaf in range(tree.leaves)]
        for join, (left, right) in zip(tree.joins, tree.children(), strict=True):
            level = (
                IN_SENTENCE if edus[join.start].sentence == edus[join.end - 1].sentence else BETWEEN_SENTENCES
            )
            outcomes[level, join.nuclearity, join.relation, kept[left], kept[right]] += 1
            kept.append(kept[left] or kept[right])
    touched = Counter(key[:3] for key in outcomes.elements() if any(key[3:]))
    counts: Counter[tuple[str, str, str]] = Counter()

    def add(level: str, nuclearity: str, relation: str, keeps: Sequence[bool], count: int) -> None:
        long = _sides(nuclearity, relation)
        short = [side for side, stays in zip(long, keeps, strict=True) if stays]
        counts[level, " ".join(long), " ".join(short)] += count

    for (level, nuclearity, relation, *keeps), count in outcomes.items():
        is_common = touched[level, nuclearity, relation] >= _LEAST_COUNT
        add(level, nuclearity, relation if is_common else _ANY, keeps, count)
    rules = {key for key, count in touched.items() if count >= _LEAST_COUNT}
    rules |= {(level, one, _ANY) for level in (BETWEEN_SENTENCES, IN_SENTENCE) for one in NUCLEARITIES}
    for rule in rules:  # add-one smoothing
        for keeps in ([True, False], [False, True], [True, True]):
            add(*rule, keeps, 1)
    rows = [(BOTH_STYLES, *key[:2], key[2] or None, count) for key, count in sorted(counts.items())]
    return pa.table(list(zip(*rows, strict=True)), schema=SCHEMA)
