"""Calls to an object store: which failures to wait out, and one plain error for the rest."""

import errno
import io
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any, BinaryIO, TypeVar

from apache_beam.io.filesystem import BeamIOError
from apache_beam.utils import retry

from tersely.errors import TerselyError, UsageError
from tersely.transforms.credentials import redact

T = TypeVar("T")

_BUFFER_BYTES = 1 << 20


class StorageError(TerselyError):
    """An object store is down, or refuses. Not an `OSError`, which a reader would take for a damaged file."""


def call(action: str, path: str, function: Callable[[], T]) -> T:
    """For reading and listing, which Beam itself retries."""
    prepare(path.partition("://")[0])
    try:
        return function()
    except Exception as error:
        cause = _cause(error)
        if isinstance(cause, TerselyError):
            raise cause from None
        if _status(cause) == 404:
            raise FileNotFoundError(errno.ENOENT, "No such file or bucket", path) from None
        reason = " ".join(str(getattr(cause, "message", None) or cause).split()).rstrip(".")
        advice = (
            "Once the store is back, the same command continues from the finished parts."
            if _may_pass(cause)
            else "Check the credentials and their rights."
        )
        # Not chained: a traceback would show the client's message as it was.
        raise StorageError(redact(f"Can't {action} {path}: {reason}. {advice}")) from None


def call_patiently(action: str, path: str, function: Callable[[], T]) -> T:
    """For changes, which Beam tries only once. They get the 5 to 10 minutes that it gives to reads."""
    return call(action, path, retry.with_exponential_backoff(retry_filter=_may_pass)(function))


@cache
def prepare(scheme: str) -> None:
    # Beam has an S3 file system whether or not it can work.
    if scheme == "s3":
        if find_spec("boto3") is None:
            raise UsageError("s3:// needs Tersely's aws extra. In its folder: pip install '.[aws]'")
        from tersely.transforms import s3

        s3.install()


def _cause(error: BaseException) -> BaseException:
    while isinstance(error, BeamIOError) and error.exception_details:
        detail = next(iter(error.exception_details.values()))
        if not isinstance(detail, BaseException):
            break
        error = detail
    return error


def _status(error: BaseException) -> int | None:
    if isinstance(error, FileNotFoundError):
        return 404
    code = getattr(error, "code", None) or getattr(getattr(error, "response", None), "status_code", None)
    # One object of a batch fails with a name, not a number.
    return code if isinstance(code, int | None) else 503 if code in ("InternalError", "SlowDown") else 400


def _may_pass(error: BaseException) -> bool:
    cause = _cause(error)
    if isinstance(cause, TerselyError | ValueError | TypeError):
        return False
    status = _status(cause)
    return status is None or status >= 500 or status in (408, 429)


class RemoteFile(io.RawIOBase):
    """A file that Beam has opened, whose failures in the middle are `StorageError` too."""

    def __init__(self, path: str, file: Any) -> None:
        self._path, self._file = path, file

    @classmethod
    def buffered(cls, path: str, file: BinaryIO) -> BinaryIO:
        return io.BufferedReader(cls(path, file), _BUFFER_BYTES)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return call("read", self._path, lambda: self._file.readinto(buffer))

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(_BUFFER_BYTES), b""))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def close(self) -> None:
        self._file.close()
        super().close()
