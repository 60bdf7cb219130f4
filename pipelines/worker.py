"""The life of a local worker process. Heavy imports wait until its environment is set."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection

from tersely.errors import TerselyError

# There is a worker for each core already.
_THREAD_VARIABLES = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def serve(control_address: str, worker_id: str, options: str, errors: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the driver, which then stops us.
    threading.Thread(target=_exit_with_driver, daemon=True).start()
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    os.environ["no_grpc_proxy"] = control_address.rpartition(":")[0]  # noqa: SIM112
    # The driver speaks for the run. A worker's log and Beam's tracebacks would break into its messages.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("apache_beam.runners.worker.sdk_worker").addHandler(_FailureHandler(errors))
    sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    os.dup2(sys.stderr.fileno(), 2)  # for the worker's child too
    try:
        from apache_beam.runners.worker.sdk_worker_main import create_harness

        from tersely.transforms.isolation import close_children

        environment = {
            "CONTROL_API_SERVICE_DESCRIPTOR": f'url: "{control_address}"',
            "PIPELINE_OPTIONS": options,
            "WORKER_ID": worker_id,
        }
        _, harness, _ = create_harness(environment)
        harness.run()
        close_children()
    except Exception as error:
        errors.send(_describe(error))
    os._exit(0)  # All is written, and tearing the models down would only take time.


def _exit_with_driver() -> None:
    driver = multiprocessing.parent_process()
    assert driver is not None
    driver.join()
    os._exit(1)


class _FailureHandler(logging.Handler):
    """Beam logs a failed bundle while it handles the exception. Tell the driver then."""

    def __init__(self, errors: Connection) -> None:
        super().__init__(logging.ERROR)
        self._errors = errors

    def emit(self, record: logging.LogRecord) -> None:
        if error := sys.exception():
            self._errors.send(_describe(error))


def _describe(error: BaseException) -> str:
    if isinstance(error, RuntimeError) and isinstance(error.__context__, OSError):
        error = error.__context__  # Beam wraps an error that it can't rebuild from a message.
    if isinstance(error, TerselyError | OSError):
        return str(error).partition(" [while running")[0]
    return "".join(traceback.format_exception(error)).rstrip()
