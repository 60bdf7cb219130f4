"""Builds of one output take turns.

A local disk has a lock, which ends with its process. An object store has none, but lists an object as soon
as it is written. There a build writes a claim and then lists the claims. Of two that do so at once, at least
one sees the other and steps back. The holder rewrites its claim now and then, and one that stays the same for
long is a dead build's. Only the watcher's own clock is used.
"""

import random
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from tersely.errors import TerselyError, UsageError
from tersely.transforms import storage

BEAT_SECONDS = 10.0
DEAD_SECONDS = 120.0
POLL_SECONDS = 2.0


class Busy(TerselyError):
    """Another build had the output for as long as this one would wait."""


class _Lock:
    def __init__(self, folder: str) -> None:
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Can't write to {folder}: {error.strerror}. Choose another output.") from error
        self._lock = FileLock(Path(folder, "lock"), timeout=0)

    def take(self) -> bool:
        with suppress(Timeout):
            self._lock.acquire()
        return self._lock.is_locked

    def is_held(self) -> bool:
        return True

    def release(self) -> None:
        self._lock.release()


class _Claim:
    def __init__(self, folder: str) -> None:
        self._folder = storage.join(folder, "claims")
        self._path = storage.join(self._folder, uuid.uuid4().hex)
        self._seen: dict[str, tuple[bytes, float]] = {}
        self._released = threading.Event()
        self._beats = threading.Thread(target=self._beat, daemon=True)

    def take(self) -> bool:
        if any([self._is_alive(claim) for claim in storage.list_files(self._folder)]):  # noqa: C419 (watch all)
            return False
        storage.write(self._path, b"0")
        if not self.is_held():
            storage.delete(self._path)
            return False
        self._beats.start()
        return True

    def is_held(self) -> bool:
        return list(storage.list_files(self._folder)) == [self._path]

    def release(self) -> None:
        self._released.set()
        if self._beats.is_alive():
            self._beats.join()
        with suppress(TerselyError, OSError):  # It will be taken for dead.
            if storage.is_file(self._path):
                storage.delete(self._path)

    def _is_alive(self, claim: str) -> bool:
        with suppress(FileNotFoundError):
            content = storage.read(claim)
            if claim not in self._seen or self._seen[claim][0] != content:
                self._seen[claim] = content, time.monotonic()
            if time.monotonic() - self._seen[claim][1] < DEAD_SECONDS:
                return True
            storage.delete(claim)
        return False

    def _beat(self) -> None:
        for beat in count(1):
            if self._released.wait(BEAT_SECONDS):
                return
            with suppress(TerselyError, OSError):  # The store may be back for the next.
                if not storage.is_file(self._path):
                    return
                storage.write(self._path, b"%d" % beat)


@contextmanager
def turn(folder: str, seconds: float, note: Callable[[str], None]) -> Iterator[Callable[[], None]]:
    """Gives a check, to call before each change that would harm another build."""
    holder = _Lock(folder) if storage.is_local(folder) else _Claim(folder)

    def check() -> None:
        if not holder.is_held():
            raise TerselyError("This build stalled, and another took its turn. Run it again if need be.")

    deadline = time.monotonic() + seconds
    try:
        for attempt in count():
            if holder.take():
                break
            if time.monotonic() >= deadline:
                raise Busy("Another build is using this output. Try later, or allow more time with --wait.")
            if not attempt:
                note("Another build is using this output. Waiting for it to end.")
            time.sleep(random.uniform(0, POLL_SECONDS))
        yield check
    finally:
        holder.release()
