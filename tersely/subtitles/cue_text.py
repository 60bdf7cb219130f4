"""A cue's text as a row of glyphs, and that text with some of them gone."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import regex

# Files converted from SubStation or MicroDVD keep their codes: {\an8}, {y:i}, \N for a line break.
_SRT = re.compile(r"(?P<tag></?[A-Za-z][^<>\r\n]*>|\{(?:\\|[A-Za-z]:)[^{}\r\n]*\})|\\[Nh]|\r\n|.", re.DOTALL)
_WEBVTT = re.compile(r"(?P<tag><[^<>\r\n]*>)|&#?\w+;|\r\n|.", re.DOTALL)
_SPACES = {"\r": "\n", "\r\n": "\n", r"\N": "\n", r"\h": " "}
_DASH = r"(?:^ *|(?<=[.?!…] +))(?:[-–—]+|>>+)(?![\d>–—-])"
_NAME = r"(?:\p{Lu}[\p{Lu}\d .'#-]{0,30}|\p{Lu}[\w.'-]*(?: [\p{Lu}\d#][\w.'-]*){0,2} ?)(?:\([^()]*\))?:(?!\S)"
_TURN = regex.compile(_DASH, regex.MULTILINE)
# A speaker's name, a line of a song, a sound.
_LABEL = regex.compile(
    rf"^(?:.*[♪♫].*|[ -]*# .*|.* # *)$|(?:^|{_DASH}) *{_NAME}|\([^()]{{0,200}}\)|\[[^\[\]]{{0,200}}\]",
    regex.MULTILINE,
)
# These dots only say that the sentence goes on in another cue.
_CONTINUATION = re.compile(r"\A\s*(?:\.\.\.|…)|(?:\.\.\.|…)\s*\Z")


class Role(Enum):
    SPEECH = auto()
    SPACE = auto()
    TAG = auto()
    LABEL = auto()
    TURN = auto()  # the dash of a new speaker
    CONTINUATION = auto()


@dataclass(slots=True, eq=False)
class Glyph:
    """A tag, or what shows as one character."""

    written: str
    shown: str
    role: Role


def read_glyphs(text: str, webvtt: bool) -> list[Glyph]:
    glyphs = []
    for match in (_WEBVTT if webvtt else _SRT).finditer(text):
        shown = _SPACES.get(match[0]) or html.unescape(match[0])
        if match["tag"]:
            glyphs.append(Glyph(match[0], "", Role.TAG))
        elif len(shown) == 1:
            glyphs.append(Glyph(match[0], shown, Role.SPACE if shown.isspace() else Role.SPEECH))
        else:
            glyphs += [Glyph(character, character, Role.SPEECH) for character in match[0]]
    visible = [glyph for glyph in glyphs if glyph.shown]
    for pattern, role in ((_CONTINUATION, Role.CONTINUATION), (_LABEL, Role.LABEL), (_TURN, Role.TURN)):
        for match in pattern.finditer(shown_text(glyphs)):
            for glyph in visible[match.start() : match.end()]:
                glyph.role = role if glyph.role is not Role.SPACE else Role.SPACE
    return glyphs


def shown_text(glyphs: list[Glyph]) -> str:
    return "".join(glyph.shown for glyph in glyphs)


def reading_length(glyphs: list[Glyph]) -> int:
    """Spaces count, and a line break as one of them."""
    return len(" ".join(shown_text(glyphs).split()))


def rewrite(glyphs: list[Glyph], kept: Mapping[Glyph, tuple[str, bool]]) -> str:
    """`kept` has the speech that stays: how each glyph now shows, and whether it is apart from the last."""
    pieces: list[str] = []
    gap: list[Glyph] = []
    previous: Glyph | None = None
    for glyph in glyphs:
        if glyph.role in (Role.SPACE, Role.TAG) or (glyph.role is Role.SPEECH and glyph not in kept):
            gap.append(glyph)
            continue
        shown, apart = kept.get(glyph, (glyph.shown, False))
        if previous and not previous.role is glyph.role is Role.SPEECH:  # beside a label, as it was written
            edge = reversed(gap) if previous.role is Role.SPEECH else gap
            apart = next((one.role is Role.SPACE for one in edge if one.shown), False)
        pieces += _close_gap(gap, apart and previous is not None)
        pieces.append(glyph.written if shown == glyph.shown else shown)
        gap, previous = [], glyph
    return "".join(pieces + _close_gap(gap, apart=False))


def _close_gap(gap: list[Glyph], apart: bool) -> list[str]:
    """Its tags, and at most one space. A line break wins, so the lines stay as they were set."""
    if all(glyph.role is not Role.SPEECH for glyph in gap):
        return [glyph.written for glyph in gap]
    spaces = [glyph for glyph in gap if glyph.role is Role.SPACE] if apart else []
    space = max(spaces, key=lambda glyph: glyph.shown == "\n", default=None)
    return [glyph.written for glyph in gap if glyph.role is Role.TAG or glyph is space] + [" "] * (
        apart and space is None
    )
