"""The steps that the Beam jobs are made of. Those in `__all__` are public, for users' own pipelines."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tersely.transforms.elements import Compress, MinePairs

__all__ = ["Compress", "MinePairs"]


def __getattr__(name: str) -> Any:
    # Lazily, so that a process that needs one plain module here doesn't import Beam.
    if name not in __all__:
        raise AttributeError(f"module 'tersely.transforms' has no attribute {name!r}")
    return getattr(import_module("tersely.transforms.elements"), name)
