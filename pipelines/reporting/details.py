"""The manifest, as folded tables at the end of a section."""

import json
from collections.abc import Mapping
from typing import Any

from tersely.schemas.manifest import Manifest
from tersely.viewing.panels import Table

_MOST_INPUTS = 50


def listing(values: Mapping[str, Any]) -> list[list[str]]:
    """Those that are set."""
    return [
        [name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)]
        for name, value in values.items()
        if value not in (None, [], {})
    ]


def describe_manifest(manifest: Manifest) -> list[Table]:
    counts = [[name, f"{count:,}"] for name, count in manifest.counts.items()]
    inputs = [[one.path, one.sha256[:12], f"{one.bytes:,}"] for one in manifest.inputs[:_MOST_INPUTS]]
    more = len(manifest.inputs) - len(inputs)
    versions = manifest.versions | {f"model: {name}": hash[:12] for name, hash in manifest.models.items()}
    tables = [
        Table("Counts", ["Name", "Count"], counts, folded=True),
        Table("Settings", ["Name", "Value"], listing(manifest.settings), labels=2, folded=True),
        Table(
            f"Inputs ({len(manifest.inputs):,})",
            ["File", "SHA-256", "Bytes"],
            inputs,
            labels=2,
            note=f"And {more:,} more, which manifest.json lists." if more else "",
            folded=True,
        ),
        Table("Versions", ["Name", "Version"], listing(versions), labels=2, folded=True),
    ]
    return [table for table in tables if table.rows]
