"""Sentences without the parser, for jobs that read far more text than they could parse."""

from collections.abc import Iterator
from itertools import pairwise

from tersely.syntax.blocks import split_blocks, split_lines
from tersely.syntax.boundaries import CONTINUES, STARTS, mark_boundaries
from tersely.syntax.enclosures import pair_marks
from tersely.syntax.units import Kind, Unit, split_tokens, split_units


def split_sentences(text: str, *, pretokenized: bool = False) -> Iterator[list[Unit]]:
    """Each sentence's units. A pretokenized line is one sentence."""
    blocks = split_lines(text) if pretokenized else split_blocks(text)
    split = split_tokens if pretokenized else split_units
    contents = [units for block in blocks if (units := split(text, block.start, block.end))]
    pair_marks(contents)
    for units in contents:
        if pretokenized:
            yield units
            continue
        # Of the boundaries that the parser would decide, those after a full stop are mostly real.
        starts = [
            at
            for at, mark in enumerate(mark_boundaries(units))
            if mark != CONTINUES and (mark == STARTS or units[at - 1].kind is not Kind.WORD)
        ]
        for start, end in pairwise([*starts, len(units)]):
            yield units[start:end]
