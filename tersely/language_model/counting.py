"""From text to n-gram counts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tersely.language_model.ngrams import END, START, UNKNOWN, Ids
from tersely.segmentation import split_sentences
from tersely.syntax.spelling import spell
from tersely.syntax.units import Kind


@dataclass(frozen=True)
class NGramCounts:
    words: list[str]
    grams: Ids  # a row of places in `words` for each distinct n-gram
    counts: Ids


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


def sum_counts(tables: Iterable[pa.Table], order: int) -> NGramCounts:
    """Add up what `count_ngrams` gave. Memory grows with the distinct n-grams, not with the text."""
    ids: dict[str, int] = {}
    grams: list[np.ndarray] = [np.zeros((0, order), np.int32)]
    counts: list[Ids] = [np.zeros(0, np.int64)]

    def merge() -> None:
        merged, sums, _ = merge_rows(np.concatenate(grams), np.concatenate(counts))
        grams[:], counts[:] = [merged], [sums]

    for table in tables:
        encoded = pc.split_pattern(table["ngram"].combine_chunks(), " ").flatten().dictionary_encode()
        own = np.array([ids.setdefault(word, len(ids)) for word in encoded.dictionary.to_pylist()], np.int32)
        grams.append(own[encoded.indices.to_numpy()].reshape(-1, order))
        counts.append(table["count"].to_numpy())
        # Merging only when the rows have doubled keeps the total work near that of one sort.
        if sum(map(len, counts)) > 2 * len(counts[0]):
            merge()
    merge()
    return NGramCounts(list(ids), grams[0], counts[0])


def merge_rows(grams: Ids, counts: Ids) -> tuple[Ids, Ids, Ids]:
    """The distinct rows in order, the sum of each one's counts, and how often each stood there."""
    if not len(grams):
        return grams, counts, counts
    # Sorting is fastest on few keys, so as many ids as fit are packed into each.
    bits = int(grams.max()).bit_length() or 1
    keys: list[Ids] = []
    for number, column in enumerate(grams.T):
        if number % (63 // bits):
            keys[-1] = keys[-1] << bits | column
        else:
            keys.append(column.astype(np.int64))
    ranks = np.argsort(keys[0]) if len(keys) == 1 else np.lexsort(keys[::-1])
    firsts = np.flatnonzero(np.r_[True, np.any([np.diff(key[ranks]) != 0 for key in keys], axis=0)])
    return grams[ranks[firsts]], np.add.reduceat(counts[ranks], firsts), np.diff(firsts, append=len(grams))
