"""Describe a finished result."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from typing import Any

import tersely
from tersely.schemas.manifest import InputFile, Manifest
from tersely.transforms import staging

_PACKAGES = ("apache-beam", "numba", "onnxruntime", "pyarrow", "spacy")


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
    own = {"tersely": tersely.__version__, "python": platform.python_version()}
    return own | {name: version for name in (*_PACKAGES, *more) if (version := _installed(name))}


@cache
def _installed(package: str) -> str | None:
    """A package may be there under another name, such as onnxruntime-gpu."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
