"""Show a run's progress: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from tersely.cli.terminal import printable, say
from tersely.pipelines.progress import Progress
from tersely.schemas.manifest import Manifest

_LOG_SECONDS = 10
_MOST_NOTES = 10


@contextmanager
def show_progress(bar: bool = True, resumable: bool = True) -> Iterator[Progress]:
    """A command that prints as it goes takes no `bar`."""
    try:
        if bar and sys.stderr.isatty():
            columns = (*rich.progress.Progress.get_default_columns(), rich.progress.MofNCompleteColumn())
            console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
            with rich.progress.Progress(
                *columns, console=console, transient=True, refresh_per_second=4
            ) as shown:
                yield _Bar(shown)
        else:
            yield _Log()
    except KeyboardInterrupt:
        say("Stopped." + " The same command continues from the finished parts." * resumable)
        raise


def report_rows(manifest: Manifest, output: str) -> None:
    read, written, rejected = (manifest.counts[f"rows_{kind}"] for kind in ("read", "written", "rejected"))
    say(f"Rows: {read:,} read, {written:,} written, {rejected:,} rejected.")
    if rejected:
        say(f"The rejected rows are in {output.rstrip('/')}/rejected, each with its reason.")


class _Log(Progress):
    def __init__(self) -> None:
        self._shown = time.monotonic()
        self._notes = 0

    def update(self, step: str, done: int, total: int) -> None:
        if time.monotonic() - self._shown >= _LOG_SECONDS:
            self._shown = time.monotonic()
            say(f"{step}: {done:,} of {total:,}")

    def note(self, message: str) -> None:
        self._notes += 1
        if self._notes <= _MOST_NOTES:
            self._print(message)
        elif self._notes == _MOST_NOTES + 1:
            self._print("Further notes are not shown.")

    def _print(self, message: str) -> None:
        say(message)


class _Bar(_Log):
    def __init__(self, bar: rich.progress.Progress) -> None:
        super().__init__()
        self._bar = bar
        self._task = bar.add_task("Starting", total=None)
        self._step = ""

    def update(self, step: str, done: int, total: int) -> None:
        if step != self._step:
            self._step = step
            self._bar.reset(self._task, description=step, total=total, completed=done)
        self._bar.update(self._task, completed=done)

    def _print(self, message: str) -> None:
        self._bar.console.print(printable(message))
