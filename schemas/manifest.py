"""`manifest.json`, which makes a folder a result, and the record that marks one part as done."""

from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel

MANIFEST_NAME = "manifest.json"
MANIFEST_FORMAT = "tersely-result"


class InputFile(BaseModel):
    path: str
    bytes: int
    sha256: str


class Manifest(BaseModel):
    format: Literal["tersely-result"] = "tersely-result"
    format_version: Literal[1] = 1
    command: str
    created: AwareDatetime
    settings: dict[str, Any]
    versions: dict[str, str]
    models: dict[str, str]
    counts: dict[str, int]
    inputs: list[InputFile]
    files: list[str]


class PartRecord(BaseModel):
    """Written after the part's files. `tables` names those in which the part has rows."""

    format_version: Literal[1] = 1
    counts: dict[str, int]
    tables: list[str]
    sizes: dict[str, int] = {}  # of each table's file, in bytes
    time_limit: float | None = None  # seconds for a document, where one has passed it
