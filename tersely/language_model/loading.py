"""Open the shipped model, a folder that `tersely lm` wrote, or another toolkit's file."""

import bz2
import gzip
import hashlib
import json
import lzma
import zlib
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tersely.errors import ModelError, UsageError
from tersely.language_model.arpa import read_arpa
from tersely.language_model.backoff import BackoffModel
from tersely.language_model.kenlm_model import KenLanguageModel
from tersely.language_model.model import LanguageModel
from tersely.language_model.ngrams import NGrams
from tersely.methods.model_folder import SHIPPED, open_model
from tersely.schemas.language_model import FREQUENCIES
from tersely.schemas.manifest import MANIFEST_NAME
from tersely.schemas.tables import FORMAT_VERSION

ARPA_NAME = "model.arpa"
SHIPPED_FOLDER = SHIPPED / "language-model"
SHIPPED_ARPA, SHIPPED_FREQUENCIES = "model.arpa.gz", "frequencies.parquet"
# Our reader scores faster, but needs several times the file's size in memory.
KENLM_FROM_BYTES = 256 * 2**20

_KENLM_MAGIC = b"mmap lm "
_DECOMPRESSORS = {b"\x1f\x8b": gzip.decompress, b"BZ": bz2.decompress, b"\xfd7": lzma.decompress}


def load_language_model(path: str | None = None) -> LanguageModel:
    """None is the shipped model. A file, in ARPA or KenLM format, gets the shipped frequencies."""
    if path is None:
        return _load_shipped()
    place = Path(path).resolve()
    if not place.exists():
        raise UsageError(f"language_model is {path!r}, which doesn't exist. Check the path.")
    stamped = place / MANIFEST_NAME if place.is_dir() else place
    if place.is_dir() and not (stamped.is_file() and (place / ARPA_NAME).is_file()):
        raise UsageError(
            f"{path} is not a language model: it needs {ARPA_NAME} and {MANIFEST_NAME}. Give a folder that "
            "`tersely lm` has finished, or an ARPA or KenLM file."
        )
    try:
        return _load(place, stamped.stat().st_mtime_ns, stamped.stat().st_size)
    except OSError as error:
        raise ModelError(f"Can't read the language model {path}: {error}") from error


@lru_cache(maxsize=1)
def _load_shipped() -> LanguageModel:
    folder = open_model(SHIPPED_FOLDER)
    ngrams = _parse(folder.read(SHIPPED_ARPA), SHIPPED_FOLDER / SHIPPED_ARPA)
    return BackoffModel(ngrams, shipped_frequencies(), folder.fingerprint)


def shipped_frequencies() -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(open_model(SHIPPED_FOLDER).read(SHIPPED_FREQUENCIES))).read()


@lru_cache(maxsize=2)
def _load(place: Path, *stamp: int) -> LanguageModel:
    """`stamp` only keys the cache, so that a rebuilt model is read again."""
    if place.is_dir():
        _check_version(place / MANIFEST_NAME)
    file = place / ARPA_NAME if place.is_dir() else place
    frequencies = _read_frequencies(place / "frequencies") if place.is_dir() else shipped_frequencies()
    with file.open("rb") as stream:
        is_binary = stream.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256")
    digest.update(frequencies["count"].to_numpy().tobytes())
    if is_binary or (file.stat().st_size >= KENLM_FROM_BYTES and find_spec("kenlm")):
        return KenLanguageModel(file, frequencies, digest.hexdigest())
    return BackoffModel(_parse(file.read_bytes(), file), frequencies, digest.hexdigest())


def _parse(content: bytes, file: Path) -> NGrams:
    try:
        decompress = _DECOMPRESSORS.get(content[:2])
        return read_arpa(decompress(content) if decompress else content)
    except (ValueError, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise _damaged(file, error) from error


def _check_version(manifest: Path) -> None:
    try:
        version = int(json.loads(manifest.read_bytes())["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(manifest, error) from error
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{manifest} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Tersely."
        )


def _read_frequencies(folder: Path) -> pa.Table:
    files = sorted(folder.glob("*.parquet"))
    if not files:
        raise ModelError(f"{folder} is missing or empty. Copy the whole model folder, or build it again.")
    tables = []
    for file in files:
        try:
            table = pq.ParquetFile(file).read().select(FREQUENCIES.names).cast(FREQUENCIES)
            if pc.any(pc.less(table["count"].fill_null(0), 1)).as_py():
                raise ValueError("a count is missing, or below 1")
        except (ValueError, OSError, KeyError, pa.ArrowException) as error:
            raise _damaged(file, error) from error
        tables.append(table)
    return pa.concat_tables(tables)


def _damaged(file: Path, error: Exception) -> ModelError:
    return ModelError(f"{file} is damaged: {str(error).rstrip('.')}. Copy it again, or build it again.")
