"""Find the cues of an SRT or WebVTT file. The file is edited in place, so all else stays byte for byte."""

import re
from dataclasses import dataclass

from tersely.errors import InputError

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
# Editors of right-to-left text leave marks of direction, and files that were joined leave byte-order marks.
_BLANK = r"[\s\ufeff\u200b-\u200f\u202a-\u202e]*"
_TIMING = re.compile(rf"{_BLANK}{_TIME}\s*-->\s*{_TIME}{_BLANK}(?:(?<=\s)\w+:.*)?", re.DOTALL)
_MEANT_AS_TIMING = re.compile(
    r"\W*(?=[\d:,. -]*\d:\d)[\d:,. -]*(?:-- ?>|(?:>|[–—]>|→) *\d+:\d)"
    r"|\W*[\d: ]*:\d\d[,.]\d{3}\D{1,8}\d[\d:]*:\d\d[,.]\d"
)
_LONGEST_TIMING = 80
_NUMBER = re.compile(rf"{_BLANK}\d+{_BLANK}")


@dataclass(frozen=True, slots=True)
class TimedText:
    start: int  # milliseconds
    end: int
    place: slice  # where its text lies in the file


def is_webvtt(content: str) -> bool:
    return content.lstrip("\ufeff \t\r\n").startswith("WEBVTT")


def find_cues(content: str) -> list[TimedText]:
    lines = list(_LINE.finditer(content, int(content.startswith("\ufeff"))))
    timings = []
    for number, line in enumerate(lines):
        if timing := _TIMING.fullmatch(line[0]):
            timings.append((number, timing.groups()))
        elif _MEANT_AS_TIMING.match(line[0][:_LONGEST_TIMING]):
            raise InputError(
                f"Line {number + 1} is no valid timing: {line[0].strip()[:60]!r}. "
                "It must be like 00:00:01,000 --> 00:00:02,500."
            )
    webvtt = is_webvtt(content)
    if not timings and not webvtt and content.strip("\ufeff \t\r\n"):
        raise InputError("It is neither SRT nor WebVTT: no line is like 00:00:01,000 --> 00:00:02,500.")
    cues = []
    following = [number for number, _ in timings[1:]] + [len(lines)]
    for (number, times), stop in zip(timings, following, strict=False):
        own = _text_lines(lines[number + 1 : stop], webvtt, is_last=stop == len(lines))
        start = lines[number].end()
        end = own[-1].start() + len(own[-1][0].rstrip("\r\n")) if own else start
        cues.append(TimedText(_milliseconds(*times[:4]), _milliseconds(*times[4:]), slice(start, end)))
    return cues


def _text_lines(lines: list[re.Match[str]], webvtt: bool, is_last: bool) -> list[re.Match[str]]:
    """Of the lines between two timings, those that are shown."""
    # In WebVTT a line of spaces is text. After an empty one come notes and the next cue's name.
    if webvtt and (empty := [at for at, line in enumerate(lines) if not line[0].strip("\r\n")]):
        return lines[: empty[0]]
    # People leave blank lines inside a cue and after its number, and leave out the one before its number.
    filled = [at for at, line in enumerate(lines) if line[0].strip("\x1a").strip()]
    if filled:
        leads_on = not is_last and filled[-1] == len(lines) - 1
        is_apart = len(filled) > 1 and filled[-1] > filled[-2] + 1
        is_number = _NUMBER.fullmatch(lines[filled[-1]][0])
        if (leads_on or is_apart) if is_number else (webvtt and leads_on and is_apart):
            filled.pop()
    return lines[: filled[-1] + 1] if filled else []


def _milliseconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    return ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(
        (fraction or "").ljust(3, "0")
    )
