"""A model folder: `model.json`, which names the method and every other file with its hash."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tersely.errors import ModelError, UsageError

FORMAT_VERSION = 1
DESCRIPTION = "model.json"
SHIPPED = Path(__file__).parent.parent / "models"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    method: str
    files: dict[str, str] = field(hash=False)
    training: dict[str, Any] = field(hash=False)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.files, sort_keys=True).encode()).hexdigest()

    def read(self, name: str) -> bytes:
        file = self.path / name
        if not file.is_file():
            raise ModelError(f"{file} is missing. Copy the whole model folder, or train the model again.")
        content = file.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.files.get(name):
            raise ModelError(f"{file} is damaged or was changed. Copy it again, or train the model again.")
        return content


def open_model(path: Path) -> ModelFolder:
    file = path / DESCRIPTION
    if not file.is_file():
        raise UsageError(f"{path} has no {DESCRIPTION}. Give a folder that `tersely train` wrote.")
    try:
        fields = json.loads(file.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{file} has format version {fields['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade Tersely."
            )
        return ModelFolder(path, fields["method"], dict(fields["files"]), dict(fields["training"]))
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{file} is damaged: {error!r}. Copy it again, or train the model again.") from error


def describe_model(path: Path, method: str, names: list[str], training: dict[str, Any]) -> None:
    """Written last: a folder without it is not a model."""
    files = {name: hashlib.sha256((path / name).read_bytes()).hexdigest() for name in names}
    fields = {"format_version": FORMAT_VERSION, "method": method, "files": files, "training": training}
    (path / DESCRIPTION).write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")
