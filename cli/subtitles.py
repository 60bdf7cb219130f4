"""`tersely subtitles`: bring SRT or WebVTT files down to a reading speed."""

import io
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tersely
from tersely.cli import options
from tersely.cli.terminal import printable, say
from tersely.errors import InputError, UsageError
from tersely.limits import MOST_CHARACTERS
from tersely.records.decoding import UTF8, decoded, encoding_of, in_encoding, is_unicode, wrong_encoding
from tersely.result import PASSED_THROUGH
from tersely.subtitles import MAX_CPS

_STANDARD_INPUT = "Standard input"
_SUFFIXES = {".srt", ".vtt"}


def subtitles(
    inputs: Annotated[
        list[Path] | None, Argument(metavar="FILE", help="SRT or WebVTT. With none, or -, standard input.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE|DIR", help="A folder, for several files.  [default: print]"),
    ] = None,
    max_cps: Annotated[
        float, Option(metavar="N", help="The reading speed, in characters a second.")
    ] = MAX_CPS,
    method: options.Method = "neural",
    model: options.Model = None,
    guards: options.Guards = True,
    protect: options.Protect = None,
    language_model: options.LanguageModel = None,
    spacy_model: options.SpacyModel = None,
    encoding: options.Encoding = UTF8,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a file that exists.")] = False,
) -> None:
    """Shorten the cues that are too fast to read. Timings and tags stay."""
    compressor = tersely.Compressor(
        method=method,
        model=model,
        guards=guards,
        protect=protect or (),
        language_model=language_model,
        spacy_model=spacy_model,
    )
    sources = [None if str(path) == "-" else path for path in inputs or [Path("-")]]
    for source, target in zip(sources, _targets(sources, output, overwrite), strict=True):
        name = str(source or _STANDARD_INPUT)
        try:
            result = compressor.compress_subtitles(_read(source, name, encoding), max_cps=max_cps)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        _write(result.compressed, target)
        _report(name, result)


def _targets(sources: list[Path | None], output: Path | None, overwrite: bool) -> list[Path | None]:
    for source in sources:
        if source and not source.is_file():
            raise UsageError(f"There is no file {source}. Check the path.")
    if output is None:
        if len(sources) > 1:
            raise UsageError("Several files need a folder for their results: add -o DIR.")
        return [None]
    is_folder = output.is_dir() or len(sources) > 1 or (sources != [None] and not output.suffix)
    if is_folder and None in sources:
        raise UsageError("Standard input has no name to take in a folder. Give it alone, with -o FILE.")
    targets = [output / source.name if source and is_folder else output for source in sources]
    for source, target in zip(sources, targets, strict=True):
        if targets.count(target) > 1:
            raise UsageError(f"Two files are called {target.name}. Give each its own -o.")
        if source and {source.suffix.lower(), target.suffix.lower()} == _SUFFIXES:
            raise UsageError(f"The result has the format of {source}. End its name with {source.suffix}.")
        if target.exists() and not overwrite:
            raise UsageError(f"{target} exists. Choose another name, or add --overwrite.")
    return list(targets)


def _read(source: Path | None, name: str, encoding: str) -> str:
    with source.open("rb") if source else sys.stdin.buffer as file:
        content = file.read(4 * MOST_CHARACTERS + 1)  # enough to be past the limit in any encoding
    stream = in_encoding(io.BytesIO(content), encoding, name)
    with decoded(stream, newline="") as lines:
        text = lines.read()
    if not is_unicode(text) or "\0" in text:
        raise InputError(wrong_encoding(stream, text))
    # Without a mark, players on Windows read an SRT file in their own code page.
    marked = content.startswith("\ufeff".encode()) or (encoding_of(stream) != UTF8 and not text.isascii())
    return "\ufeff" * marked + text


def _write(content: str, target: Path | None) -> None:
    if target is None:
        sys.stdout.buffer.write((printable(content) if sys.stdout.isatty() else content).encode())
        sys.stdout.flush()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")  # the target may be the only copy of the source
    draft.write_bytes(content.encode())
    draft.replace(target)


def _report(name: str, result: "tersely.Subtitles") -> None:
    flagged = [(number, cue) for number, cue in enumerate(result.cues, 1) if not cue.budget_met]
    for number, cue in flagged:
        minutes, seconds = divmod(cue.start, 60)
        time = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        speed = f"{cue.cps:.1f} characters a second" if cue.end > cue.start else "it is shown for no time"
        say(f"Too fast: cue {number}, at {time}: {speed}")
    shortened = sum(cue.compressed != cue.source for cue in result.cues)
    say(f"{name}: {len(result.cues):,} cues, {shortened:,} shortened, {len(flagged):,} still too fast.")
    if passed := sum(PASSED_THROUGH in cue.flags for cue in result.cues):
        say(f"Cues with lines passed through unchanged, as other languages or roll-up captions: {passed:,}.")
