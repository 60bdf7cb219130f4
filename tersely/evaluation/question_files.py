"""Paragraphs with questions, whose answers are spans of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from tersely.compressor import check_text
from tersely.errors import InputError, UsageError
from tersely.pairs.files import as_unreadable
from tersely.pairs.pair import as_list, as_text, as_whole_number, field_value
from tersely.records import Record, Unreadable, find_field
from tersely.records.files import read_content, require_format
from tersely.result import Span

_FIELDS = ("text", "questions")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    answer: Span


@dataclass(frozen=True, slots=True)
class Paragraph:
    id: str | None
    text: str
    questions: tuple[Question, ...]


def read_paragraphs(stream: BinaryIO, name: str) -> Iterator[Paragraph | Unreadable]:
    names: dict[str, None] = {}
    for record in read_content(stream, require_format(name), _FIELDS):
        if isinstance(record, Unreadable):
            yield record
            continue
        names |= dict.fromkeys(record.fields)
        try:
            paragraph = _parse(record)
        except (InputError, UsageError) as error:
            yield as_unreadable(record, error)
        else:
            yield paragraph
    if names and not all(find_field(wanted, names) for wanted in _FIELDS):
        found = ", ".join(map(repr, list(names)[:40]))
        raise UsageError(f"{name} has the fields {found}. A file of questions needs text and questions.")


def _parse(record: Record) -> Paragraph:
    text, id = field_value(record.fields, "text"), field_value(record.fields, "id")
    as_text("text", text)  # It stays unstripped, for the sake of the offsets.
    check_text(text)
    questions = as_list("questions", field_value(record.fields, "questions"))
    if not questions:
        raise InputError("Its list of questions is empty.")
    parsed = []
    for number, fields in enumerate(questions, 1):
        try:
            parsed.append(_question(text, fields))
        except InputError as error:
            raise InputError(f"Question {number}: {error}") from None
    return Paragraph(None if id is None else str(id), text, tuple(parsed))


def _question(text: str, fields: Any) -> Question:
    if not isinstance(fields, dict):
        raise InputError("It is not an object with a question and an answer.")
    question, answer = (as_text(name, field_value(fields, name)) for name in ("question", "answer"))
    if not re.search(r"\w", answer):
        raise InputError(f"Its answer, {answer!r}, has no word in it.")
    start = as_whole_number("answer_start", field_value(fields, "answer_start"))
    if start is None:
        if (count := text.count(answer)) != 1:
            raise InputError(f"Its answer, {answer!r}, is in the text {count} times. Give its answer_start.")
        start = text.index(answer)
    elif start < 0 or not text[start:].lstrip().startswith(answer):
        found = text[max(0, start) :][: len(answer)]
        raise InputError(f"Its answer is {answer!r}, but at character {start} the text has {found!r}.")
    start = text.index(answer, start)
    return Question(question, (start, start + len(answer)))
