"""Limits that a step's result must meet before `latest` moves."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tersely.errors import UsageError
from tersely.evaluation.questions import QUESTION_METRICS
from tersely.metrics.registry import RATE, choose_metrics
from tersely.pipelines.building.commands import Argument, Command, unknown
from tersely.schemas.build import GateResult

_SHARES = ("max_rejected", "min_rate", "max_rate")
_KEYS = (*_SHARES, "min_rows", "min_score", "max_score", "system")
_SCORES = "scores.parquet"


@dataclass(frozen=True)
class Gates:
    limits: list[tuple[str, str, float]]  # the gate, its metric if it has one, and the limit
    systems: list[str]  # those whose scores are judged


def read_gates(given: Mapping[str, Any], command: Command, arguments: Sequence[Argument]) -> Gates:
    limits = []
    for key, value in given.items():
        if key not in _KEYS:
            raise unknown("gate", key, _KEYS)
        if command.name == "report":
            raise UsageError(f"report has nothing to judge. Move {key} to the step that it reads.")
        if key.endswith("_rate") and not (command.find("rate") or command.find("max_words")):
            raise UsageError(f"{command.name} has no rate to judge. Move {key} to a step that compresses.")
        if key.endswith("_score"):
            _check_metrics(key, value, command, arguments)
            limits += [(key, metric, _limit(key, limit)) for metric, limit in value.items()]
        elif key != "system":
            limits.append((key, "", _limit(key, value)))
    if given.get("min_rate", 0) > given.get("max_rate", 1):
        raise UsageError("min_rate is above max_rate, so no build could pass. Swap them.")
    return Gates(limits, _judged_systems(given.get("system"), command, arguments))


def _limit(key: str, value: Any) -> float:
    if type(value) not in (int, float) or not math.isfinite(value):
        raise UsageError(f"{key} is {value!r}. It must be a number, without quotation marks.")
    if key in _SHARES and not 0 <= value <= 1:
        raise UsageError(f"{key} is {value}. It must be a share from 0 to 1, such as 0.05 for 5%.")
    return value


def _check_metrics(key: str, value: Any, command: Command, arguments: Sequence[Argument]) -> None:
    if not command.find("system"):
        raise UsageError(f"{command.name} gives no score. Move {key} to a step that evaluates.")
    asked = [name.strip() for one in arguments if one.prefix == "--metric=" for name in one.value.split(",")]
    known = choose_metrics(asked) if command.find("metric") else QUESTION_METRICS
    if not isinstance(value, dict) or not value:
        raise UsageError(f"{key} must name its metric, as in {key} = {{ {known[0]} = 0.7 }}.")
    for metric in value:
        if metric not in known:
            raise unknown("metric in this step called", metric, known)


def _judged_systems(given: Any, command: Command, arguments: Sequence[Argument]) -> list[str]:
    """By default the step's models, so that a baseline beside them fails no gate. With none, all."""
    named: dict[str, list[str]] = {"--model": [], "--method": [], "--system": []}
    for argument in arguments if command.find("system") else ():
        flag, _, name = argument.prefix.partition("=")
        if flag in named:
            named[flag].append(name.rstrip("=").strip() or argument.value)
    known = [name for names in named.values() for name in names]
    if given is None:
        return named["--model"] or known
    if not known:
        raise UsageError("This step compares no systems. Leave `system` out of its gates.")
    chosen = [str(name) for name in (given if isinstance(given, list) else [given])]
    for name in chosen:
        if name not in known:
            raise unknown("system in this step called", name, known)
    return chosen


def judge(
    gates: Gates, counts: Mapping[str, int], read: Callable[[str], bytes | None]
) -> Iterator[GateResult]:
    """`read` gives a file of the step's result. What can't be measured fails its gate."""
    for gate, metric, limit in gates.limits:
        for name, value in _measure(gate, metric, gates.systems, counts, read).items():
            value = None if value is None or math.isnan(value) else value
            passed = value is not None and (value >= limit if gate.startswith("min") else value <= limit)
            yield GateResult(gate=name, limit=limit, value=value, passed=passed)


def _measure(
    gate: str, metric: str, systems: list[str], counts: Mapping[str, int], read: Callable[[str], bytes | None]
) -> dict[str, float | None]:
    def share(part: str, whole: str) -> float | None:
        return counts[part] / counts[whole] if part in counts and counts.get(whole) else None

    if gate == "max_rejected":
        return {gate: share("rows_rejected", "rows_read")}
    if gate == "min_rows":
        return {gate: counts.get("rows_written")}
    if not (metric or systems):
        return {gate: share("kept_words", "source_words")}
    content = read(_SCORES)
    rows = pq.ParquetFile(pa.BufferReader(content)).read().to_pylist() if content else []
    scores = {row["system"]: row["value"] for row in rows if row["metric"] == (metric or RATE)}
    label = f"{gate} {metric}".strip()
    return {f"{label} of {system}": scores.get(system) for system in systems} or {label: None}


def describe_failure(result: GateResult) -> str:
    found = "the step gave nothing to measure" if result.value is None else f"it is {result.value:,.4g}"
    return f"{result.gate} is set to {result.limit:,g}, and {found}"
