"""The F-score of grammatical relations (Riezler et al. 2003; Clarke and Lapata 2006).

This uses spaCy as it comes, not through `tersely.syntax`: a score must not move when the compressor's
own handling of text does.
"""

import threading
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tersely.errors import ModelError
from tersely.metrics.example import (
    Example,
    References,
    Statistic,
    Texts,
    aggregate,
    average,
    clipped_f1,
    make_examples,
)
from tersely.syntax.spacy_model import locate

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Relation = tuple[str, str, str]  # label, head, dependent

_UNUSED = ["ner", "lemmatizer", "attribute_ruler", "senter", "tagger"]
_BATCH_SENTENCES = 128
_LOCK = threading.Lock()  # A memory zone belongs to the whole pipeline.


def relation_f1(
    outputs: Texts, references: References, *, pretokenized: bool = False, spacy_model: str | None = None
) -> float:
    """The mean over sentences, from parsing each output and each reference as one sentence."""
    examples = make_examples(outputs, references=references, pretokenized=pretokenized)
    return aggregate(measure_all(examples, spacy_model))


def measure_all(examples: Sequence[Example], spacy_model: str | None) -> list[Statistic]:
    """Each distinct text is parsed once, however many systems gave it."""
    texts = dict.fromkeys(
        (text, one.pretokenized) for one in examples for text in (one.output, *one.references)
    )
    parsed = dict(zip(texts, _parse(texts, _load(locate(spacy_model))), strict=True))

    def score(example: Example) -> Statistic:
        output, *golds = (
            parsed[text, example.pretokenized] for text in (example.output, *example.references)
        )
        return average([clipped_f1(output, gold) for gold in golds])

    return [score(example) for example in examples]


def find_relations(doc: "Doc") -> list[Relation]:
    """Punctuation has none. The root has one, so that a sentence of one word can be right."""
    return [
        (token.dep_, "" if token.head == token else token.head.lower_, token.lower_)
        for token in doc
        if token.dep_ != "punct" and not token.is_punct
    ]


def _parse(texts: Iterable[tuple[str, bool]], nlp: "Language") -> list[list[Relation]]:
    from spacy.tokens import Doc

    def one_sentence(text: str, pretokenized: bool) -> Doc:
        doc = Doc(nlp.vocab, text.split()) if pretokenized else nlp.make_doc(" ".join(text.split()))
        for token in doc:
            token.is_sent_start = token.i == 0
        return doc

    with _LOCK, nlp.memory_zone():
        docs = nlp.pipe((one_sentence(*text) for text in texts), batch_size=_BATCH_SENTENCES)
        return [find_relations(doc) for doc in docs]


@cache
def _load(folder: Path) -> "Language":
    import spacy

    try:
        nlp = spacy.load(folder, exclude=_UNUSED)
    except Exception as error:
        raise ModelError(f"spaCy can't load the pipeline in {folder}: {error}") from error
    if "parser" not in nlp.pipe_names:
        raise ModelError(f"The spaCy pipeline in {folder} has no parser, which relation_f1 needs.")
    return nlp
