"""Read the texts that a teacher is to label."""

from collections.abc import Iterator

from tersely.compressor import check_text
from tersely.errors import InputError, UsageError
from tersely.mining.texts import as_texts
from tersely.pairs.files import as_unreadable
from tersely.pipelines.source import open_content
from tersely.records import Record, Unreadable
from tersely.records.files import Format, read_content, require_format
from tersely.records.record import find_field
from tersely.syntax.parser import check_size


def read_texts(path: str, field: str, tsv_quoting: str, encoding: str) -> Iterator[str | Unreadable]:
    """A text file is one text, whatever `field` is. A table with no such field is the wrong file."""
    format = require_format(path)
    field = "text" if format is Format.TEXT else field
    found, others = False, None
    with open_content(path, encoding) as content:
        for record in read_content(content, format, [field], tsv_quoting):
            if isinstance(record, Unreadable):
                yield record
                continue
            name = find_field(field, record.fields)
            found, others = found or name is not None, others or list(record.fields)
            yield _text(record, name or field)
    if others and not found:
        raise UsageError(
            f"{path} has no field {field!r}, only {', '.join(others)}. Name one with --text-field."
        )


def _text(record: Record, name: str) -> str | Unreadable:
    try:
        if text := "\n\n".join(as_texts(name, record.fields.get(name))).strip():
            check_text(text)
            check_size(text)
            return text
        raise InputError(f"It has no {name}.")
    except InputError as error:
        return as_unreadable(record, error)
