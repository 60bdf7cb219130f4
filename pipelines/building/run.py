"""Run a recipe: check it, wait for a turn, run or reuse each step, publish, prune."""

import os
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import chdir, nullcontext, suppress
from dataclasses import asdict
from functools import partial

from tersely.errors import TerselyError, UsageError
from tersely.home import home
from tersely.pipelines.building.calls import Caller
from tersely.pipelines.building.gates import describe_failure, judge
from tersely.pipelines.building.history import History
from tersely.pipelines.building.planning import Causes, Inputs, find_reusable, referenced_files
from tersely.pipelines.building.recipe import Recipe, Step, split_reference
from tersely.pipelines.building.turns import turn
from tersely.pipelines.inputs import check_location
from tersely.pipelines.runner import Runner
from tersely.pipelines.shared_parts import SharedParts
from tersely.schemas.build import StepRecord, StepSummary, Summary
from tersely.transforms import storage
from tersely.transforms.credentials import redact


class Gated(TerselyError):
    """A step's result is whole, but outside the recipe's limits."""


def run_build(
    recipe: Recipe,
    summary: Summary,
    *,
    output: str | None,
    workers: int | None,
    beam_args: Sequence[str],
    wait_seconds: float,
    dry_run: bool,
    note: Callable[[str], None],
) -> None:
    """Fills in `summary` as it goes, so that it tells how far a build got that raises."""
    summary.steps = [StepSummary(name=step.name, command=step.command.name) for step in recipe.steps]
    output = output and storage.resolve(output)  # Both start here, and not at the recipe.
    if os.environ.get("TERSELY_HOME"):
        os.environ["TERSELY_HOME"] = str(home())
    with chdir(recipe.base) if storage.is_local(recipe.base) else nullcontext():
        if not (output := output or recipe.output):
            raise UsageError('The builds need a folder: put output = "builds" at the top of the recipe.')
        output = storage.resolve(output)
        caller = Caller(workers or recipe.workers, [*recipe.beam, *beam_args])
        runner = Runner(caller.workers, caller.beam_args)
        check_location(output)  # first, since other messages quote it
        Inputs(recipe.steps, output)  # A missing one is reported before any wait.
        for step in recipe.steps:
            caller.check(step)
        runner.check(output, write=not dry_run)
        build = _Build(recipe, summary, output, caller, note)
        if dry_run:
            build.plan()
        else:
            with turn(build.store.path, wait_seconds, note) as check_turn:
                build.run(check_turn)


