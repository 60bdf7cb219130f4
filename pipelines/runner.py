"""Run a Beam pipeline on local worker processes, or on the runner that Beam's options name."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions
from apache_beam.runners.runner import create_runner

from tersely.errors import TerselyError, UsageError
from tersely.pipelines.local_workers import LocalWorkers

# DirectRunner would try to download another engine, with no time-out. Both names get its Python engine.
_LOCAL_RUNNERS = ("direct", "fnapi")
_POLL_SECONDS = 0.2


class Runner:
    """Making one checks the options, and hands them to Beam's file systems."""

    def __init__(self, workers: int | None = None, beam_args: Sequence[str] = ()) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"workers is {workers}. It must be 1 or more.")
        self._workers = workers or _count_cores()
        self._options = _parse(beam_args)
        name = self._options.view_as(StandardOptions).runner or "DirectRunner"
        kind = name.rpartition(".")[2].lower().removesuffix("runner")
        if kind == "dask":
            raise UsageError("DaskRunner can lose rows and still report success. Choose another runner.")
        direct = self._options.view_as(DirectOptions)
        if direct.direct_num_workers != 1 or direct.direct_running_mode != "in_memory":
            raise UsageError("Tersely starts its own local workers. Set their number with --workers.")
        try:
            self._remote = None if kind in _LOCAL_RUNNERS else create_runner(name)
        except (ValueError, ImportError, AttributeError) as error:
            raise UsageError(f"Beam can't use the runner {name!r}: {error}") from error
        FileSystems.set_options(self._options)

    def run(
        self, build: Callable[[beam.Pipeline], None], report: Callable[[], None], most_workers: int
    ) -> None:
        """Call `report` now and then, and once at the end. No local worker outlives the call."""
        if self._remote is not None:
            _watch(self._pipeline(self._remote, build), report, lambda: None)
            return
        self._options.view_as(DirectOptions).direct_num_workers = min(self._workers, most_workers)
        with LocalWorkers(self._options) as workers:
            _watch(self._pipeline(workers.runner, build), report, workers.check)

    def _pipeline(self, runner: beam.runners.PipelineRunner, build: Callable) -> beam.Pipeline:
        pipeline = beam.Pipeline(runner, self._options)
        build(pipeline)
        return pipeline


def _watch(pipeline: beam.Pipeline, report: Callable[[], None], check: Callable[[], None]) -> None:
    """Beam waits for ever on a dead worker, so it gets a thread that can be left behind."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            outcome.set_result(pipeline.run().wait_until_finish())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="beam", daemon=True).start()
    next_report = 0.0
    while not wait([outcome], _POLL_SECONDS).done:
        check()
        if (start := time.monotonic()) >= next_report:
            report()
            # A report lists the finished parts. However many there are, it gets a twentieth of a core.
            next_report = start + 20 * (time.monotonic() - start)
    if error := outcome.exception():
        check()
        raise TerselyError(f"The pipeline failed: {error}") from error
    report()


def _parse(beam_args: Sequence[str]) -> PipelineOptions:
    # Left to itself, Beam drops an option that it doesn't know.
    options = PipelineOptions(list(beam_args))
    known = PipelineOptions([]).get_all_options()
    try:
        unknown = options.get_all_options(retain_unknown_options=True).keys() - known.keys()
    except SystemExit:
        raise UsageError("Beam refused an option after --, for the reason above.") from None
    if beam_args and not beam_args[0].startswith("--"):
        raise UsageError(
            f"What follows -- goes to Beam, but {beam_args[0]!r} is no option. Put it before --."
        )
    if unknown:
        raise UsageError(f"Beam has no option --{min(unknown)}. Tersely's own options go before --.")
    return options


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
