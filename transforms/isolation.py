"""Keep one document from failing a run: find which one crashes or hangs, and reject it alone.

A dead process doesn't say who killed it, so a document is blamed only by experiment: its part failed, and
then it failed alone, twice, the second time in a new process that had just worked on a sample. No attempt
is stored, so a kill of the worker or the driver counts against no document.
"""

from collections import Counter
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

import pyarrow as pa

from tersely.errors import UsageError
from tersely.transforms.child import Child, Crashed, Failed, TimedOut
from tersely.transforms.parcel import Parcel
from tersely.transforms.rows import Output, Process, Rejection, Rows

TIME_LIMIT = 600.0
_BYTES_PER_LIMIT = 1_000_000

# A child outlives its bundle, with its models. There are as many as the worker has threads at work.
_idle: SimpleQueue[Child] = SimpleQueue()


def check_time_limit(seconds: float) -> None:
    if not seconds > 0:
        raise UsageError(f"time_limit is {seconds}. It must be a number of seconds above 0.")


def close_children() -> None:
    """They would end with this process anyway, but then `time` and its like would miss what they used."""
    while not _idle.empty():
        _idle.get().close()


class Isolated:
    """`process`, run in a child process. A document has `time_limit` seconds, or that many for each MB.

    `process` may have two more methods. `warm_up()` loads its models and tries them on a sample: if that
    fails, the run does. `documents(rows)` lists the positions of rows that can only be processed together.
    """

    def __init__(self, process: Process, time_limit: float = TIME_LIMIT) -> None:
        check_time_limit(time_limit)
        # Only the child unpickles it, so the worker imports nothing that the job needs.
        self._process = Parcel(process)
        self._has_documents = hasattr(process, "documents")
        self._time_limit = time_limit
        self._parts_are_slow = False

    def __call__(self, rows: Rows) -> Output:
        try:
            child = _idle.get_nowait()
        except Empty:
            child = Child()
        try:
            output = self._process_part(child, rows)
        except BaseException:
            child.close()
            raise
        _idle.put(child)
        return output

    def _process_part(self, child: Child, rows: Rows) -> Output:
        timed_out = False
        if not (self._parts_are_slow and len(rows)):
            try:
                return self._call(child, rows)
            except Failed as failure:
                timed_out = isinstance(failure, TimedOut)
        output = self._process_apart(child, rows)
        # If no document was too slow, the limit is short for a whole part. The next wouldn't meet it either.
        self._parts_are_slow |= timed_out and "rows_timed_out" not in output.counts
        return output

    def _process_apart(self, child: Child, rows: Rows) -> Output:
        documents = [[position] for position in range(len(rows))]
        if self._has_documents:
            documents = self._call(child, rows, "documents")
        tables: dict[str, list[pa.Table]] = {}
        counts: Counter[str] = Counter()
        rejections = []
        for positions in documents:
            output = self._process_alone(child, rows.take(positions))
            for name, table in output.tables.items():
                tables.setdefault(name, []).append(table)
            counts.update(output.counts)
            rejections += [replace(one, position=positions[one.position]) for one in output.rejections]
        whole = {name: pa.concat_tables(pieces).combine_chunks() for name, pieces in tables.items()}
        return Output(whole, dict(counts), rejections)

    def _process_alone(self, child: Child, document: Rows) -> Output:
        try:
            try:
                return self._call(child, document)
            except Crashed:
                return self._call(child, document)
        except Failed as failure:
            rejections = [Rejection(at, text, str(failure)) for at, text in enumerate(document.texts())]
            kind = "rows_timed_out" if isinstance(failure, TimedOut) else "rows_crashed"
            return Output({}, {kind: len(document)} if isinstance(failure, Crashed) else {}, rejections)

    def _call(self, child: Child, rows: Rows, method: str = "__call__") -> Any:
        seconds = self._time_limit * max(1, rows.text_bytes / _BYTES_PER_LIMIT)
        return child.call(self._process.pickled, method, rows, seconds)
