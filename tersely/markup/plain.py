"""The layout of plain text: English paragraphs, and what passes through between them."""

import re
from itertools import groupby, pairwise

from tersely.markup.language import find_foreign, is_plainly_english
from tersely.markup.layout import Layout, strip_span
from tersely.markup.listings import classify_line, find_listings
from tersely.syntax.blocks import Block, Reason, Verbatim, split_blocks, split_lines

_FINISHED_LINE = re.compile(r"""[.!?。！？।؟]["'”’»」)]{0,3}[ \t]{0,3}(?:\r\n?|\n)""")


def read_plain(text: str, pretokenized: bool = False) -> Layout:
    blocks: list[Block] = []
    verbatim: list[Verbatim] = []
    if pretokenized:
        for line in split_lines(text):
            start, end = strip_span(text, line.start, line.end)
            if start < end and (reason := classify_line(text[start:end])):
                verbatim.append(Verbatim(start, end, reason))
            elif start < end:
                blocks.append(line)
    else:
        done = 0
        for listing in find_listings(text):
            blocks += split_blocks(text, done, listing.start)
            verbatim.append(listing)
            done = listing.end
        blocks += split_blocks(text, done)
    blocks = [part for block in blocks for part in _part_languages(text, block)]
    prose = []
    foreign = find_foreign([text[block.start : block.end] for block in blocks])
    for block, is_foreign in zip(blocks, foreign, strict=True):
        if is_foreign:
            start = block.bullet[0] if block.bullet else block.start
            verbatim.append(Verbatim(*strip_span(text, start, block.end), Reason.LANGUAGE))
        else:
            prose.append(block)
    return Layout(text, prose, sorted(verbatim))


def _part_languages(text: str, block: Block) -> list[Block]:
    """Lines that each end a sentence may pass for one wrapped paragraph, though their languages differ."""
    cuts = [match.end() for match in _FINISHED_LINE.finditer(text, block.start, block.end)]
    if not cuts:
        return [block]
    spans = list(pairwise([block.start, *cuts, block.end]))
    runs = groupby(spans, lambda span: is_plainly_english(text[span[0] : span[1]]))
    parts = [Block(own[0][0], own[-1][1]) for own in (list(run) for _, run in runs)]
    if len(parts) == 1 or not any(find_foreign([text[part.start : part.end] for part in parts])):
        return [block]
    parts[0].bullet = block.bullet
    return parts