class _Build:
    def __init__(
        self, recipe: Recipe, summary: Summary, output: str, caller: Caller, note: Callable[[str], None]
    ) -> None:
        self._recipe, self._summary, self._output = recipe, summary, output
        self._caller, self._note = caller, note
        self._history = History(output, note)
        self.store = self._history.store
        self._steps = list(zip(recipe.steps, summary.steps, strict=True))
        self._records: dict[str, StepRecord] = {}
        self._has_worked = False
        self._look_back()

    def plan(self) -> None:
        inputs = Inputs(self._recipe.steps, self._output)
        reusable = find_reusable(self._recipe.steps, inputs, self.store)
        for step, told in self._steps:
            if step.name in reusable:
                self._accept(step, told, reusable[step.name])
                told.status = "reused"
                continue
            self._caller.rehearse(step)
            told.status = "to-run"
            if waits := [name for name in step.needs if name not in reusable]:
                told.reason = f"it reads {' and '.join(waits)}, which may change"
            else:
                told.reason = inputs.causes(step, reusable).differences(self._earlier_record(step))
        self._summary.status = "planned"

    def run(self, check_turn: Callable[[], None]) -> None:
        self._check_turn = check_turn
        self._look_back()  # Another build may have ended during the wait.
        inputs = Inputs(self._recipe.steps, self._output)
        reusable = find_reusable(self._recipe.steps, inputs, self.store)
        # The first to run is about to check itself.
        for step in [step for step in self._recipe.steps if step.name not in reusable][1:]:
            self._caller.rehearse(step)
        name, started = self._history.new_name(), time.monotonic()
        try:
            for step, told in self._steps:
                self._check_turn()
                self._do(step, told, name, inputs, reusable.get(step.name))
        except TerselyError as error:
            if isinstance(error, UsageError) and not self._has_worked:
                raise
            self._summary.status = "gated" if isinstance(error, Gated) else "failed"
            self._summary.error = redact(str(error))
            self._summary.seconds = round(time.monotonic() - started, 1)
            with suppress(TerselyError, OSError):  # The first fault is the one to tell.
                self._publish(name)
            raise
        self._summary.status, self._summary.seconds = "done", round(time.monotonic() - started, 1)
        self._publish(name)

    def _do(
        self, step: Step, told: StepSummary, build: str, inputs: Inputs, record: StepRecord | None
    ) -> None:
        started = time.monotonic()
        told.status = "failed"
        try:
            causes = inputs.causes(step, self._records)
            if record := record or self.store.find(causes.key):
                self._note(f"{step.name}: reused.")
            else:
                told.reason = causes.differences(self._earlier_record(step))
                self._note(f"{step.name}: running {step.command.name}, as {told.reason}.")
                record = self._call(step, f"{causes.key}-{build}", causes, inputs)
        except (TerselyError, OSError) as error:
            kind = UsageError if isinstance(error, UsageError) else TerselyError
            raise kind(f"step {step.name}: {error}".replace(f"{self.store.views}/", "@")) from error
        except Exception as error:  # A scheduler needs its summary even after a bug.
            self._note(redact(traceback.format_exc()))
            raise TerselyError(redact(f"step {step.name}: {error!r}")) from error
        finally:
            told.seconds = round(time.monotonic() - started, 1)
        told.status = "ran" if told.reason else "reused"
        self._accept(step, told, record)
        if failed := [describe_failure(gate) for gate in told.gates if not gate.passed]:
            raise Gated(f"step {step.name} failed its gates: {'; '.join(failed)}.")

    def _call(self, step: Step, name: str, causes: Causes, inputs: Inputs) -> StepRecord:
        store = self.store
        storage.delete_folder(store.views)
        storage.delete_folder(store.result_folder(name))
        for needed in step.needs:
            record = self._records[needed]
            own = (reference for reference in step.references if split_reference(reference)[0] == needed)
            files = {file for reference in own for file in referenced_files(reference, record)}
            store.lay_out(record, files, storage.join(store.views, needed))
        parts = SharedParts(store.parts, store.scratch(step.name))
        try:
            self._caller.run(step, store.result_folder(name), store.views, parts)
        finally:
            self._has_worked |= bool(parts.used)
        self._has_worked = True
        self._check_turn()  # Otherwise another build may have changed the views under it.
        storage.delete_folder(store.views)
        stored, counts = store.describe(name)
        record = StepRecord(
            name=name,
            reusable=inputs.are_unchanged(step),
            files=stored,
            parts=sorted(parts.used),
            counts=counts,
            **asdict(causes),
        )
        store.write_record(record)
        return record

    def _accept(self, step: Step, told: StepSummary, record: StepRecord) -> None:
        self._records[step.name] = record
        told.result, told.counts = record.name, record.counts
        told.gates = list(judge(step.gates, record.counts, partial(self.store.read_file, record)))

    def _publish(self, name: str) -> None:
        self._check_turn()
        self._history.publish(name, self._summary, self._records, self._recipe.copy_tables)
        if self._summary.status == "done":
            self._check_turn()
            self._history.promote(self._summary)
        try:
            self._check_turn()
            if self._summary.latest:  # after a failure too: the last build may have been killed just here
                self._history.link_latest(self._summary.latest)
            self._history.prune(self._summary, self._recipe.keep)
        except (TerselyError, OSError) as error:
            self._note(redact(f"Warning: the link and the pruning are left to a later build. {error}"))

    def _look_back(self) -> None:
        latest = self._history.latest()
        self._summary.latest = latest.build if latest else None
        self._earlier = {step.name: step.result for step in latest.steps} if latest else {}

    def _earlier_record(self, step: Step) -> StepRecord | None:
        name = self._earlier.get(step.name)
        return self.store.read_record(name) if name else None
