"""A process that runs a job's function for a worker, so that a crash or a hang costs only that process.

It is started afresh and not forked, since the worker has gRPC's threads. This module needs no Beam.
"""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

from tersely.errors import ModelError, TerselyError, UsageError

# These would strike any text. They must fail the run, not fill `rejected/`.
NOT_THE_TEXTS_FAULT = (ModelError, UsageError, ImportError, OSError)

# Only a person or a scheduler sends these.
_STOP_SIGNALS = {"SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"}
_LONGEST_WAIT = 10**6  # seconds; a timer can't be much longer on Windows


class Failed(Exception):
    """The function raised an exception on these rows. The message is fit for `rejected/`."""


class Crashed(Failed):
    """The process died or ran out of memory. The rows may be to blame, or the machine."""


class TimedOut(Crashed):
    pass


class Child:
    """One caller at a time. After `Crashed` or `close`, the next call starts a new process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._loaded: bytes | None = None
        self._lifeline = ExitStack()

    def call(self, function: bytes, method: str, argument: Any, seconds: float) -> Any:
        """Call a method of the pickled `function`. Loading and warming it up don't count in `seconds`."""
        if self._process is not None and self._process.poll() is not None:  # killed while idle
            self.close()
        if self._loaded != function:
            try:
                self._ask("load", function, _LONGEST_WAIT)
            except Failed as error:
                raise TerselyError(f"No document is to blame: loading the job failed. {error}") from None
            self._loaded = function
        return self._ask(method, argument, min(seconds, _LONGEST_WAIT))

    def close(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process as process:
                process.kill()
        self._lifeline.close()
        self._process = self._loaded = None

    def _ask(self, method: str, argument: Any, seconds: float) -> Any:
        process = self._process = self._process or _start(self._lifeline)
        assert process.stdin is not None and process.stdout is not None
        start = time.monotonic()
        try:
            _send((method, argument, seconds), process.stdin)
            answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            answer = _diagnose(process.wait(), time.monotonic() - start, seconds)
            self.close()
        if isinstance(answer, Crashed):
            self.close()
        if isinstance(answer, Exception):
            raise answer
        return answer


def _start(lifeline: ExitStack) -> "subprocess.Popen[bytes]":
    # -P keeps a user's file in the current folder from hiding a module. Paths are the worker's own.
    command = [sys.executable, "-P", "-c", f"import {__name__} as child; child.serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}

    def start(*shared: int) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, pass_fds=shared)

    if sys.platform != "linux":
        return start()
    import fcntl

    # A child that is stuck in a regex holds the interpreter lock, and can't see that its worker has gone.
    # So the kernel kills it when our end of this pipe closes.
    theirs, ours = os.pipe()
    lifeline.callback(os.close, ours)
    with os.fdopen(theirs, "rb"):
        process = start(theirs)
        fcntl.fcntl(theirs, fcntl.F_SETOWN, process.pid)
        fcntl.fcntl(theirs, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)
    return process


def _diagnose(status: int, taken: float, seconds: float) -> Exception:
    if taken >= seconds:
        return TimedOut(
            f"It passed the time limit of {round(seconds, 2):,g} s. Raise --time-limit, or split it."
        )
    names = {-number: number.name for number in signal.Signals}
    cause = names.get(status, f"exit status {status}")
    if cause in _STOP_SIGNALS:
        return TerselyError(f"Its process was stopped from outside ({cause}).")
    if cause == "SIGKILL":
        return Crashed("Its process was killed (SIGKILL), as happens when memory runs out.")
    return Crashed(f"It crashed its process ({cause}).")


def _send(message: object, pipe: Any) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the driver.
    # What a library prints or reads must not mix with the messages.
    asked, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    with suppress(OSError):  # Linux's OOM killer should take this process, not the driver or the runner's.
        Path("/proc/self/oom_score_adj").write_text("1000")
    requests: SimpleQueue[tuple[str, Any, float]] = SimpleQueue()
    threading.Thread(target=_listen, args=(asked, requests), daemon=True).start()
    function = None
    while True:
        method, argument, seconds = requests.get()
        # This timer needs no interpreter lock, so it also ends a loop in compiled code or in a regex.
        faulthandler.dump_traceback_later(seconds, exit=True)
        answer = None
        try:
            if method == "load":
                import pandas  # noqa: F401 (or PyArrow would import it in the first document's time)

                function = pickle.loads(argument)
                getattr(function, "warm_up", lambda: None)()
                gc.freeze()  # the models stay, and each full collection would walk them again
            else:
                answer = getattr(function, method)(argument)
        except Exception as error:
            traceback.print_exc()
            answer = _sort(error)
        faulthandler.cancel_dump_traceback_later()
        _send(answer, answers)


def _listen(asked: BinaryIO, requests: "SimpleQueue[Any]") -> None:
    """The pipe closes when the worker ends, however it ends. Then so do we, even in the middle of a call."""
    try:
        while True:
            requests.put(pickle.load(asked))
    finally:
        os._exit(0)


def _sort(error: Exception) -> Exception:
    """An exception that the worker can unpickle, and whose type says who is to blame."""
    if isinstance(error, MemoryError):
        return Crashed("It ran out of memory.")
    if isinstance(error, ModelError | UsageError):
        return error
    if isinstance(error, NOT_THE_TEXTS_FAULT):
        return TerselyError(str(error))
    return Failed(str(error) if isinstance(error, TerselyError) else f"Processing it failed: {error!r}")
