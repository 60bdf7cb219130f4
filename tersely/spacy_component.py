"""The spaCy component `tersely`. spaCy finds it through an entry point, so users need no import."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import tee
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from tersely.budget import Budget
from tersely.errors import UsageError

if TYPE_CHECKING:
    from tersely.result import Result

_NAME = "tersely"
_BUDGET = asdict(Budget())


class Component:
    """It reads the text alone, and parses it anew, so the result is `Compressor`'s whatever else is run."""

    def __init__(self, settings: dict[str, Any], budget: Budget) -> None:
        from tersely.compressor import Compressor

        try:
            self._compressor = Compressor(**settings)
        except TypeError as error:
            raise UsageError(f"The component's settings must be those of Compressor: {error}.") from None
        self._budget = asdict(budget)
        self._compressor.pipe([], **self._budget)  # a wrong call fails when the pipe is added
        _add_extensions()

    def __call__(self, doc: Doc) -> Doc:
        return _annotate(doc, self._compressor.compress(doc.text, **self._budget))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        docs, ahead = tee(docs)
        return map(_annotate, docs, self._compressor.pipe((doc.text for doc in ahead), **self._budget))


@Language.factory(_NAME, default_config={**_BUDGET, "settings": {}})
def make_component(
    nlp: Language,
    name: str,
    rate: float | None,
    max_words: int | None,
    max_chars: int | None,
    max_tokens: int | None,
    scope: str,
    settings: dict[str, Any],
) -> Component:
    budget = Budget(rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope)
    return Component(settings, budget)


def _add_extensions() -> None:
    for name in ("compressed", "budget_met"):
        Doc.set_extension(name, default=None, force=True)
    Token.set_extension("kept", default=None, force=True)


def _annotate(doc: Doc, result: "Result") -> Doc:
    """Only plain data, so that the `Doc` can go to another process or a `DocBin`."""
    _add_extensions()  # a spawned process has none yet
    doc._.compressed, doc._.budget_met = result.compressed, result.budget_met
    spans = (doc.char_span(start, end, alignment_mode="expand") for start, end in result.spans)
    doc.spans[_NAME] = [span for span in spans if span is not None]
    kept = {token.i for span in doc.spans[_NAME] for token in span}
    for token in doc:
        token._.kept = token.i in kept
    return doc
