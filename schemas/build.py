"""A build's summary, and the record of a step's result in the store."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel

SUMMARY_NAME = "build.json"
LATEST_NAME = "latest.json"


class GateResult(BaseModel):
    gate: str
    limit: float
    value: float | None  # None where the step gave nothing to measure
    passed: bool


class StepSummary(BaseModel):
    name: str
    command: str
    status: Literal["ran", "reused", "failed", "skipped", "to-run"] = "skipped"
    reason: str | None = None  # why it could not be reused
    seconds: float = 0
    result: str | None = None  # its name in the store
    folder: str | None = None
    tables: dict[str, str] = {}  # a folder for each, or a text file that lists its files
    counts: dict[str, int] = {}
    gates: list[GateResult] = []


class Summary(BaseModel):
    format: Literal["tersely-build"] = "tersely-build"
    format_version: Literal[1] = 1
    status: Literal["done", "gated", "failed", "stopped", "busy", "invalid", "planned"] = "stopped"
    error: str | None = None
    recipe: str
    build: str | None = None
    folder: str | None = None
    latest: str | None = None  # the build that `latest` names once this one has ended
    started: AwareDatetime
    seconds: float = 0
    steps: list[StepSummary] = []
    pruned: list[str] = []


class StoredFile(BaseModel):
    bytes: int | None = None  # known on a local disk
    sha256: str | None = None  # None for a table's file among the shared parts: its name is a hash


class StepRecord(BaseModel):
    """Written after the step's files. `arguments`, `inputs` and `software` are all that decided them."""

    format: Literal["tersely-step"] = "tersely-step"
    format_version: Literal[1] = 1
    name: str
    arguments: list[str]
    inputs: dict[str, str]
    software: dict[str, str]
    reusable: bool
    files: dict[str, StoredFile]
    parts: list[str]
    counts: dict[str, int]
