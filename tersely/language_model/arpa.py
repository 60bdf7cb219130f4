"""Write and read the ARPA text format."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tersely.language_model.ngrams import END, START, UNKNOWN, Ids, Level, NGrams, Reals

_LINES_AT_ONCE = 200_000
_DECLARED = re.compile(rb"^[ \t]*ngram[ \t]+\d+[ \t]*=[ \t]*(\d+)", re.MULTILINE)
# What KenLM gives an unknown word where a model has no <unk>.
_CLOSED_VOCABULARY = -100.0


def write_arpa(model: NGrams, decimals: int = 7) -> Iterator[bytes]:
    sizes = "".join(f"ngram {order}={len(level.keys)}\n" for order, level in enumerate(model.levels, 1))
    yield f"\\data\\\n{sizes}".encode()
    vocabulary = pa.array(model.vocabulary)
    for order, level in enumerate(model.levels, 1):
        yield f"\n\\{order}-grams:\n".encode()
        for start in range(0, len(level.keys), _LINES_AT_ONCE):
            rows = np.arange(start, min(start + _LINES_AT_ONCE, len(level.keys)))
            words = pc.binary_join_element_wise(*map(vocabulary.take, model.spell_out(order, rows).T), " ")
            columns = [pa.array(level.log_probabilities[rows].round(decimals)).cast(pa.string()), words]
            if order < len(model.levels):
                columns.append(pa.array(level.log_backoffs[rows].round(decimals)).cast(pa.string()))
            yield ("\n".join(pc.binary_join_element_wise(*columns, "\t").to_pylist()) + "\n").encode()
    yield b"\n\\end\\\n"


def read_arpa(content: bytes) -> NGrams:
    """Raises ValueError, with what is wrong."""
    start, end = content.find(b"\\data\\"), content.rfind(b"\\end\\")
    if start < 0:
        raise ValueError("it has no \\data\\ line, so it is no ARPA file")
    if end < 0:
        raise ValueError("it has no \\end\\ line, so it was cut short")
    header, *sections = re.split(rb"\n[ \t]*\\\d+-grams:", content[start:end])
    sizes = [int(size) for size in _DECLARED.findall(header)]
    if not sizes or len(sizes) != len(sections):
        raise ValueError(f"its header declares {len(sizes)} orders, and {len(sections)} follow")
    model = NGrams([], [])
    for order, (size, section) in enumerate(zip(sizes, sections, strict=True), 1):
        words, log_probabilities, log_backoffs = _read_section(section, order, size)
        if order == 1:
            _add_words(model, words[0].to_pylist(), log_probabilities, log_backoffs)
            continue
        keys = model.keys_of(_number(words, model.vocabulary))
        ranks = np.argsort(keys, kind="stable")
        if (keys < 0).any():
            raise ValueError(f"the context of {_gram(words, int(keys.argmin()))!r} is not listed")
        for repeat in np.flatnonzero(np.diff(keys[ranks]) == 0)[:1]:
            raise ValueError(f"{_gram(words, int(ranks[repeat]))!r} is listed twice")
        model.levels.append(Level(keys[ranks], log_probabilities[ranks], log_backoffs[ranks]))
    return model


def _read_section(section: bytes, order: int, size: int) -> tuple[list[pa.Array], Reals, Reals]:
    """A column for each word of the n-grams, their probabilities, and their back-off weights."""
    text = pa.array([section], pa.large_binary()).cast(pa.large_string())
    lines = pc.ascii_trim_whitespace(pc.split_pattern(text, "\n").flatten())
    lines = lines.filter(pc.not_equal(lines, ""))
    if len(lines) != size:
        raise ValueError(f"it declares {size:,} {order}-grams, and holds {len(lines):,}")
    fields = pc.ascii_split_whitespace(lines)
    values, firsts = fields.values, fields.offsets.to_numpy()[:-1]
    extra = np.diff(fields.offsets.to_numpy()) - order - 1
    for wrong in np.flatnonzero((extra < 0) | (extra > 1))[:1]:
        raise ValueError(f"the line {lines[int(wrong)].as_py()[:80]!r} is no {order}-gram")
    log_probabilities = values.take(firsts).cast(pa.float64()).to_numpy()
    log_backoffs = np.zeros(size)
    log_backoffs[extra == 1] = values.take(firsts[extra == 1] + order + 1).cast(pa.float64()).to_numpy()
    for wrong in np.flatnonzero(~(log_probabilities <= 0) | ~(log_backoffs < np.inf))[:1]:
        raise ValueError(f"the line {lines[int(wrong)].as_py()[:80]!r} holds no log-probability")
    words = [values.take(firsts + 1 + column) for column in range(order)]
    # Decoders add and subtract scores, which must therefore be finite.
    return words, log_probabilities.clip(min=_CLOSED_VOCABULARY), log_backoffs.clip(min=_CLOSED_VOCABULARY)


def _add_words(model: NGrams, words: list[str], log_probabilities: Reals, log_backoffs: Reals) -> None:
    distinct = set(words)
    if len(distinct) < len(words):
        raise ValueError("a 1-gram is listed twice")
    if missing := {START, END} - distinct:
        raise ValueError(f"it has no 1-gram {min(missing)}")
    if distinct.isdisjoint((UNKNOWN, UNKNOWN.upper())):
        words.append(UNKNOWN)
        log_probabilities = np.append(log_probabilities, _CLOSED_VOCABULARY)
        log_backoffs = np.append(log_backoffs, 0)
    model.vocabulary.extend(words)
    model.levels.append(Level(np.arange(len(words)), log_probabilities, log_backoffs))


def _number(words: list[pa.Array], vocabulary: list[str]) -> Ids:
    known = pa.array(vocabulary, pa.large_string())
    columns = [pc.index_in(column, known) for column in words]
    for column, ids in zip(words, columns, strict=True):
        if ids.null_count:
            raise ValueError(f"{column.filter(ids.is_null())[0].as_py()!r} is not among its 1-grams")
    return np.column_stack([ids.to_numpy() for ids in columns]).astype(np.int64)


def _gram(words: list[pa.Array], row: int) -> str:
    return " ".join(column[row].as_py() for column in words)
