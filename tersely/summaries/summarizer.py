"""The Python interface to summaries: `summarize`, and `Summarizer` for many texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tersely.budget import Budget
from tersely.compressor import Compressor
from tersely.errors import UsageError
from tersely.result import Result

if TYPE_CHECKING:
    from tersely.document import Document


class Summarizer(Compressor):
    """Chooses and compresses sentences together, within `max_words`, and says nothing twice.

    It takes the settings of `Compressor`, whose `method` compresses the sentences. It is thread-safe, pickles
    as its settings, and can stand wherever a `Compressor` does, with `max_words` as the budget.
    """

    _command = "summarize"

    def summarize(self, text: str, *, max_words: int) -> Result:
        return self.compress(text, max_words=max_words)

    def pipe(self, texts: Iterable[str], **budget: Any) -> Iterator[Result]:
        """Summarize each text within `max_words`: in batches, lazily and in order."""
        _limit(Budget(**budget))
        return super().pipe(texts, **budget)

    def explain(self, text: str, **budget: Any) -> Any:
        raise UsageError("A summary can't be explained word by word. Use a Compressor.")

    def fingerprint(self) -> dict[str, str]:
        from tersely.discourse.analysis import fingerprints
        from tersely.summaries.salience import load_network

        return super().fingerprint() | fingerprints() | {"salience": load_network().folder.fingerprint}

    def _compress(self, documents: Sequence["Document"], budget: Budget) -> list[Result]:
        limit = _limit(budget)
        if len(documents) > 1:
            raise UsageError("A summary is of one text. Join the passages, with a blank line between them.")
        return [self._summarize(document, limit) for document in documents]

    def _summarize(self, document: "Document", limit: int) -> Result:
        from tersely.methods.method import Choice
        from tersely.outcome import Choices, outcome_of
        from tersely.reachability import reach
        from tersely.summaries.context import find_links
        from tersely.summaries.drafting import Draft
        from tersely.summaries.repeats import find_new

        if not any(sentence.word_positions for sentence in document.sentences):
            return super()._compress([document], Budget(max_words=limit))[0]
        # A summary is prose. Code, tables and other languages stay only in a text that stays whole.
        prose = replace(document, verbatim=[], markup="text", protected=set())
        prose.protect(self._patterns)
        required = [at for at, one in enumerate(prose.sentences) if not prose.protected.isdisjoint(one.units)]
        prose.protected |= document.pinned  # markup stays only if its sentence does
        barred = set(document.introductions)  # they lead into what is left out
        fits = len(document.text.split()) <= limit
        if fits or sum(len(prose.text[one.start : one.end].split()) for one in prose.sentences) <= limit:
            new = set(find_new(prose.sentences))
            if not fits or len(new) < len(prose.sentences):
                new = new - barred or new
            kept = reach([*required, *new], find_links(prose, barred))
            whole: Choices = [
                Choice([True] * len(one)) if at in kept else None for at, one in enumerate(prose.sentences)
            ]
            if fits and all(whole):
                return outcome_of(document, whole, True).result
            if (result := outcome_of(prose, whole, True, verbatim=False).result).kept_words <= limit:
                return result
        draft = Draft(prose, self._load()[1].within([document]), limit, required, barred)
        allowance = limit
        while True:
            result = outcome_of(prose, draft.write(allowance), True, verbatim=False).result
            # Costs only estimate the rendered length.
            if result.kept_words <= limit or draft.is_shortest:
                return replace(result, budget_met=result.kept_words <= limit)
            allowance -= result.kept_words - limit


def summarize(text: str, *, max_words: int, **settings: Any) -> Result:
    """Summarize one text. `settings` are those of `Compressor`; models load once, on the first call."""
    return Summarizer(**settings).summarize(text, max_words=max_words)


def _limit(budget: Budget) -> int:
    if budget.max_words is None or budget.scope != "document":
        raise UsageError("A summary takes one budget: max_words, for the whole text.")
    return budget.limits([0])[0]
