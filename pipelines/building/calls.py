"""Call a step's command: to check it, or to run it."""

import io
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO, cast

from tersely.errors import TerselyError, UsageError
from tersely.pipelines.building.recipe import Step, is_reference, within
from tersely.pipelines.shared_parts import Rehearsed, SharedParts, sharing
from tersely.transforms import storage
from tersely.transforms.work_folder import WorkFolder


class _Renaming:
    """A command says where its files are, but they won't stay there. They get their names in the recipe."""

    def __init__(self, stream: TextIO, names: dict[str, str]) -> None:
        self._stream, self._names = stream, names

    def write(self, text: str) -> int:
        for path, name in self._names.items():
            text = text.replace(path, name)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@dataclass(frozen=True)
class Caller:
    workers: int | None
    beam_args: Sequence[str]

    def check(self, step: Step) -> None:
        """Only the options' types."""
        with within(f"step {step.name}"):
            step.command.check(self._words(step, "result", "views"), self.beam_args)

    def rehearse(self, step: Step) -> None:
        """Let the command check its values, models and fields, and stop it where it would start work.

        The results of other steps are not there yet, so it may get only as far as the first that it opens.
        """
        with tempfile.TemporaryDirectory(prefix="tersely-rehearsal-") as scratch:
            parts = SharedParts(WorkFolder(scratch), Path(scratch), rehearsal=True)
            quiet = io.StringIO()
            try:
                with redirect_stdout(quiet), redirect_stderr(quiet), suppress(Rehearsed):
                    self.run(step, storage.join(scratch, "result"), storage.join(scratch, "views"), parts)
            except (TerselyError, OSError) as error:
                if Path(scratch).name not in str(error):
                    kind = UsageError if isinstance(error, UsageError) else TerselyError
                    raise kind(f"step {step.name}: {error}") from error

    def run(self, step: Step, folder: str, views: str, parts: SharedParts) -> None:
        output = step.command.find("output")
        if output and output.metavar == "FILE" and storage.is_local(folder):
            Path(folder).mkdir(parents=True, exist_ok=True)
        names = {folder: f"@{step.name}", f"{views}/": "@"}
        with sharing(parts), redirect_stderr(cast(TextIO, _Renaming(sys.stderr, names))):
            step.command.run(self._words(step, folder, views), self.beam_args)

    def _words(self, step: Step, folder: str, views: str) -> list[str]:
        words = [
            one.prefix + (storage.join(views, one.value[1:]) if is_reference(one) else one.value)
            for one in step.arguments
        ]
        output = step.command.find("output")
        if output and output.metavar == "FILE":
            folder = storage.join(folder, f"{step.command.name}.html")
        if self.workers and step.command.find("workers"):
            words.insert(0, f"--workers={self.workers}")  # The step's own comes later, and wins.
        return [*words, f"--output={folder}"]
