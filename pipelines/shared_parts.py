"""While a build runs a command, the command's parts lie in the build's store, where they outlive the run.

A build calls a command as the command line does. This is all that it adds, so any job can be a step.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from tersely.transforms.work_folder import WorkFolder


@dataclass(frozen=True)
class SharedParts:
    work: WorkFolder
    scratch: Path  # local, and the same for this step in every build
    used: set[str] = field(default_factory=set)  # the job adds the names of its parts
    rehearsal: bool = False  # whether to stop the job once it has checked its options and fields


class Rehearsed(Exception):
    """The job found nothing wrong, and was about to start work."""


_current: ContextVar[SharedParts | None] = ContextVar("shared_parts", default=None)


def current() -> SharedParts | None:
    return _current.get()


@contextmanager
def sharing(parts: SharedParts) -> Iterator[None]:
    token = _current.set(parts)
    try:
        yield
    finally:
        _current.reset(token)
