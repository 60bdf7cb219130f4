"""The layout of Markdown: the prose of its paragraphs, and everything else verbatim."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it.token import Token

from tersely.markup.dialect import LABEL, MARKER, References, parse_blocks, parse_inline
from tersely.markup.inline import Prose
from tersely.markup.language import find_foreign
from tersely.markup.layout import Layout, Origins, strip_span
from tersely.markup.listings import find_listings
from tersely.syntax.blocks import Block, Reason, Verbatim

_LINE_END = re.compile(r"\r\n?|\n")
# YAML or TOML. It must open with a key or a comment, or it is a rule and a heading.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*(?:\r\n?|\n)\s*(?:#|\[|[\"']?[\w -]+[\"']?\s*[:=])"
    r".*?[\r\n](?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)",
    re.DOTALL,
)
_REASONS = {
    "fence": Reason.CODE,
    "code_block": Reason.CODE,
    "table_open": Reason.TABLE,
    "html_block": Reason.HTML,
    "math_block": Reason.FORMULA,
    "math_block_label": Reason.FORMULA,
    "amsmath": Reason.FORMULA,
    "heading_open": Reason.HEADING,
}
_LISTS = ("bullet_list_open", "ordered_list_open")

Span = tuple[int, int]


def read_markdown(text: str) -> Layout:
    body = int(text.startswith("\ufeff"))
    verbatim = []
    if front_matter := _FRONT_MATTER.match(text, body):
        verbatim.append(Verbatim(body, front_matter.end(), Reason.FRONT_MATTER))
        body = front_matter.end()
    references: References = {}
    tokens = parse_blocks(text[body:], references)
    lines = [body, *(match.end() for match in _LINE_END.finditer(text, body)), len(text)]
    paragraphs: list[tuple[Span, Prose]] = []
    for at, token in enumerate(tokens):
        if token.map and token.type in _REASONS:
            span = strip_span(text, lines[token.map[0]], lines[token.map[1]])
            verbatim.append(Verbatim(*span, _REASONS[token.type]))
        elif token.type == "inline" and tokens[at - 1].type == "paragraph_open":
            introduces = token.level == 1 and at + 2 < len(tokens) and tokens[at + 2].type in _LISTS
            if _is_entangled(token.content, references):
                continue
            for span, source in _parts(text, lines, token):
                prose = Prose(source, span[0], references)
                if reason := _screen(prose):
                    verbatim.append(Verbatim(*span, reason))
                    continue
                # The sentence before a list may say that none of it is true, or allowed.
                # A backslash before a label's line is a hard break.
                prose.origins.pinned[len(prose.text.rstrip()) - 1] |= introduces or source.endswith("\\")
                paragraphs.append((span, prose))
    return _assemble(text, paragraphs, verbatim, references)


def _is_entangled(content: str, references: References) -> bool:
    """Whether emphasis, code or a link runs across a line at which the paragraph would be parted."""

    def markup(lines: list[str]) -> list[str]:
        kinds = (token.type for token in parse_inline("\n".join(lines), references))
        return [kind for kind in kinds if not kind.startswith("text") and not kind.endswith("break")]

    lines = [line.strip() for line in content.split("\n")]
    cuts = [
        at
        for at, line in enumerate(lines[1:], 1)
        if MARKER.match(line) or LABEL.fullmatch(line) or LABEL.fullmatch(lines[at - 1])
    ]
    parts = (markup(lines[start:end]) for start, end in pairwise([0, *cuts, len(lines)]))
    return bool(cuts) and markup(lines) != [kind for part in parts for kind in part]


def _parts(text: str, lines: list[int], inline: Token) -> Iterator[tuple[Span, str]]:
    """A paragraph's runs of lines. Spaces stand for the marks of quotes, so that offsets hold."""
    assert inline.map
    contents = inline.content.split("\n")
    if len(contents) != inline.map[1] - inline.map[0]:  # it opens or closes with a line of no-break spaces
        return
    runs: list[list[Span]] = [[]]
    for number, content in enumerate(map(str.strip, contents), inline.map[0]):
        line = text[lines[number] : lines[number + 1]].rstrip("\r\n")
        start = lines[number] + line.replace("\0", "\ufffd").rindex(content)
        if LABEL.fullmatch(content):
            runs.append([])
            continue
        if marker := MARKER.match(content):
            runs.append([])
            start += marker.end()
        runs[-1].append((start, lines[number] + len(line)))
    for run in filter(None, runs):
        gaps = ["\n" + " " * (start - end - 1) for (_, end), (start, _) in pairwise(run)]
        source = "".join(text[start:end] + gap for (start, end), gap in zip(run, [*gaps, ""], strict=True))
        start, end = strip_span(source, 0, len(source))
        yield (run[0][0] + start, run[0][0] + end), source[start:end]


def _screen(prose: Prose) -> Reason | None:
    if not any(map(str.isalnum, prose.spoken)):
        return Reason.FORMULA if prose.has_formula else Reason.LAYOUT
    return next((listing.reason for listing in find_listings(prose.spoken)), None)


def _assemble(
    text: str, paragraphs: list[tuple[Span, Prose]], verbatim: list[Verbatim], references: References
) -> Layout:
    pieces, blocks, spans, origins = [], [], [], Origins()
    foreign = find_foreign([prose.spoken for _, prose in paragraphs])
    for (span, prose), is_foreign in zip(paragraphs, foreign, strict=True):
        if is_foreign:
            verbatim.append(Verbatim(*span, Reason.LANGUAGE))
            continue
        start = len(origins.pinned)
        origins.extend(prose.origins)
        blocks.append(Block(start, len(origins.pinned)))
        pieces.append(prose.text)
        spans.append(span)
    taken = sorted([(0, 0), *spans, *((part.start, part.end) for part in verbatim), (len(text), len(text))])
    gaps = (strip_span(text, left[1], right[0]) for left, right in pairwise(taken))
    verbatim += [Verbatim(start, end, Reason.LAYOUT) for start, end in gaps]
    return Layout(
        "".join(pieces), blocks, sorted(one for one in verbatim if one.start < one.end), origins, references
    )
