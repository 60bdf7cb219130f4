"""Find the cues of an SRT or WebVTT file. The file is edited in place, so all else stays byte for byte."""

import re
from dataclasses import dataclass

from tersely.errors import InputError

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?", re.DOTALL)
_MEANT_AS_TIMING = re.compile(r"\s*[-\d:,. ]*\d:\d[\d:,. ]*(?:-+ ?>|[–—]>|→)")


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
        elif _MEANT_AS_TIMING.match(line[0]):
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
    if webvtt:  # A line of spaces is text there. After an empty one come notes and the next cue's name.
        return lines[: next((at for at, line in enumerate(lines) if not line[0].strip("\r\n")), len(lines))]
    # People leave blank lines inside an SRT cue, and out before the next one's number.
    if lines and not is_last and lines[-1][0].strip("\ufeff \t\r\n").isdigit():
        lines = lines[:-1]
    return lines[: max((at + 1 for at, line in enumerate(lines) if line[0].strip()), default=0)]


def _milliseconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    return ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(
        (fraction or "").ljust(3, "0")
    )
