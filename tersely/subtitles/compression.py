"""Compress a subtitle file: read its cues, fit the speech, and write it back between the tags."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real

from tersely.budget import Measure
from tersely.document import Document, Selection, unit_costs
from tersely.errors import UsageError
from tersely.methods.method import Method
from tersely.rendering import render_sentence, tidy
from tersely.result import PASSED_THROUGH
from tersely.subtitles.cue_text import Glyph, read_glyphs, reading_length, rewrite
from tersely.subtitles.fitting import fit_cues
from tersely.subtitles.screening import set_aside
from tersely.subtitles.timing import find_cues, is_webvtt
from tersely.subtitles.transcript import Transcript, transcribe


@dataclass(frozen=True, slots=True, kw_only=True)
class Cue:
    """Times are in seconds, and texts have their tags. `cps` is the characters a second that are left."""

    start: float
    end: float
    source: str
    compressed: str
    cps: float
    budget_met: bool
    flags: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Subtitles:
    """`compressed` is the whole file. It differs from the source in the cues' texts alone."""

    compressed: str
    cues: list[Cue] = field(repr=False)

    def __str__(self) -> str:
        return self.compressed


def compress_subtitles(
    content: str, max_cps: float, parse: Callable[[str], Document], method: Method
) -> Subtitles:
    if not isinstance(max_cps, Real) or isinstance(max_cps, bool) or not 0 < max_cps < math.inf:
        raise UsageError(f"max_cps is {max_cps!r}. It is characters a second: above 0, such as 17.")
    timed, webvtt = find_cues(content), is_webvtt(content)
    glyphs = [read_glyphs(content[cue.place], webvtt) for cue in timed]
    limits = [max(math.floor(Fraction(str(max_cps)) * (cue.end - cue.start) / 1000), 0) for cue in timed]
    passed = set_aside(glyphs)
    transcript = transcribe(timed, glyphs)
    document = parse(transcript.text)
    passed.update(cue for start, end, _ in document.passed_through for cue in transcript.cues[start:end])
    rooms = _rooms(document, transcript, glyphs, limits)
    kept = _kept_glyphs(
        document, transcript, fit_cues(document, method.within([document]), transcript.cues, rooms)
    )

    cues, pieces, done = [], [], 0
    for at, (cue, own, limit) in enumerate(zip(timed, glyphs, limits, strict=True)):
        text = rewrite(own, kept)
        length = reading_length(read_glyphs(text, webvtt))
        seconds = (cue.end - cue.start) / 1000
        cues.append(
            Cue(
                start=cue.start / 1000,
                end=cue.end / 1000,
                source=content[cue.place],
                compressed=text,
                cps=length / seconds if seconds > 0 else math.inf if length else 0.0,
                budget_met=length <= limit,
                flags=[PASSED_THROUGH] * (at in passed),
            )
        )
        pieces += [content[done : cue.place.start], text]
        done = cue.place.stop
    return Subtitles(compressed="".join([*pieces, content[done:]]), cues=cues)


def _rooms(
    document: Document, transcript: Transcript, glyphs: list[list[Glyph]], limits: list[int]
) -> list[int]:
    """What each cue's units may cost: what they do now, less the characters that the cue is over."""
    rooms = [limit - reading_length(own) for limit, own in zip(limits, glyphs, strict=True)]
    for sentence in document.sentences:
        for unit, cost in zip(sentence.units, unit_costs(sentence, Measure.CHARACTERS).tolist(), strict=True):
            rooms[transcript.cues[unit.start]] += cost
    # Deleting words can't help a cue that is shown for no time.
    return [room if limit else 10**9 for room, limit in zip(rooms, limits, strict=True)]


def _kept_glyphs(
    document: Document, transcript: Transcript, selection: Selection
) -> dict[Glyph, tuple[str, bool]]:
    text = document.text
    kept = {at: (text[at], at == 0 or text[at - 1].isspace()) for at in range(len(text))}
    for whole, units in zip(document.wholes, tidy(document, selection), strict=True):
        start, end = document.sentences[whole[0]].start, document.sentences[whole[-1]].end
        apart = kept[start][1]
        for at in range(start, end):
            del kept[at]
        # By the promise, the rendered text is these characters, but for white space and a capital.
        places = (at for unit in units for at in range(unit.start, unit.end) if not text[at].isspace())
        for character in render_sentence(document, whole, units):
            if not character.isspace():
                kept[next(places)] = character, apart
            apart = character.isspace()
    return {glyph: own for at, own in kept.items() if (glyph := transcript.glyphs[at])}
