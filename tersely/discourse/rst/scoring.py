"""Parseval for RST trees, summed over documents: each relation is one bracket (Morey et al. 2017)."""

from collections import Counter
from collections.abc import Hashable, Iterable

from tersely.discourse.rst.alignment import Analysis

MEASURES = ("segments", "spans", "nuclearity", "relations")


def parseval(pairs: Iterable[tuple[Analysis, Analysis]]) -> dict[str, float]:
    """F1 for each measure, given each document's predicted and gold analysis. Their EDUs may differ.

    What the text itself gives earns nothing: a sentence's start, and the span of the root.
    """
    shared: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for predicted, gold in pairs:
        for measure, ours, theirs in zip(MEASURES, _brackets(predicted), _brackets(gold), strict=True):
            shared[measure] += 2 * len(ours & theirs)
            total[measure] += len(ours) + len(theirs)
    return {measure: shared[measure] / max(total[measure], 1) for measure in MEASURES}


def _brackets(analysis: Analysis) -> list[set[Hashable]]:
    edus, tree = analysis
    labelled = [
        (edus[join.start][:2], edus[join.end - 1][::2], join.nuclearity, join.relation)
        for join in tree.joins[:-1]
    ]
    return [
        {edu[:2] for edu in edus if edu.start},
        {one[:2] for one in labelled},
        {one[:3] for one in labelled},
        {(*one[:2], one[3]) for one in labelled},
    ]
