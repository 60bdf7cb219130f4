"""Why each sentence got the share of a document's budget that it did."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tersely.budget import Measure
from tersely.decoders.knapsack import DROPPED
from tersely.document import Document, Selection
from tersely.sharing import share_budget
from tersely.viewing.trace import Shared, Trace
from tersely.viewing.word_reasons import Reason

_LINKED = "they share a quotation, bracket, list or condition"
_REFERS = "for what a pronoun refers to"


class SharingReasons:
    """Indices are those of `document.sentences`."""

    def __init__(self, document: Document, shared: Shared, measure: Measure, unit: str, trace: Trace) -> None:
        self._shared, self._unit, self._own_weights = shared, unit, trace.own_weights
        self._reads_whole = trace.method.reads_whole
        self._kept = [row != DROPPED for row in shared.rows]
        self._numbers = [number for number, whole in enumerate(document.wholes, 1) for _ in whole]
        # What sharing by worth alone would do. Only where the method agrees is worth the reason.
        self._plain = share_budget(shared.offers, shared.links, shared.allowance, measure)
        self._needs: dict[int, list[int]] = defaultdict(list)
        self._needed_by: dict[int, list[int]] = defaultdict(list)
        self._links = dict.fromkeys(shared.references, _REFERS) | dict.fromkeys(shared.links, _LINKED)
        for needing, needed in self._links:
            if self._numbers[needing] != self._numbers[needed]:
                self._needs[needing].append(needed)
                self._needed_by[needed].append(needing)
        chosen = [
            (offer, row) for offer, row in zip(shared.offers, shared.rows, strict=True) if row != DROPPED
        ]
        cost = sum(int(offer.costs[row]) for offer, row in chosen)
        self._average = sum(float(offer.values[row]) for offer, row in chosen) / max(cost, 1)

    def reason(self, index: int) -> Reason:
        return self._why_kept(index) if self._kept[index] else self._why_dropped(index)

    def _why_kept(self, index: int) -> Reason:
        offer, row = self._shared.offers[index], self._shared.rows[index]
        if len(self._kept) == 1:
            return Reason("budget", "It is the only sentence, so it has the whole budget.")
        if offer.required:
            return Reason("required", "It has to stay: it holds protected text, or the layout needs it.")
        needing = [one for one in self._needed_by[index] if self._kept[one]]
        if one_way := [one for one in needing if one not in self._needs[index]]:
            how = self._links[one_way[0], index]
            return Reason("needed", f"Sentence {self._numbers[one_way[0]]} needs it ({how}).")
        if self._reads_whole:
            return Reason("method", "The method's best version of the whole document has it.")
        if self._plain[index] == DROPPED:
            return Reason(
                "method", "By worth alone it would have gone, but the method weighs its context too."
            )
        if offer.costs[row] > self._shared.allowance:
            return Reason("budget", "No sentence fits, and a text never comes back empty.")
        worth = self._worth("It is worth", offer.values[row] / max(offer.costs[row], 1))
        return Reason("budget", worth + self._tie(index, needing))

    def _why_dropped(self, index: int) -> Reason:
        offer = self._shared.offers[index]
        lost = [one for one in self._needs[index] if not self._kept[one]]
        if one_way := [one for one in lost if index not in self._needs[one]]:
            how = self._links[index, one_way[0]]
            return Reason("needs", f"It needs sentence {self._numbers[one_way[0]]}, which went ({how}).")
        if self._reads_whole:
            return Reason("method", "The method's best version of the whole document lacks it.")
        if self._plain[index] != DROPPED:
            return Reason(
                "method", "By worth alone it would have stayed, but the context that others need came first."
            )
        if (least := int(offer.costs[0])) > self._shared.allowance:
            return Reason("budget", f"Its shortest allowed version takes {least:,} {self._unit}s, too many.")
        best = (offer.values / np.maximum(offer.costs, 1)).max()
        tied = self._tie(index, lost)
        return Reason(
            "budget", f"The budget went to others. {self._worth('At best it is worth', best)}{tied}"
        )

    def _tie(self, index: int, others: list[int]) -> str:
        if not others:
            return ""
        return (
            f" It stays or goes with sentence {self._numbers[others[0]]} ({self._links[index, others[0]]})."
        )

    def _worth(self, opening: str, density: float) -> str:
        if self._own_weights:  # on a scale that says nothing to a reader
            return "The budget was shared by the method's own ranking of the words."
        return f"{opening} {density:.2f} a {self._unit}, where what was kept averages {self._average:.2f}."


def deciding_share(document: Document, trace: Trace, selection: Selection) -> Shared | None:
    """Of the recounts, the one that gave the result, if any did."""

    def masks(rows: Sequence[int]) -> Selection:
        return [
            None if row == DROPPED else trace.proposed[sentence].proposal.choose(row).keep
            for sentence, row in zip(document.sentences, rows, strict=True)
        ]

    return next((shared for shared in trace.shared if masks(shared.rows) == selection), None)
