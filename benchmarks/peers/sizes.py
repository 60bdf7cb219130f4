"""The bytes on disk of a system's package, all that it requires, and its models."""

import json
import re
from collections.abc import Iterable
from importlib.metadata import Distribution
from pathlib import Path
from sysconfig import get_path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.peers.environment import ROOT, Environment
from benchmarks.peers.systems import SYSTEMS

_OUR_FOLDERS = ("tersely", "cli", "pipelines", "schemas", "transforms")


def install_size(environment: Environment, name: str) -> tuple[int, int]:
    """Of packages, and of the models that are fetched apart from them. Python and bytecode are left out."""
    entry, files = SYSTEMS[name], set[Path]()
    if entry.package:
        site = get_path("purelib") if name == "ours" else next(environment.prefix.glob("lib/python3*/site-*"))
        required = find_required(entry.package, Path(site))
        files = {Path(str(file.locate())) for one in required.values() for file in one.files or ()}
        if name == "ours":  # An editable install lists none of its files.
            files |= {file for folder in _OUR_FOLDERS for file in (ROOT / folder).rglob("*")}
        elif "torch" in required:
            files |= _conda_files(environment.prefix, "pytorch") - _conda_files(environment.prefix, "python")
    return _bytes(files), _bytes(
        file for one in entry.models for file in (environment.models / one).rglob("*")
    )


def find_required(package: str, site: Path) -> dict[str, Distribution]:
    """The package, and each that it needs in turn."""
    installed = {canonicalize_name(one.name): one for one in Distribution.discover(path=[str(site)])}
    seen, waiting = set(), [(canonicalize_name(package), "")]
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        name, extra = wanted
        for need in map(Requirement, installed[name].requires or ()):
            if need.marker is None or need.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(need.name), one) for one in ("", *need.extras)]
    return {name: installed[name] for name, _ in seen}


def _conda_files(prefix: Path, package: str) -> set[Path]:
    records = {
        one["name"]: one for one in map(json.loads, map(Path.read_bytes, prefix.glob("conda-meta/*.json")))
    }
    seen, waiting = set(), [package]
    while waiting:
        if (name := waiting.pop()) not in seen and name in records:  # __glibc has no record
            seen.add(name)
            waiting += [re.split(r"[ <>=\[]", need)[0] for need in records[name]["depends"]]
    return {prefix / file for name in seen for file in records[name]["files"]}


def _bytes(files: Iterable[Path]) -> int:
    real = {file.resolve() for file in files if file.suffix != ".pyc"}
    return sum(file.stat().st_size for file in real if file.is_file())
