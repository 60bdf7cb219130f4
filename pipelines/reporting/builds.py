"""A build: its steps and gates, and where each step's result lies."""

from collections import Counter

from pydantic import ValidationError

from tersely.errors import InputError
from tersely.pipelines.stored_result import read_json
from tersely.schemas.build import LATEST_NAME, SUMMARY_NAME, StepSummary, Summary
from tersely.schemas.manifest import MANIFEST_NAME
from tersely.transforms import storage
from tersely.viewing.panels import Bar, Bars, Section, Table, Tile


def find_build(folder: str) -> tuple[Summary, str] | None:
    """A build and its own folder. The output of `build`, and `latest` in it, stand for the latest."""
    if storage.is_file(path := storage.join(folder, SUMMARY_NAME)):
        return _read(path), folder
    output = folder.rstrip("/").removesuffix("/latest")  # an object store has no such link
    if storage.is_file(path := storage.join(output, LATEST_NAME)):
        summary = _read(path)
        return summary, storage.join(output, summary.build or "")
    return None


def _read(path: str) -> Summary:
    try:
        return Summary.model_validate(read_json(path, "tersely-build", 1))
    except ValidationError:
        raise InputError(f"{path} is damaged. Run the build again.") from None


def locate_step(build: str, step: StepSummary) -> tuple[str, dict[str, str]] | None:
    """The folder with its manifest, and the paths of the table files that lie elsewhere."""
    own = storage.join(build, step.name)
    if storage.is_file(storage.join(own, MANIFEST_NAME)):  # even if the build has been moved
        return own, {}
    if step.folder is None or not storage.is_file(storage.join(step.folder, MANIFEST_NAME)):
        return None
    return step.folder, {
        f"{table}/{storage.base_name(path)}": path
        for table, listed in step.tables.items()
        if storage.is_file(listed)
        for path in storage.read(listed).decode().splitlines()
    }


def describe_build(summary: Summary) -> Section:
    statuses = Counter(step.status for step in summary.steps)
    gates = [(step, gate) for step in summary.steps for gate in step.gates]
    passed = sum(gate.passed for _, gate in gates)
    section = Section("build", f"{summary.recipe} · {summary.started:%Y-%m-%d %H:%M %Z}")
    section.notices += filter(None, [summary.error])
    section.tiles += [
        Tile("Status", summary.status, summary.build or "", warns=summary.status != "done"),
        Tile(
            "Steps", f"{len(summary.steps):,}", ", ".join(f"{n} {status}" for status, n in statuses.items())
        ),
        Tile("Time", _duration(summary.seconds)),
    ]
    steps = [
        [step.name, step.command, step.status, step.reason or ""]
        + [
            f"{step.counts[name]:,}" if name in step.counts else ""
            for name in ("rows_written", "rows_rejected")
        ]
        for step in summary.steps
    ]
    if steps:
        section.plots.append(
            Bars("Time of each step", [Bar(s.name, s.seconds, _duration(s.seconds)) for s in summary.steps])
        )
        section.tables.append(
            Table("Steps", ["Step", "Command", "Status", "Why", "Rows", "Rejected"], steps, 4)
        )
    if gates:
        section.tiles.append(Tile("Gates passed", f"{passed} of {len(gates)}", warns=passed < len(gates)))
        rows = [
            [
                step.name,
                gate.gate,
                "passed" if gate.passed else "FAILED",
                _number(gate.limit),
                _number(gate.value),
            ]
            for step, gate in gates
        ]
        section.tables.append(Table("Gates", ["Step", "Gate", "Verdict", "Limit", "Value"], rows, 3))
    return section


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:,.4f}".rstrip("0").rstrip(".")


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7_200 else f"{seconds / 3_600:.1f} h"
