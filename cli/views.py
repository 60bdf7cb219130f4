"""`--diff` and `--explain`: a result as people read it, on standard output."""

import re
import sys
from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any

from rich.color import ColorSystem
from rich.console import Console
from rich.style import Style

from tersely.budget import Budget
from tersely.cli.terminal import say
from tersely.errors import InputError
from tersely.viewing.edits import printable, stretches

if TYPE_CHECKING:
    from tersely import Compressor, Result
    from tersely.schemas.manifest import Manifest

# Red as well as struck out, since some terminals can't strike.
_DELETED, _DROPPED = Style(color="red", strike=True), Style(color="red")
_HEADING = Style(bold=True)
_MARKER = re.compile(r"(?<=\[)(?=-)|(?<=-)(?=\])")
_WIDEST = 140
_SHOWN_AFTER_A_RUN = 10


class View:
    """Only styles go through Rich, so that it reads no text as its markup."""

    def __init__(self, compressor: "Compressor", budget: Budget, diff: bool, explain: bool) -> None:
        self._compressor, self._budget = compressor, asdict(budget)
        self._wants_diff, self._wants_reasons = diff, explain
        console = Console()
        self._colours = bool(console.color_system) and not (console.no_color or console.legacy_windows)
        self._width = min(console.width, _WIDEST) if sys.stdout.isatty() else _WIDEST

    def show(self, text: str) -> "Result":
        if not self._wants_reasons:
            result = self._compressor.compress(text, **self._budget)
            self._diff(text, result.spans)
            return result
        explanation = self._compressor.explain(text, **self._budget)
        result = explanation.result
        if self._wants_diff:
            self._diff(text, result.spans)
        else:
            self._print(printable(result.compressed).rstrip("\n"))
        self._print("")
        for line, dropped in explanation.lines(self._width):
            self._print(self._styled(line, _DROPPED) if dropped else line)
        return result

    def show_each(self, documents: Iterable[tuple[Any, str]]) -> None:
        shown = 0
        for shown, (id, text) in enumerate(documents, 1):
            self._heading(id, is_first=shown == 1)
            try:
                if not self.show(text).budget_met:
                    say("Nothing that is allowed fits the budget. This is the shortest that is.")
            except InputError as error:
                say(f"Skipped: {error}")
        if not shown:
            raise InputError("The input has no row to show. Check that these are the right files.")

    def show_written(self, output: str, manifest: "Manifest") -> None:
        """The first few documents of a result. To explain one, it is compressed again."""
        from tersely.pipelines.stored_result import StoredResult

        rows = StoredResult(output, manifest.files).rows("documents", ["id", "text", "spans"])
        for index, row in enumerate(islice(rows, _SHOWN_AFTER_A_RUN)):
            self._heading(row["id"], is_first=not index)
            if self._wants_reasons:
                self.show(row["text"])
            else:
                self._diff(row["text"], row["spans"])
        if manifest.counts["rows_written"] > _SHOWN_AFTER_A_RUN:
            say(f"Those are {_SHOWN_AFTER_A_RUN} of the documents. To print them all, leave out -o.")

    def _heading(self, id: Any, is_first: bool) -> None:
        heading = self._styled(printable(f"== {' '.join(str(id).split())}"), _HEADING)
        self._print(heading if is_first else f"\n{heading}")

    def _diff(self, source: str, spans: list[tuple[int, int]]) -> None:
        """Without colours, a deletion stands in [-brackets-], and the text's own get a backslash."""
        shown = []
        for text, deleted in stretches(source, spans):
            text = printable(text)
            if self._colours:
                shown.append(self._styled(text, _DELETED) if deleted else text)
            else:
                text = _MARKER.sub(r"\\", text)
                shown.append(f"[-{text}-]" if deleted else text)
        self._print("".join(shown).removesuffix("\n"))

    def _styled(self, text: str, style: Style) -> str:
        if not self._colours:
            return text
        # A pager forgets the style at the end of each line.
        return "\n".join(style.render(line, color_system=ColorSystem.STANDARD) for line in text.split("\n"))

    def _print(self, text: str) -> None:
        sys.stdout.buffer.write(f"{text}\n".encode())
        sys.stdout.buffer.flush()
