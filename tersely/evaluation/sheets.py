"""Sheets for people to fill in. Nothing in their folder tells which system wrote what."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from tersely.evaluation.formats import to_csv
from tersely.evaluation.report import Report

SHEETS_FOLDER = "sheets"
INSTRUCTIONS_NAME = "instructions.txt"

# With no digits and no vowels, a spreadsheet can't take a code for a number, a date or TRUE.
_LETTERS = "bcdfghjkmnpqrstv"
_CODE_LENGTH = 12


def item_code(export: str, *place: int) -> str:
    """`export` differs between exports, so that a sheet never matches the wrong key."""
    digits = hashlib.sha256(json.dumps([export, place]).encode()).hexdigest()[:_CODE_LENGTH]
    return "".join(_LETTERS[int(digit, 16)] for digit in digits)


def add_sheet(report: Report, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    report.files[f"{SHEETS_FOLDER}/{name}.csv"] = to_csv([header, *rows]).encode("utf-8-sig")


def add_instructions(report: Report, text: str) -> None:
    report.files[f"{SHEETS_FOLDER}/{INSTRUCTIONS_NAME}"] = text.encode()
