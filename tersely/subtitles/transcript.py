"""The speech of all the cues as one text, so that sentences run across them."""

from dataclasses import dataclass, field

from tersely.subtitles.cue_text import Glyph, Role
from tersely.subtitles.timing import TimedText

_LONG_PAUSE = 3000  # milliseconds


@dataclass
class Transcript:
    """The lists run by character of the text."""

    characters: list[str] = field(default_factory=list)
    glyphs: list[Glyph | None] = field(default_factory=list)
    cues: list[int] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.characters)

    def add(self, text: str, glyph: Glyph | None, cue: int) -> None:
        self.characters += text
        self.glyphs += [glyph] * len(text)
        self.cues += [cue] * len(text)


def transcribe(timed: list[TimedText], cues: list[list[Glyph]]) -> Transcript:
    """A capital after a label, a new voice or a pause starts a paragraph, which no sentence runs into.

    So does a cue's second speaker, who would otherwise be left with a dash and no words.
    """
    transcript = Transcript()
    spaced = turn = False
    for cue, glyphs in enumerate(cues):
        spaced, interrupts = True, False
        turn = turn or (cue > 0 and timed[cue].start - timed[cue - 1].end >= _LONG_PAUSE)
        trailed_off = cue > 0 and _trails_off(cues[cue - 1])
        for glyph in glyphs:
            if glyph.role is Role.SPEECH:
                if transcript.characters and spaced:
                    new = interrupts or ((turn or trailed_off) and not glyph.shown.islower())
                    transcript.add("\n\n" if new else " ", None, cue)
                transcript.add(glyph.shown, glyph, cue)
                spaced = turn = trailed_off = interrupts = False
            elif glyph.role is Role.CONTINUATION:
                trailed_off = False
            else:
                is_voice = glyph.role is Role.TURN or glyph.written.startswith(("<v ", "<v."))
                spaced = spaced or is_voice or glyph.role is not Role.TAG
                turn = turn or is_voice or glyph.role is Role.LABEL
                interrupts = interrupts or (is_voice and transcript.cues[-1:] == [cue])
    return transcript


def _trails_off(glyphs: list[Glyph]) -> bool:
    return next((one.role is Role.CONTINUATION for one in reversed(glyphs) if one.shown.strip()), False)
