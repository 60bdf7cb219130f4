"""Parse pairs, and mark which units each reference keeps."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from tersely.errors import InputError
from tersely.pairs.lossy import restore
from tersely.pairs.pair import Pair, check_length
from tersely.syntax.parser import Parser
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind, Unit, split_units

# A reference with more words of its own than this is a rewrite, and teaches nothing about deletion.
_LEAST_MATCHED = 0.9
_ENDING = re.compile(r"(?<=\w)(?: ?['’]s|\.)$")

Labelled = tuple[Sentence, list[list[bool]]]


def label_pairs(pairs: Sequence[Pair], parser: Parser) -> Iterator[list[Labelled]]:
    """For each pair its sentences, each with a mask for every usable reference. With none, an empty list."""
    pairs = [restore(pair) for pair in pairs]
    parsed = parser.parse([pair.text for pair in pairs], one_sentence=True)
    for pair, sentences in zip(pairs, parsed, strict=True):
        units = [unit for sentence in sentences for unit in sentence.units]
        if pair.keep is not None:
            masks = [_from_tokens(units, pair.text, pair.keep)]
        else:
            masks = [mask for text in pair.compressions if (mask := match_units(units, text))]
        labelled, start = [], 0
        for sentence in sentences if masks else []:
            labelled.append((sentence, [mask[start : start + len(sentence)] for mask in masks]))
            start += len(sentence)
        yield labelled


def check_deletion(pair: Pair) -> None:
    """Whether there is anything to learn from this pair."""
    check_length(pair)
    if pair.keep is None:
        units = split_units(pair.text, 0, len(pair.text))
        if not any(match_units(units, compression) for compression in pair.compressions):
            raise InputError("Its compression is not its text with words deleted. Are the two swapped?")


def match_units(units: list[Unit], compression: str) -> list[bool] | None:
    """Where a word could be either of two, longer unbroken runs win."""
    kept = split_units(compression, 0, len(compression))
    matcher = SequenceMatcher(None, [*map(_key, units)], [*map(_key, kept)], autojunk=False)
    mask = [False] * len(units)
    for start, _, size in matcher.get_matching_blocks():
        mask[start : start + size] = [True] * size
    matched = sum(stays and unit.kind is Kind.WORD for stays, unit in zip(mask, units, strict=True))
    words = sum(unit.kind is Kind.WORD for unit in kept)
    return mask if matched and matched >= _LEAST_MATCHED * words else None


def _key(unit: Unit) -> str:
    return _ENDING.sub("", unit.text).casefold()


def _from_tokens(units: list[Unit], text: str, keep: tuple[bool, ...]) -> list[bool]:
    by_character = [stays for token, stays in zip(text.split(), keep, strict=True) for _ in token + " "]
    return [by_character[unit.start] for unit in units]
