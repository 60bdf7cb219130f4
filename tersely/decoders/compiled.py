"""Compile with Numba, and cache in `TERSELY_HOME`, since the install may be read-only."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock

from tersely.home import home

_PATIENCE = 120  # seconds; the process that has the lock may be suspended


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    # Numba reads the setting here, once. It is put back for the user's own functions.
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = chosen or str(home() / "numba")  # type: ignore[attr-defined]
    try:
        dispatcher = numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(nogil=True)(function)
    finally:
        numba.config.CACHE_DIR = chosen  # type: ignore[attr-defined]
    if dispatcher is not function:  # as it is under NUMBA_DISABLE_JIT
        _take_turns(dispatcher)
    return dispatcher


def _take_turns(dispatcher: Any) -> None:
    """On a cold cache, one process compiles the function, and the others wait and then load it."""
    compile_or_load = dispatcher.compile
    path = Path(dispatcher.stats.cache_path, f"{dispatcher.__module__}.{dispatcher.__name__}.lock")

    def in_turn(signature: Any) -> Any:
        with global_compiler_lock, ExitStack() as held:  # in this order, or two threads could deadlock
            with suppress(OSError, NotImplementedError):  # Without the lock, only time is lost.
                held.enter_context(FileLock(path, timeout=_PATIENCE))
            return compile_or_load(signature)

    dispatcher.compile = in_turn
