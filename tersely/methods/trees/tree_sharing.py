"""Share a budget over an RST tree of sentences, under the rules that hold for every method.

A tree's decoder can't see links between sentences, so a broken one is mended and the tree decoded again.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tersely.budget import Measure
from tersely.decoders.document_tree import Array, decode_tree, pack
from tersely.decoders.knapsack import DROPPED, Options
from tersely.discourse.rst.tree import RstTree
from tersely.guards.links import Link
from tersely.reachability import reach
from tersely.sharing import Offer, first_whole_row, kept_passages, share_budget

_MENDINGS = 6


def share_over_tree(
    tree: RstTree,
    scores: Array,
    offers: Sequence[Offer],
    links: Sequence[Link],
    limit: int,
    measure: Measure,
    avoid_stumps: bool,
) -> list[int]:
    """As `share_budget`, with `scores` for each join: if only its left stays, only its right, or both."""
    if len(offers) == 1:
        return share_budget(offers, links, limit, measure)
    firsts = [first_whole_row(offer, limit // measure.word_size) if avoid_stumps else 0 for offer in offers]
    least = [int(offer.costs[first]) for offer, first in zip(offers, firsts, strict=True)]
    needs, needed_by = defaultdict(list), defaultdict(list)
    for needing, needed in links:
        needs[needing].append(needed)
        needed_by[needed].append(needing)
    required = reach((at for at, offer in enumerate(offers) if offer.required), needs, set())
    room = limit - sum(least[at] for at in required)
    barred: set[int] = set()
    children, passages = list(tree.children()), kept_passages(offers, firsts)

    for mending in range(_MENDINGS + 1):
        if mending == _MENDINGS:  # what is left of the links can't be broken
            barred |= reach((one for one, other in links if other not in required), needed_by, required)
        options = [
            Options(offer.costs[first:], offer.values[first:] - (np.inf if at in barred else 0))
            for at, (offer, first) in enumerate(zip(offers, firsts, strict=True))
        ]
        packed = pack(children, scores.tolist(), options, [at in required for at in range(len(offers))])
        chosen = decode_tree(packed, limit, measure.word_size if avoid_stumps else 0)
        if chosen is None:
            break
        rows = [row if row == DROPPED else row + first for row, first in zip(chosen, firsts, strict=True)]
        broken = sorted({one for one, other in links if rows[one] != DROPPED and rows[other] == DROPPED})
        silent = passages - kept_passages(offers, rows)
        if not broken and not silent:
            return rows
        for at in broken + _best_of(offers, silent, barred):
            if at in barred:
                continue
            # A sentence brings in what it needs, unless that is more than came of its own accord.
            group = reach([at], needs, required)
            cost, kept = sum(least[one] for one in group), sum(rows[one] != DROPPED for one in group)
            if cost <= room and (2 * kept >= len(group) or rows[at] == DROPPED) and barred.isdisjoint(group):
                required |= group
                room -= cost
            else:
                barred |= reach([at], needed_by, barred)
    # So little fits that the tree has no say.
    return share_budget(offers, links, limit, measure)


def _best_of(offers: Sequence[Offer], passages: set[int], barred: set[int]) -> list[int]:
    """For each of these passages, the sentence that is worth most a word."""
    own = [at for at, offer in enumerate(offers) if offer.passage in passages and at not in barred]
    own.sort(key=lambda at: (offers[at].values / np.maximum(offers[at].costs, 1)).max())
    return list({offers[at].passage: at for at in own if offers[at].has_words}.values())
