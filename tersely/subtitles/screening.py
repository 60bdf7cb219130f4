"""Lines of speech that must stay as they are: other languages, and lines that scroll."""

from itertools import groupby

from tersely.markup.language import find_foreign, is_plainly_english
from tersely.subtitles.cue_text import Glyph, Role

_LONGEST_ECHO = 3  # words; "I don't know" in two cues running was just said twice


def set_aside(cues: list[list[Glyph]]) -> set[int]:
    """Take those lines out of the speech. Returns the cues that have one."""
    lines = [
        (cue, line, text)
        for cue, glyphs in enumerate(cues)
        for line in (list(run) for _, run in groupby(glyphs, lambda glyph: glyph.shown == "\n"))
        if (text := _speech(line))
    ]
    by_cue: dict[int, list[str]] = {}
    for cue, _, text in lines:
        by_cue.setdefault(cue, []).append(text)
    foreign = find_foreign([text for _, _, text in lines])
    # A line is too short to be sure of, so its cue and its file are asked too.
    whole = dict(zip(by_cue, find_foreign([" ".join(own) for own in by_cue.values()]), strict=True))
    english = [is_plainly_english(text) for _, _, text in lines]
    is_foreign_file = sum(foreign) > sum(english)
    passed = set()
    for (cue, line, text), is_foreign, is_english in zip(lines, foreign, english, strict=True):
        # Roll-up captions show a line again in the next cue. Cut twice, it would change as it moves.
        scrolls = text.count(" ") >= _LONGEST_ECHO and any(
            text in by_cue.get(at, ()) for at in (cue - 1, cue + 1)
        )
        if is_foreign or scrolls or ((whole[cue] or is_foreign_file) and not is_english):
            passed.add(cue)
            for glyph in line:
                glyph.role = Role.LABEL if glyph.role is Role.SPEECH else glyph.role
    return passed


def _speech(line: list[Glyph]) -> str:
    return " ".join("".join(one.shown for one in line if one.role in (Role.SPEECH, Role.SPACE)).split())
