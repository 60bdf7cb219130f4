"""Tables as CSV, Markdown, LaTeX and plain text. Whatever a cell holds, it stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# An underscore between two letters is no emphasis, and metric names read better without backslashes.
_MARKDOWN = re.compile(r"[\\`*\[\]<>&~$]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # Babel makes this mark a command, and LaTeX's default text font lacks it.
        '"': r"\texttt{\char34}",
        # At the start of a row, these would be read as an argument of the \\ before it.
        "[": "{[}",
        "*": "{*}",
    }
)
_LIGATURE = re.compile(r"([-',])(?=\1)")
_LAST_LATIN = "\u017f"


@dataclass(frozen=True)
class Display:
    """A table laid out for people. The first `labels` columns are names, and the rest figures."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or value != value:
        return "n/a"
    return re.sub(r"^(-?)0\.", r"\1.", f"{value:z.{digits}f}")


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    return figure(value) if figure(low) == "n/a" else f"{figure(value)} ({figure(low)}, {figure(high)})"


def probability(value: float | None) -> str:
    return "<.001" if value is not None and value < 0.0005 else figure(value)


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """All text is quoted, so that a spreadsheet which splits at semicolons finds no formula either."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
    return text.getvalue()


def to_markdown(displays: Sequence[Display], notes: Sequence[str] = ()) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))

    def cells(row: Sequence[str]) -> list[str]:
        return [escape(cell).replace("|", r"\|") for cell in row]

    blocks = []
    for display in displays:
        header, *rows = _pad([cells(row) for row in (display.header, *display.rows)], display.labels)
        rule = [
            "-" * cell_len(cell) if column < display.labels else "-" * (cell_len(cell) - 1) + ":"
            for column, cell in enumerate(header)
        ]
        blocks += [
            escape(display.caption),
            "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)),
        ]
    return "\n\n".join([*filter(None, blocks), *map(escape, notes)]) + "\n"


def to_latex(displays: Sequence[Display], notes: Sequence[str] = ()) -> str:
    """Bare tabulars, to go in a paper's own table environment. Captions and notes are comments."""

    def row(cells: Sequence[str], labels: int) -> str:
        texts = [_LIGATURE.sub(r"\1\\kern0pt", _one_line(cell).translate(_LATEX)) for cell in cells]
        return " & ".join([*texts[:labels], *(text.replace("-", "$-$") for text in texts[labels:])]) + r" \\"

    def comment(text: str) -> str:
        return f"% {_one_line(text)}"

    tables = []
    for display in displays:
        columns = "l" * display.labels + "r" * (len(display.header) - display.labels)
        lines = [comment(display.caption)] if display.caption else []
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", row(display.header, len(columns))]
        lines += [r"\midrule", *(row(cells, display.labels) for cells in display.rows)]
        tables.append("\n".join([*lines, r"\bottomrule", r"\end{tabular}"]))
    body = "\n\n\\medskip\n".join(tables)
    needs = r"Needs \usepackage{booktabs}"
    if foreign := sorted({letter for letter in body if letter > _LAST_LATIN}):
        needs += f", and perhaps LuaLaTeX or XeLaTeX with a font that has {' '.join(foreign)}"
    return "\n\n".join([comment(needs), body, *map(comment, notes)]) + "\n"


def to_text(displays: Sequence[Display]) -> str:
    blocks = []
    for display in displays:
        header, *rows = _pad([display.header, *display.rows], display.labels)
        rule = ["-" * cell_len(cell) for cell in header]
        blocks += [display.caption, "\n".join("  ".join(row).rstrip() for row in (header, rule, *rows))]
    return "\n\n".join(filter(None, blocks))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _pad(rows: Sequence[Sequence[str]], labels: int) -> list[list[str]]:
    widths = [max(2, *map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column < labels else space + cell

    return [[pad(column, cell) for column, cell in enumerate(row)] for row in rows]
