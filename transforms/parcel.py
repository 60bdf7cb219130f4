"""A job's function, packed on the driver for a worker that may be on another machine.

The paths of staged models in it are the driver's. The worker fetches its own copies, and the process that
unpickles the function gets their paths. That process needs neither Beam nor the store.
"""

import io
import pickle
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

import cloudpickle

import tersely
from tersely.errors import UsageError

if TYPE_CHECKING:
    from tersely.transforms.staging import Source


class Parcel:
    def __init__(self, function: object) -> None:
        packer = _Packer(content := io.BytesIO())
        packer.dump(function)
        self._content, self._sources = content.getvalue(), packer.sources
        self._version = tersely.__version__

    @cached_property
    def pickled(self) -> bytes:
        """The function for `pickle.loads`, on this machine."""
        from tersely.transforms.staging import fetch

        if self._version != tersely.__version__:
            raise UsageError(
                f"The driver has Tersely {self._version}, and a worker has {tersely.__version__}. "
                "Run both from the same image."
            )
        return pickle.dumps(_Unpacked(self._content, [fetch(source) for source in self._sources]))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "pickled"}


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        from tersely.transforms.staging import find_source

        super().__init__(file)
        self._find_source = find_source
        self.sources: list[Source] = []

    def persistent_id(self, value: object) -> tuple[int, str, bool] | None:
        if (found := self._find_source(value)) is None:
            return None
        source, rest = found
        if source not in self.sources:
            self.sources.append(source)
        return self.sources.index(source), rest, isinstance(value, PurePath)


class _Unpacked:
    def __init__(self, content: bytes, copies: list[str]) -> None:
        self._arguments = content, copies

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, self._arguments


def _unpack(content: bytes, copies: list[str]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, place: Any) -> str | Path:
            number, rest, is_path = place
            return Path(copies[number] + rest) if is_path else copies[number] + rest

    return Unpacker(io.BytesIO(content)).load()
