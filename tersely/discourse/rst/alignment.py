"""Fit a user's tree to its text. Only letters and digits must agree: not case, marks or spacing."""

import re
import unicodedata
from bisect import bisect, bisect_left
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from tersely.discourse.rst.files import Annotation, find_tree_files, read_annotation
from tersely.discourse.rst.tree import RstTree, from_joins, list_joins
from tersely.errors import InputError
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind

_NOT_LETTERS = re.compile(r"(?i:-[lr][rsc]b-)|[\W_]")
_SHOWN = 40


class Edu(NamedTuple):
    """An elementary discourse unit: a run of one sentence's units."""

    sentence: int
    start: int
    end: int


class Analysis(NamedTuple):
    edus: Sequence[Edu]
    tree: RstTree  # over them


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text.casefold()))


class RstTrees:
    """The trees of a file or a folder, looked up by their text."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._trees: dict[str, Annotation] = {}
        for annotation in map(read_annotation, files):
            self._trees.setdefault(letters(" ".join(annotation.segments)), annotation)
        self._keys = sorted(self._trees)
        self.fingerprint = sha256(b"".join(sha256(file.read_bytes()).digest() for file in files)).hexdigest()

    def find(self, text: str) -> Annotation:
        key = letters(text)
        if key in self._trees:
            return self._trees[key]
        at = bisect(self._keys, key)
        nearest = max(self._keys[max(at - 1, 0) : at + 1], key=lambda other: Prefix.similarity(key, other))
        reason = mismatch(self._trees[nearest], text)
        raise InputError(
            reason if len(self._keys) == 1 else f"No RST tree has this text. The nearest: {reason}"
        )


def load_rst_trees(place: str) -> RstTrees:
    files = find_tree_files(Path(place).expanduser())
    return _load(tuple((file, file.stat().st_mtime_ns if file.exists() else 0) for file in files))


@lru_cache(maxsize=2)
def _load(files: tuple[tuple[Path, int], ...]) -> RstTrees:
    """The times only key the cache, so that a rewritten file is read again."""
    return RstTrees([file for file, _ in files])


def mismatch(annotation: Annotation, text: str) -> str:
    """Where a tree and a text part ways."""
    agreed = Prefix.similarity(letters(text), letters(" ".join(annotation.segments)))

    def rest(words: list[str]) -> str:
        at = bisect(list(accumulate(len(letters(word)) for word in words)), agreed)
        return " ".join(words[at : at + _SHOWN])[:_SHOWN]

    ours, theirs = rest(text.split()), rest(" ".join(annotation.segments).split())
    segment = bisect(list(accumulate(len(letters(one)) for one in annotation.segments)), agreed) + 1
    if not theirs:
        problem = f"It ends where the text goes on with {ours!r}"
    else:
        problem = f"Its segment {segment} has {theirs!r} where the text {f'has {ours!r}' if ours else 'ends'}"
    return f"The tree {annotation.path} doesn't match the text. {problem}. Correct one of them."


def fit(annotation: Annotation, parts: Sequence[tuple[str, Sequence[Sentence]]]) -> Analysis:
    """The tree over a document, which is one text with its sentences, or several in turn.

    A segment that runs over several sentences becomes a list of them. One that holds no word's start, or lies
    outside the sentences, has no EDU.
    """
    whole = " ".join(text for text, _ in parts)
    if letters(whole) != letters(" ".join(annotation.segments)):
        raise InputError(mismatch(annotation, whole))
    ends = list(accumulate(len(letters(segment)) for segment in annotation.segments))
    edus: list[Edu] = []
    owners: list[int] = []  # each EDU's segment
    count = number = 0
    for text, sentences in parts:
        position = 0
        for sentence in sentences:
            starts: list[int] = []
            for at in sentence.word_positions or [0]:
                count += len(letters(text[position : sentence.units[at].start]))
                position = sentence.units[at].start
                segment = min(bisect(ends, count), len(ends) - 1)
                if not starts or segment != owners[-1]:
                    starts.append(start_of_edu(sentence, at) if starts else 0)
                    owners.append(segment)
            edus += [Edu(number, *span) for span in pairwise([*starts, len(sentence)])]
            number += 1
        count += len(letters(text[position:]))
    return Analysis(edus, _spread(annotation.tree, owners))


def start_of_edu(sentence: Sentence, word: int) -> int:
    """Opening marks go with the word that follows them."""
    while sentence.units[word - 1].kind is Kind.OPENER:
        word -= 1
    return word


def _spread(tree: RstTree, owners: Sequence[int]) -> RstTree:
    """The tree over EDUs, given the leaf that each belongs to."""
    edges = [bisect_left(owners, leaf) for leaf in range(tree.leaves + 1)]
    joins = [
        join._replace(start=edges[join.start], split=edges[join.split], end=edges[join.end])
        for join in tree.joins
        if edges[join.start] < edges[join.split] < edges[join.end]
    ]
    joins += [join for start, end in pairwise(edges) for join in list_joins(range(start, end + 1))]
    return from_joins(len(owners), joins)
