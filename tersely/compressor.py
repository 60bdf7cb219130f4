"""The Python interface: `Compressor` and `compress`."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tersely import methods
from tersely.budget import Budget, Measure
from tersely.errors import InputError, UsageError
from tersely.limits import MOST_CHARACTERS
from tersely.patterns import Patterns, compile_patterns
from tersely.result import Result
from tersely.subtitles import MAX_CPS
from tersely.tokens import Tokenizer, find_tokenizer, token_measure, tokenizer_file

if TYPE_CHECKING:
    from tersely.document import Document
    from tersely.methods.method import Method
    from tersely.subtitles.compression import Subtitles
    from tersely.syntax.parser import Parser
    from tersely.viewing.verdicts import Explanation

_CHOICES = {"style": ("edit", "headline"), "markup": ("text", "markdown")}
_BATCH_CHARACTERS, _BATCH_TEXTS = 30_000, 256
_LOADING = threading.Lock()


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"The text is of type {type(text).__name__}. It must be a string.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. Split it."
        )


class Compressor:
    """Shortens texts by deleting words. Thread-safe, and pickles as its settings.

    Args:
        method: `neural`, `noisy-channel`, `decision-tree`, `markov-grammar`, `word-based`, `mcdonald`,
            `ilp`, `discourse-ilp` or `discourse-tree`; or a baseline: `keep-all`, `lead`, `random`.
        model: A folder that `tersely train` or `tersely count` wrote. By default, the shipped model.
        style: `edit` trims as an editor does; `headline` keeps the core.
        guards: Keep the text grammatical, and negations, hedges, conditions, numbers and names intact.
        protect: Regular expressions whose matches always stay.
        discourse: Keep the words that tie the sentences together, and what each kept pronoun refers to.
        pretokenized: Tokens are separated by spaces, one sentence a line, and come back that way.
        markup: With `markdown`, only prose is compressed.
        tokenizer: What `max_tokens` counts with: a name on the Hugging Face hub, a `tokenizer.json`, or a
            function from a text to its number of tokens.
        language_model: For the methods that read one: a folder that `tersely lm` wrote, or an ARPA or KenLM
            file. By default, the shipped one.
        spacy_model: The name or folder of the spaCy pipeline that parses.
        options: The method's own options.
    """

    _command = "compress"  # in a manifest

    def __init__(
        self,
        *,
        method: str = "neural",
        model: str | PathLike[str] | None = None,
        style: str = "edit",
        guards: bool = True,
        protect: Patterns = (),
        discourse: bool = False,
        pretokenized: bool = False,
        markup: str = "text",
        tokenizer: Tokenizer | None = None,
        language_model: str | PathLike[str] | None = None,
        spacy_model: str | PathLike[str] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        options = methods.check_options(method, options)
        for name, choice in (("style", style), ("markup", markup)):
            if choice not in _CHOICES[name]:
                raise UsageError(f"{name} is {choice!r}. Choose {' or '.join(map(repr, _CHOICES[name]))}.")
        if pretokenized and markup != "text":
            raise UsageError(f"Got pretokenized and markup={markup!r}. Pretokenized text has no markup.")
        for name, switch in (("guards", guards), ("discourse", discourse), ("pretokenized", pretokenized)):
            if switch not in (True, False):
                raise UsageError(f"{name} is {switch!r}. It must be True or False.")
        if not isinstance(model, str | PathLike | None):
            raise UsageError(f"model is {model!r}. It must be the path of a folder.")
        self._patterns = compile_patterns(protect)
        self._settings: dict[str, Any] = {
            "method": method,
            "model": None if model is None else str(Path(model).expanduser().absolute()),
            "style": style,
            "guards": bool(guards),
            "protect": [pattern.pattern for pattern in self._patterns],
            "discourse": bool(discourse),
            "pretokenized": bool(pretokenized),
            "markup": markup,
            "tokenizer": find_tokenizer(tokenizer),
            "language_model": methods.find_language_model(method, language_model),
            "spacy_model": None if spacy_model is None else str(spacy_model),
            "options": options,
        }
        self._model = methods.find_model(method, self._settings["model"])
        self._tokens: Measure | None = None
        self._loaded: tuple[Parser, Method] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that rebuild this compressor, as plain data."""
        tokenizer = self._settings["tokenizer"]
        return deepcopy(self._settings, {id(tokenizer): tokenizer})  # a function's owner may be huge

    def __getstate__(self) -> dict[str, Any]:
        return self._settings

    def __setstate__(self, settings: dict[str, Any]) -> None:
        type(self).__init__(self, **settings)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.items())
        return f"{type(self).__name__}({settings})"

    def fingerprint(self) -> dict[str, str]:
        """A hash of each model that decides the output."""
        from tersely import importance
        from tersely.syntax.spacy_model import locate

        parser = locate(self._settings["spacy_model"])
        digest = hashlib.sha256()
        for file in sorted([parser / "config.cfg", parser / "tokenizer", *parser.glob("*/**/[!._]*")]):
            digest.update(file.read_bytes() if file.is_file() else b"")
        hashes = {"parser": digest.hexdigest(), "importance": importance.load_model()[0].fingerprint}
        if self._settings["method"] in methods.WITH_LANGUAGE_MODEL:
            from tersely.language_model import load_language_model

            hashes["language model"] = load_language_model(self._settings["language_model"]).fingerprint
        hashes |= methods.fingerprint_options(self._settings["method"], self._settings["options"])
        if self._settings["discourse"] or self._settings["method"] == "discourse-ilp":
            from tersely.discourse.analysis import fingerprints

            hashes |= fingerprints()
        if isinstance(tokenizer := self._settings["tokenizer"], str):
            hashes["tokenizer"] = hashlib.sha256(tokenizer_file(tokenizer).read_bytes()).hexdigest()
        return hashes | ({self._model.method: self._model.fingerprint} if self._model else {})

    def compress(
        self,
        text: str,
        *,
        rate: float | None = None,
        max_words: int | Sequence[int] | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        scope: str = "document",
    ) -> Result:
        """Compress one text. Give at most one budget; with none, the model picks the length.

        Args:
            rate: The share of words to keep.
            max_words: The most words to keep. With `scope="sentence"` it may be a list.
            max_chars: The most characters to keep.
            max_tokens: The most tokens to keep, as `tokenizer` counts them.
            scope: `document` shares the budget over the sentences, and may drop some.
                `sentence` gives the budget to each.
        """
        return self.compress_together(
            [text], rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope
        )[0]

    def pipe(
        self,
        texts: Iterable[str],
        *,
        rate: float | None = None,
        max_words: int | Sequence[int] | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        scope: str = "document",
    ) -> Iterator[Result]:
        """Compress each text under a budget of its own: in batches, lazily and in order."""
        budget = Budget(
            rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope
        )
        self._measure(budget)  # a missing tokenizer fails now, not at the first result
        _check_many(texts)
        return (
            self._compress([document], budget)[0]
            for batch in _batches(texts)
            for document in self._parse(batch)
        )

    def compress_together(
        self,
        passages: Iterable[str],
        *,
        rate: float | None = None,
        max_words: int | Sequence[int] | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        scope: str = "document",
    ) -> list[Result]:
        """Share one budget over all the passages. Each keeps a sentence, if there is room."""
        budget = Budget(
            rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope
        )
        _check_many(passages)
        texts = []
        for text in passages:
            check_text(text)
            texts.append(text)
        if (size := sum(map(len, texts))) > MOST_CHARACTERS:
            raise InputError(f"The passages have {size:,} characters, and the limit is {MOST_CHARACTERS:,}.")
        return self._compress(self._parse(texts), budget)

    def compress_column(
        self,
        texts: Iterable[str | None],
        *,
        rate: float | None = None,
        max_words: int | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        scope: str = "document",
    ) -> dict[str, list[Any]]:
        """New columns for a table, as `DataFrame.assign` and a batched `Dataset.map` take them."""
        from tersely.columns import compress_column

        _check_many(texts)
        budget = Budget(
            rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope
        )
        return compress_column(texts, partial(self.pipe, **asdict(budget)))

    def compress_subtitles(self, content: str, *, max_cps: float = MAX_CPS) -> "Subtitles":
        """Shorten the cues of an SRT or WebVTT file that have more than `max_cps` characters a second."""
        from tersely.subtitles.compression import compress_subtitles

        check_text(content)
        if self._settings["pretokenized"] or self._settings["markup"] != "text":
            raise UsageError("Subtitles have their own markup. Leave out markup and pretokenized.")
        return compress_subtitles(content, max_cps, lambda text: self._parse([text])[0], self._load()[1])

    def explain(
        self,
        text: str,
        *,
        rate: float | None = None,
        max_words: int | Sequence[int] | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        scope: str = "document",
    ) -> "Explanation":
        """Compress one text as `compress` does, and say why each word was kept or dropped."""
        from tersely.viewing.explanation import explain

        budget = Budget(
            rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope
        )
        check_text(text)
        return explain(self._parse([text])[0], self._load()[1], budget, self._measure(budget))

    def _compress_sentences(
        self, documents: Sequence[Sequence[str]], budgets: Sequence[Budget]
    ) -> list[list[Result]]:
        """For evaluation, where each text is one sentence whatever the segmenter would make of it."""
        parsed = iter(self._parse([text for texts in documents for text in texts], one_sentence=True))
        return [
            self._compress([next(parsed) for _ in texts], budget)
            for texts, budget in zip(documents, budgets, strict=True)
        ]

    def _load(self) -> tuple["Parser", "Method"]:
        with _LOADING:
            if self._loaded is None:
                from tersely.methods.method import Setup
                from tersely.syntax.parser import load_parser
                from tersely.syntax.spacy_model import locate

                names = ("style", "guards", "options", "language_model")
                chosen = {name: self._settings[name] for name in names}
                method = methods.build(self._settings["method"], Setup(model=self._model, **chosen))
                if self._settings["discourse"] and self._settings["method"] != "keep-all":
                    from tersely.discourse.in_context import InContext

                    method = InContext(method)
                self._loaded = load_parser(locate(self._settings["spacy_model"])), method
            return self._loaded

    def _parse(self, texts: Sequence[str], one_sentence: bool = False) -> list["Document"]:
        from tersely.reading import read_documents

        chosen = {name: self._settings[name] for name in ("guards", "pretokenized", "markup")}
        documents = read_documents(self._load()[0], texts, one_sentence=one_sentence, **chosen)
        for document in documents:
            document.protect(self._patterns)
        return documents

    def _compress(self, documents: Sequence["Document"], budget: Budget) -> list[Result]:
        from tersely.selection import compress_documents

        outcomes = compress_documents(documents, self._load()[1], budget, self._measure(budget))
        return [outcome.result for outcome in outcomes]

    def _measure(self, budget: Budget) -> Measure:
        if budget.max_tokens is None:
            return Measure.WORDS if budget.max_chars is None else Measure.CHARACTERS
        if self._settings["tokenizer"] is None:
            raise UsageError("max_tokens needs a tokenizer to count with, such as 'openai-community/gpt2'.")
        if self._tokens is None:
            self._tokens = token_measure(self._settings["tokenizer"])
        return self._tokens


def compress(
    text: str,
    *,
    rate: float | None = None,
    max_words: int | Sequence[int] | None = None,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    scope: str = "document",
    **settings: Any,
) -> Result:
    """Compress one text. `settings` are those of `Compressor`; models load once, on the first call."""
    compressor = Compressor(**settings)
    return compressor.compress(
        text, rate=rate, max_words=max_words, max_chars=max_chars, max_tokens=max_tokens, scope=scope
    )


def _check_many(texts: object) -> None:
    if isinstance(texts, str | bytes):
        raise UsageError("Got one string where a list of texts belongs. Put it in a list, or call compress.")
    if not isinstance(texts, Iterable):
        raise UsageError(f"Got {type(texts).__name__} where a list of texts belongs.")


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        try:
            check_text(text)
        except InputError:
            yield batch  # the texts before a bad one still get their results
            raise
        if batch and len(text) >= _BATCH_CHARACTERS:  # it may yet be refused
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
