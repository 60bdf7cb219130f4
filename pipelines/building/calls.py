"""Call a step's command: to check it, or to run it."""

import io
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

from tersely.errors import TerselyError, UsageError
from tersely.pipelines.building.recipe import Step, is_reference, within
from tersely.pipelines.shared_parts import Rehearsed, SharedParts, sharing
from tersely.transforms import storage
from tersely.transforms.work_folder import WorkFolder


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
        with sharing(parts):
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
