"""Run a Beam pipeline on local worker processes, or on the runner that Beam's options name."""

import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import DirectOptions, StandardOptions
from apache_beam.runners.runner import PipelineResult

from tersely.errors import TerselyError, UsageError
from tersely.pipelines import beam_options, buckets
from tersely.pipelines.local_workers import LocalWorkers
from tersely.transforms.credentials import redact
from tersely.transforms.isolation import TIME_LIMIT, check_time_limit

# DirectRunner would try to download another engine, with no time-out. Both names get its Python engine.
_LOCAL_RUNNERS = ("direct", "fnapi")
_POLL_SECONDS = 0.2
_REMOTE_REPORT_SECONDS = 2.0
_PYTHON_ERROR = re.compile(r"^(?:\w+\.)*\w*Error: (.+?)(?: \[while running .*)?$", re.MULTILINE)
_HINTS = {
    "NoResourceAvailableException": "Flink has too few slots. Has it lost a task manager?",
    "TimeoutException: Timeout has occurred": "Flink may have waited for a slot. Has it lost a task manager?",
    "error=2, No such file": "A worker didn't start. Is tersely-worker on the task managers' PATH?",
}


class Runner:
    """Making one checks the options and the cluster, and hands the options to Beam's file systems."""

    def __init__(
        self, workers: int | None = None, beam_args: Sequence[str] = (), *, time_limit: float | None = None
    ) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"workers is {workers}. It must be 1 or more.")
        self._workers = workers or _count_cores()
        self.time_limit = TIME_LIMIT if time_limit is None else time_limit
        check_time_limit(self.time_limit)
        self._options, unknown = beam_options.parse(beam_args)
        name = self._options.view_as(StandardOptions).runner or "DirectRunner"
        kind = name.rpartition(".")[2].lower().removesuffix("runner")
        if kind == "dask":
            raise UsageError("DaskRunner can lose rows and still report success. Choose another runner.")
        direct = self._options.view_as(DirectOptions)
        if direct.direct_num_workers != 1 or direct.direct_running_mode != "in_memory":
            raise UsageError("Tersely starts its own local workers. Set their number with --workers.")
        FileSystems.set_options(self._options)
        self._remote = None
        if kind in _LOCAL_RUNNERS:
            beam_options.refuse_unknown(unknown)
            beam_options.refuse_cluster_options(self._options)
        else:
            from tersely.pipelines.remote_runner import connect

            self._remote = connect(name, tuple(beam_args))

    def check(self, output: str, *, write: bool = True) -> None:
        """That a result can go there from this runner. With `write`, an object is written and deleted."""
        if self._remote is not None:
            self._remote.check_output(output)
        (buckets.check_writable if write else buckets.check_location)(output)

    def run(
        self, build: Callable[[beam.Pipeline], None], report: Callable[[], None], most_workers: int
    ) -> PipelineResult:
        """Call `report` now and then, and once at the end. No local worker or job outlives the call."""
        if self._remote is not None:
            with _exit_on_sigterm():
                submitted = self._remote.submit(build)
                try:
                    return _watch(lambda: submitted, report, lambda: None, _REMOTE_REPORT_SECONDS)
                except BaseException:
                    self._remote.cancel(submitted)
                    raise
        self._options.view_as(DirectOptions).direct_num_workers = min(self._workers, most_workers)
        with LocalWorkers(self._options) as workers:
            pipeline = beam.Pipeline(workers.runner, self._options)
            build(pipeline)
            return _watch(pipeline.run, report, workers.check)


def _watch(
    start: Callable[[], PipelineResult],
    report: Callable[[], None],
    check: Callable[[], None],
    pause: float = 0,
) -> PipelineResult:
    """Beam waits for ever on a dead worker, so it gets a thread that can be left behind."""
    outcome: Future[PipelineResult] = Future()

    def run() -> None:
        try:
            result = start()
            result.wait_until_finish()
            outcome.set_result(result)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="beam", daemon=True).start()
    next_report = 0.0
    while not wait([outcome], _POLL_SECONDS).done:
        check()
        if (began := time.monotonic()) >= next_report:
            report()
            # A report lists the finished parts. However many there are, it gets a twentieth of a core.
            # One that sat out an outage says nothing of its cost.
            next_report = began + max(pause, min(20 * (time.monotonic() - began), 600))
    if error := outcome.exception():
        check()
        raise TerselyError(
            f"The pipeline failed: {_describe(error)}\nThe same command continues from the finished parts."
        ) from error
    report()
    return outcome.result()


def _describe(error: BaseException) -> str:
    """A cluster reports a worker's error inside its traceback, and that inside Java's."""
    text = re.sub(r"^Pipeline \S+ failed in state FAILED: ", "", str(error))
    found = _PYTHON_ERROR.findall(text)
    if found:
        return redact(found[-1])
    hints = (f" {hint}" for sign, hint in _HINTS.items() if sign in text)
    return redact(text.strip().partition("\n\tat ")[0]).rstrip(".") + "." + "".join(hints)


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """A scheduler stops a run this way. By default Python would end at once, and leave the job running."""
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
