"""What `train` keeps until its model is published, so that a rerun neither parses nor fits again."""

import hashlib
import io
import json
import pickle
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tersely.methods.training import Trained
from tersely.syntax.parser import Parser
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind, Unit
from tersely.transforms import storage

_RECORD = "record.json"


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=repr).encode()).hexdigest()[:32]


class RememberingParser(Parser):
    """Trainers parse a few hundred pairs at a call. Each call is a part, and is kept once it is finished."""

    def __init__(self, parser: Parser, folder: Path, key: str) -> None:
        self._parser, self._folder, self._key = parser, folder, key

    def parse(self, texts: Sequence[str], **options: Any) -> list[list[Sentence]]:
        path = self._folder / f"parses-{digest(self._key, list(texts), options)}"
        with suppress(FileNotFoundError, zlib.error, pickle.UnpicklingError):
            return _SentenceReader(io.BytesIO(zlib.decompress(path.read_bytes()))).load()
        parsed = self._parser.parse(texts, **options)
        storage.write(str(path), zlib.compress(pickle.dumps(parsed), 1))
        return parsed


class _SentenceReader(pickle.Unpickler):
    """It builds sentences and nothing else, so a file in the work folder can't run code."""

    def find_class(self, module: str, name: str) -> type:
        for known in (Sentence, Unit, Kind):
            if (module, name) == (known.__module__, known.__name__):
                return known
        raise pickle.UnpicklingError(name)


def train_once(train: Callable[[], Trained], folder: Path) -> Trained:
    path = folder / "trained.zip"
    with suppress(FileNotFoundError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
        record = json.loads(files.pop(_RECORD))
        return Trained(files, record)
    trained = train()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in (trained.files | {_RECORD: json.dumps(trained.record).encode()}).items():
            archive.writestr(name, file)
    storage.write(str(path), content.getvalue())
    return trained
