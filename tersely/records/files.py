"""Tell a file's format from its name, and read it."""

import gzip
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from enum import Enum
from os import PathLike
from pathlib import Path, PurePath
from typing import BinaryIO, cast

from tersely.errors import InputError, UsageError
from tersely.records.decoding import UTF8, in_encoding
from tersely.records.delimited import read_delimited, read_header
from tersely.records.json_lines import read_json_lines
from tersely.records.record import Record, Unreadable
from tersely.records.text import read_text


class Format(Enum):
    PARQUET = (".parquet", ".pq")
    JSON_LINES = (".jsonl", ".ndjson", ".json")
    CSV = (".csv",)
    TSV = (".tsv", ".tab")
    TEXT = (".txt", ".text", ".md", ".markdown")

    @property
    def delimiter(self) -> str:
        return "\t" if self is Format.TSV else ","


SUFFIXES = {suffix: format for format in Format for suffix in format.value}


def is_gzipped(name: str) -> bool:
    return name.lower().endswith(".gz")


def is_markdown(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith((".md", ".markdown"))


def find_format(name: str) -> Format | None:
    return SUFFIXES.get(PurePath(name.lower().removesuffix(".gz")).suffix)


def require_format(name: str) -> Format:
    format = find_format(name)
    if format is None and name.lower().endswith((".srt", ".vtt")):
        raise UsageError(f"{name} holds subtitles, whose timings must stay. Use `tersely subtitles`.")
    if format is None and name.lower().endswith((".xlsx", ".xls", ".ods")):
        raise UsageError(f"{name} is a workbook. Save the sheet as CSV (UTF-8), and name that file.")
    if format is None:
        raise UsageError(
            f"Can't tell the format of {name} from its name. "
            f"It must end in one of {', '.join(SUFFIXES)}, with or without .gz."
        )
    return format


@contextmanager
def unpacked(stream: BinaryIO, name: str, encoding: str = UTF8) -> Iterator[BinaryIO]:
    """The content of the file called `name`. Errors in reading it come out with that name."""

    def labelled(content: BinaryIO) -> BinaryIO:
        return content if find_format(name) is Format.PARQUET else in_encoding(content, encoding, name)

    try:
        if is_gzipped(name):
            if not stream.read(1):  # Python's gzip takes a file of no bytes for a whole one.
                raise EOFError("it has no bytes")
            stream.seek(0)
            with gzip.GzipFile(fileobj=stream, mode="rb") as content:
                yield labelled(cast(BinaryIO, content))
        else:
            yield labelled(stream)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{name}: It is truncated, damaged or not gzip ({error}). Replace it or leave it out."
        ) from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def read_records(
    path: str | PathLike[str],
    *,
    expect: Collection[str] = (),
    tsv_quoting: str = "auto",
    encoding: str = UTF8,
) -> Iterator[Record | Unreadable]:
    """The rows of a local file, in order.

    `expect` names fields of which a header would hold at least one, to tell it from a title above it.
    A file that is truncated or ambiguous raises `InputError`.
    """
    name = str(path)
    with open_local(name, encoding) as stream:
        yield from read_content(stream, require_format(name), expect, tsv_quoting)


@contextmanager
def open_local(name: str, encoding: str = UTF8) -> Iterator[BinaryIO]:
    require_format(name)
    if not Path(name).is_file():
        raise UsageError(f"There is no file {name}. Check the path.")
    with Path(name).open("rb") as file, unpacked(file, name, encoding) as stream:
        yield stream


def read_content(
    stream: BinaryIO, format: Format, expect: Collection[str] = (), tsv_quoting: str = "auto"
) -> Iterator[Record | Unreadable]:
    if format is Format.PARQUET:
        from tersely.records.parquet import read_parquet  # Arrow is slow to import

        yield from read_parquet(stream)
    elif format is Format.JSON_LINES:
        yield from read_json_lines(stream)
    elif format is Format.TEXT:
        yield from read_text(stream)
    elif header := read_header(stream, format.delimiter, expect, tsv_quoting):
        yield from read_delimited(stream, header)
