"""The layout of plain text: English paragraphs, and what passes through between them."""

from tersely.markup.language import find_foreign
from tersely.markup.layout import Layout, strip_span
from tersely.markup.listings import classify_line, find_listings
from tersely.syntax.blocks import Block, Reason, Verbatim, split_blocks, split_lines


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
    prose = []
    foreign = find_foreign([text[block.start : block.end] for block in blocks])
    for block, is_foreign in zip(blocks, foreign, strict=True):
        if is_foreign:
            start = block.bullet[0] if block.bullet else block.start
            verbatim.append(Verbatim(*strip_span(text, start, block.end), Reason.LANGUAGE))
        else:
            prose.append(block)
    return Layout(text, prose, sorted(verbatim))
