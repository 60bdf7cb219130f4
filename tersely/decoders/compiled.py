"""Compile with Numba, and cache in `TERSELY_HOME`, since the install may be read-only."""

from collections.abc import Callable
from typing import Any

import numba

from tersely.home import home


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    # Numba reads the setting here, once. It is put back for the user's own functions.
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = chosen or str(home() / "numba")  # type: ignore[attr-defined]
    try:
        return numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(nogil=True)(function)
    finally:
        numba.config.CACHE_DIR = chosen  # type: ignore[attr-defined]
