"""Take a paragraph's prose out of its inline markup.

The parser and the guards read plain words. Each piece of markup clings to the character beside it, and pins
it, so that the unit which holds that character stays, and brings its markup with it.
"""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from tersely.markup.dialect import References, parse_inline
from tersely.markup.layout import Origins

_EMPHASIS = ("em", "strong", "s")
_LITERAL_TAG = re.compile(r"<(/?)(?:a|code|kbd|samp|var|tt|pre|math|script|style)[\s>]", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[^a-z]")
_DISPLAYED = ("$$", "\\[")


class Prose:
    """The plain text of one paragraph. `source` starts at `offset` of its document."""

    def __init__(self, source: str, offset: int, references: References) -> None:
        self.origins = Origins()
        self.has_formula = False
        self._source, self._offset = source, offset
        self._pieces: list[str] = []
        self._spoken: list[str] = []
        self._last: int | None = None  # the last character that is no white space
        self._opening: int | None = None  # where the markup starts that waits for a character
        self._pins_next = False
        self._literal = 0  # how many links and code tags are open
        spans = list(_locate(parse_inline(source, references), source))
        for at, (token, start, end) in enumerate(spans):
            neighbours = (spans[other] for other in (at - 1, at + 1) if 0 <= other < len(spans))
            is_hard = token.type == "softbreak" and any(
                source.startswith(_DISPLAYED, n[1]) for n in neighbours
            )
            self._read("hardbreak" if is_hard else token.type, token, start, end)
        if self._opening is not None and self._last is not None:
            self._opening = None
            self._close(len(source))

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def spoken(self) -> str:
        """The text less its links, code, images and formulas, which say little of its language."""
        return "".join(self._spoken)

    def _read(self, kind: str, token: Token, start: int, end: int) -> None:
        if kind == "text" or (kind == "text_special" and token.content == token.markup):
            self._add(self._source[start:end], range(start, end), range(start + 1, end + 1))
        elif kind == "text_special":  # an escape or an entity
            if token.content.isspace():
                self._cling(start, end, pins=False)
            self._add(token.content[0], [start], [end])
        elif kind in ("softbreak", "hardbreak"):
            if kind == "hardbreak":
                self._cling(start, end)
                self._pins_next = True
            self._add("\n", [start], [end])
        elif kind == "html_inline":
            self._read_tag(token.content, start, end)
        elif kind.endswith("_open"):
            self._open(start)
            self._literal += kind == "link_open"
        elif kind.endswith("_close") or kind == "footnote_ref":
            self._cling(start, end)
            self._literal = max(self._literal - (kind == "link_close"), 0)
        else:
            # To the parser, a name that it has never seen. Equal code gets equal names.
            name = "X" + _NOT_LETTERS.sub("", self._source[start : start + 24][: end - start].lower()) + "x"
            self.has_formula |= self._source[start] in "$\\"
            self._pins_next = True
            self._add(name, [start] * len(name), [end] * len(name))
            self._spoken[-1] = " "

    def _read_tag(self, tag: str, start: int, end: int) -> None:
        literal = _LITERAL_TAG.match(tag)
        follows_space = not self._pieces or self._pieces[-1][-1].isspace()
        if follows_space and not tag.startswith("</"):
            self._open(start)
        else:
            self._cling(start, end)
        if literal:
            self._literal = max(self._literal + (-1 if literal[1] else 1), 0)
        if tag[:3].lower() == "<br":
            self._add(" ", [start], [end])

    def _add(self, text: str, starts: range | list[int], ends: range | list[int]) -> None:
        if not text:
            return
        origins, at = self.origins, len(self.origins.pinned)
        self._pieces.append(text)
        self._spoken.append(" " if self._literal else text)
        origins.starts.extend([self._offset + start for start in starts])
        origins.ends.extend([self._offset + end for end in ends])
        origins.pinned += bytes([self._literal > 0]) * len(text)
        if text.isspace():
            return
        first, self._last = at + len(text) - len(text.lstrip()), at + len(text.rstrip()) - 1
        origins.pinned[first] |= self._pins_next
        if self._opening is not None:
            origins.starts[first] = self._offset + self._opening
        self._opening, self._pins_next = None, False

    def _open(self, start: int, pins: bool = True) -> None:
        self._opening = start if self._opening is None else self._opening
        self._pins_next |= pins

    def _close(self, end: int, pins: bool = True) -> None:
        assert self._last is not None
        self.origins.ends[self._last] = self._offset + end
        self.origins.pinned[self._last] |= pins

    def _cling(self, start: int, end: int, pins: bool = True) -> None:
        """To the character before, if there is one and no earlier markup is waiting for the next."""
        if self._last is None or self._opening is not None:
            self._open(start, pins)
        else:
            self._close(end, pins)


def _locate(tokens: list[Token], source: str) -> Iterator[tuple[Token, int, int]]:
    """Each token with its span. The spans tile the source."""
    start = 0
    for at, token in enumerate(tokens):
        if token.markup == "autolink" or (
            at and tokens[at - 1].markup == "autolink" and tokens[at - 1].nesting > 0
        ):
            if token.type != "link_close":
                continue
            token.type = "autolink"
        if token.type == "text":
            end = start + len(token.content)
        elif token.type == "link_open":
            end = start + 1
        elif token.type.rpartition("_")[0] in _EMPHASIS:
            end = start + len(token.markup)
        else:
            # Nothing notes the end of a link's last token. The link's own end takes in the rest of it.
            end = token.meta.get("end", len(source) if at == len(tokens) - 1 else start + 1)
        yield token, start, end
        start = end
