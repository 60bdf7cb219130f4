"""Input files seen as one table: the fields that a job needs, an id, and the columns carried through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from tersely.errors import UsageError
from tersely.pipelines.column_types import common_type, may_hold_text
from tersely.pipelines.nested_fields import leaf_names
from tersely.pipelines.progress import Progress
from tersely.pipelines.source import Source, survey
from tersely.records import find_field
from tersely.records.files import Format
from tersely.records.record import first_spellings, repeated_names


@dataclass(frozen=True)
class Field:
    """A field that a job needs. `convert` raises `InputError` to reject the row."""

    name: str  # the job's name for it; the option is `<name>_field`
    input_name: str
    type: pa.DataType
    convert: Callable[[Any], Any]
    required: bool = True  # if not, `convert` gets None from a row that lacks it
    divisible: bool = False  # whether a long text file may come as several rows


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    id_field: str | None = None  # None: `id`, where there is one
    columns: Sequence[str] | None = None  # None: all of them
    tsv_quoting: str = "auto"
    encoding: str = "utf-8"


@dataclass(frozen=True, slots=True)
class Member:
    """A file, with its own spelling of each field."""

    source: Source
    fields: dict[str, str]
    id_field: str | None
    others: list[str]


@dataclass(frozen=True)
class Collection:
    """A type of None marks a column that is stored as text, because its values differ in type."""

    members: list[Member]
    fields: Sequence[Field]
    id_type: pa.DataType | None
    other_types: dict[str, pa.DataType | None]
    spellings: dict[str, str]  # for each file's name of another column, its name in `other_types`

    @property
    def stored_id_type(self) -> pa.DataType:
        return _stored(self.id_type)

    @property
    def others(self) -> list[pa.Field]:
        return [pa.field(name, _stored(type)) for name, type in self.other_types.items()]


def open_collection(
    paths: Sequence[str], fields: Sequence[Field], options: ReadOptions, progress: Progress
) -> Collection:
    """Check every file's field names, so that a wrong one fails before any work is done."""
    expect = [field.input_name for field in fields]
    named = [*filter(None, [options.id_field]), *(options.columns or ())]
    members = []
    for done, path in enumerate(paths):
        progress.update("Checking files", done, len(paths))
        source = survey(path, expect, options.tsv_quoting, options.encoding, named)
        if not source.size:
            progress.note(f"{source.name} is empty.")
        if source.header and source.header.line > 1:
            progress.note(f"{source.name}: took line {source.header.line} as the header.")
        members.append(_member(source, fields, options))
    progress.update("Checking files", len(paths), len(paths))
    _check_named_columns(members, options)
    for field in fields:
        _check_holds_text(members, field)

    id_types: list[pa.DataType | None] = []
    types: dict[str, list[pa.DataType | None]] = {}
    distinct = {name for member in members for name in repeated_names(member.others)}
    spellings = first_spellings((name for member in members for name in member.others), distinct)
    for member in members:
        if member.id_field is not None:
            id_types.append(member.source.columns[member.id_field])
        elif member.source.columns or member.source.format is Format.TEXT:
            id_types.append(pa.string())
        for name in member.others:
            types.setdefault(spellings[name], []).append(member.source.columns[name])
    id_type = common_type(id_types or [pa.string()])
    other_types = {name: common_type(found) for name, found in types.items()}
    for name, type in [(options.id_field or "id", id_type), *other_types.items()]:
        if type is None:
            progress.note(f"No one Parquet type holds every value of {name!r}, so they are stored as text.")
    return Collection(members, fields, id_type, other_types, spellings)


def _member(source: Source, fields: Sequence[Field], options: ReadOptions) -> Member:
    if source.format is Format.TEXT and len(fields) > 1:
        raise UsageError(f"{source.name} is plain text, but this command needs a table. Leave it out.")
    if not source.columns:  # plain text, or no readable row
        return Member(source, {field.name: field.input_name for field in fields}, None, [])
    names = {field.name: _require(source, field.input_name, f"{field.name}_field") for field in fields}
    if options.id_field is None:
        id_field = find_field("id", source.columns)
    else:
        id_field = _require(source, options.id_field, "id_field")
    others = [name for name in source.columns if name != id_field and name not in names.values()]
    if options.columns is not None:
        named = dict.fromkeys(find_field(name, source.columns) for name in options.columns)
        others = [name for name in named if name is not None and name in others]
    return Member(source, names, id_field, others)


def _require(source: Source, wanted: str, option: str) -> str:
    found = find_field(wanted, source.columns)
    if found is None:
        raise UsageError(
            f"{source.name} has no field {wanted!r}. Its fields are {_listed(_field_names(source))}. "
            f"Name one with {option}."
        )
    return found


def _check_named_columns(members: list[Member], options: ReadOptions) -> None:
    if options.id_field is not None and all(member.source.format is Format.TEXT for member in members):
        raise UsageError(f"Text files have no field {options.id_field!r}. Leave id_field out.")
    for wanted in options.columns or ():
        if not any(find_field(wanted, member.source.columns) for member in members):
            names = list(dict.fromkeys(name for member in members for name in _field_names(member.source)))
            raise UsageError(f"No input has a column {wanted!r}. Choose among {_listed(names) or 'none'}.")


def _check_holds_text(members: list[Member], field: Field) -> None:
    """A field that holds text in no file is the wrong field. Where it does in some, rows are rejected."""
    types = [member.source.columns.get(member.fields[field.name]) for member in members]
    if field.type == pa.string() and all(type is not None and not may_hold_text(type) for type in types):
        raise UsageError(
            f"The field {field.input_name!r} holds {types[0]}, not text. "
            f"Name another with {field.name}_field. There are {_listed(_field_names(members[0].source))}."
        )


def _field_names(source: Source) -> list[str]:
    leaves = (leaf for name, type in source.columns.items() for leaf in leaf_names(name, type))
    return list(dict.fromkeys(leaves))


def _listed(names: list[str], most: int = 40) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:80]) for name in names[:most]) + more


def _stored(type: pa.DataType | None) -> pa.DataType:
    return pa.string() if type is None else type
