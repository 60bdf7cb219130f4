"""Describe a finished result."""

import hashlib
import platform
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tersely
from tersely.methods.model_folder import DESCRIPTION
from tersely.schemas.manifest import InputFile, Manifest
from tersely.transforms import staging

# Those that can change a result.
_PACKAGES = (
    *("apache-beam", "highspy", "kenlm", "markdown-it-py", "mdit-py-plugins", "nltk", "numba", "numpy"),
    *("onnxruntime", "pulp", "py3langid", "pyarrow", "rapidfuzz", "regex", "rouge-score", "scikit-learn"),
    *("scipy", "spacy", "tokenizers"),
)


def make_manifest(
    command: str,
    *,
    settings: Mapping[str, Any],
    counts: Mapping[str, int],
    inputs: Sequence[InputFile],
    files: Iterable[str],
    models: Mapping[str, str] | None = None,
) -> Manifest:
    return Manifest(
        command=command,
        created=datetime.now(UTC).replace(microsecond=0),
        settings=staging.as_given(dict(settings)),
        versions=find_versions(),
        models=dict(models or {}),
        counts=dict(counts),
        inputs=list(inputs),
        files=sorted(files),
    )


def find_versions(*more: str) -> dict[str, str]:
    own = {"tersely": tersely.__version__, "tersely-code": _hash_code(), "python": platform.python_version()}
    return own | {name: version for name in (*_PACKAGES, *more) if (version := _installed(name))}


@cache
def _hash_code() -> str:
    """The code and the shipped models. Between releases, they change under one version number."""
    files = {file for folder in _code_folders() for file in folder.rglob("[!.]*.py")}
    files.update(file for folder in _code_folders() for file in folder.glob(f"models/*/{DESCRIPTION}"))
    hashes = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def _code_folders() -> list[Path]:
    """In a checkout, the layers lie beside the library and not in it."""
    specs = (find_spec(f"tersely{layer}") for layer in ("", ".cli", ".pipelines", ".schemas", ".transforms"))
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin]


@cache
def _installed(package: str) -> str | None:
    """A package may be there under another name, such as onnxruntime-gpu."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
