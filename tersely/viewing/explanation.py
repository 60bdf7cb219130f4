"""Say why each sentence and word was kept or dropped, from a trace of the compression itself."""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property

from tersely import importance
from tersely.budget import Budget, Measure
from tersely.document import Document
from tersely.methods.method import Method
from tersely.syntax.blocks import Verbatim
from tersely.syntax.units import Kind, Unit
from tersely.viewing.sharing_reasons import SharingReasons, deciding_share
from tersely.viewing.trace import trace_compression
from tersely.viewing.verdicts import Explanation, SentenceVerdict, WordVerdict
from tersely.viewing.word_reasons import Reason, WordReasons, count_words

_WITH_SENTENCE = Reason("sentence", "Its sentence was dropped.")
_WITH_PIECE = Reason(
    "sentence", "The sentence is so long that it is cut in pieces, and this piece was dropped."
)
_KINDS = {"log": "a log", "table": "a table", "formula": "a formula", "heading": "a heading"}
_STRAY = Reason("stray", "The deletions beside it left it with nothing to mark.")


def explain(document: Document, method: Method, budget: Budget, measure: Measure) -> Explanation:
    explainer = _Explainer(document, method, budget, measure)
    verdicts = [explainer.sentence(number, whole) for number, whole in enumerate(document.wholes, 1)]
    verdicts += [
        _passed_through(document.text, block) for block in document.verbatim if block.reason != "layout"
    ]
    return Explanation(result=explainer.result, sentences=sorted(verdicts, key=lambda one: one.start))


class _Explainer:
    def __init__(self, document: Document, method: Method, budget: Budget, measure: Measure) -> None:
        self._document, self._budget = document, budget
        outcome, self._trace = trace_compression(document, method, budget, measure)
        self.result, self._selection = outcome.result, outcome.selection
        self._starts = [start for start, _ in self.result.spans]
        self._flags = {sentence.start: sentence.flags for sentence in self.result.sentences}
        self._uncut = Reason("fits", "It fits the budget, so nothing had to go.")
        if method.keeps_everything:
            self._uncut = Reason("method", "This method keeps everything.")
        unit = "token" if budget.max_tokens else "character" if budget.max_chars else "word"
        self._sharing = None
        if shared := deciding_share(document, self._trace, self._selection):
            self._sharing = SharingReasons(document, shared, measure, unit, self._trace)

    def sentence(self, number: int, whole: range) -> SentenceVerdict:
        sentences = self._document.sentences[whole.start : whole.stop]
        staying = [index for index in whole if self._selection[index] is not None]
        words = [word for index in whole for word in self._words(index, bool(staying))]
        units = [unit for sentence in sentences for unit in sentence.units]
        spelt = [word.kept for word, unit in zip(words, units, strict=True) if unit.kind is Kind.WORD]
        reason = self._sentence_reason((staying or whole)[0])
        fate = f"Kept {sum(spelt):,} of {count_words(len(spelt))}." if staying else "Dropped."
        flags = self._flags.get(sentences[0].start)
        return SentenceVerdict(
            number=number,
            start=sentences[0].start,
            end=sentences[-1].end,
            kept=bool(staying),
            cause=reason.cause,
            why=f"{fate} {reason.why}" + (f" Flags: {', '.join(flags)}." if flags else ""),
            words=words,
        )

    def _sentence_reason(self, index: int) -> Reason:
        proposed = self._trace.proposed.get(self._document.sentences[index])
        if proposed is None:
            return self._uncut
        if self._trace.method.keeps_everything:
            return self._uncut
        if self._budget.is_free and not self._sharing:
            return Reason("method", "With no budget, the method picks the length.")
        if self._trace.shared and not self._sharing:  # no share fitted, and dropping all the prose did
            return Reason("budget", "The text that is passed through leaves no room for it.")
        reason = Reason("budget", "It has a budget of its own.")
        if self._sharing:
            reason = self._sharing.reason(index)
        if self._selection[index] == proposed.proposal.frontier.masks[0].tolist():
            return reason._replace(why=f"{reason.why} No shorter version is allowed.")
        return reason

    def _words(self, index: int, whole_stays: bool) -> Iterator[WordVerdict]:
        sentence, mask = self._document.sentences[index], self._selection[index]
        proposed = self._trace.proposed.get(sentence)
        reasons = None
        if proposed is not None:
            reasons = WordReasons(sentence, proposed, mask or [False] * len(sentence), self._budget.is_free)
        for at, unit in enumerate(sentence.units):
            kept = self._is_kept(unit)
            if mask is None:
                reason = _WITH_PIECE if whole_stays else _WITH_SENTENCE
            elif mask[at] and not kept:
                reason = _STRAY
            elif reasons is None or self._trace.method.keeps_everything:
                reason = self._uncut
            else:
                reason = reasons.reason(at)
            is_word = unit.kind is Kind.WORD
            yield WordVerdict(
                text=self._document.text[unit.start : unit.end],
                start=unit.start,
                end=unit.end,
                kept=kept,
                **reason._asdict(),
                score=float(reasons.scores[at]) if reasons and is_word else None,
                importance=self._importance[index][at] if is_word and self._importance else None,
            )

    def _is_kept(self, unit: Unit) -> bool:
        span = bisect(self._starts, unit.start) - 1
        return span >= 0 and unit.end <= self.result.spans[span][1]

    @cached_property
    def _importance(self) -> list[list[float]]:
        if self._sharing is None or self._trace.own_weights or len(self._document.sentences) == 1:
            return []
        return [weights.tolist() for weights in importance.weigh(self._document.sentences)]


def _passed_through(text: str, block: Verbatim) -> SentenceVerdict:
    why = f"Only English prose is compressed, and this was read as {_KINDS.get(block.reason, block.reason)}."
    start, end = block.start, block.end
    word = WordVerdict(text=text[start:end], start=start, end=end, kept=True, cause="passed-through", why=why)
    return SentenceVerdict(
        number=None, start=start, end=end, kept=True, cause=word.cause, why=why, words=[word]
    )
