"""From text to n-gram counts."""

from collections import Counter
from collections.abc import Iterable, Iterator

import pyarrow as pa

from tersely.language_model.ngrams import END, START, UNKNOWN
from tersely.segmentation import split_sentences
from tersely.syntax.spelling import spell
from tersely.syntax.units import Kind


def split_words(text: str, *, pretokenized: bool = False) -> Iterator[list[str]]:
    """Each sentence's words, spelt as the decoders will ask for them. Marks are left out."""
    for units in split_sentences(text, pretokenized=pretokenized):
        forms = zip(units, spell(units), strict=True)
        words = [form.lower() for unit, form in forms if unit.kind is Kind.WORD]
        if START in words or END in words:
            words = [UNKNOWN if word in (START, END) else word for word in words]
        if words:
            yield words


def count_ngrams(sentences: Iterable[list[str]], order: int) -> pa.Table:
    """Columns `ngram` and `count`. Sentences are padded with starts, so the top order implies the rest."""
    counts: Counter[str] = Counter()
    for words in sentences:
        padded = [*[START] * (order - 1), *words, END]
        counts.update(map(" ".join, zip(*(padded[at:] for at in range(order)), strict=False)))
    return pa.table(
        {"ngram": pa.array(counts.keys(), pa.string()), "count": pa.array(counts.values(), pa.int64())}
    )
