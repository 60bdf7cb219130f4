"""Run a system in a process of its own, and keep the peers' outputs from one run to the next."""

import ast
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.peers.environment import HERE, Environment
from benchmarks.peers.output import Output
from benchmarks.peers.systems import SYSTEMS

Outputs = dict[tuple[str, float], dict[str, Output]]  # by text and rate, then "asked" or "fitted"


def interpreter(environment: Environment, name: str) -> Path:
    """Tersely runs where it is installed, without PyTorch."""
    return Path(sys.executable) if name == "ours" else environment.python


def run(environment: Environment, name: str, job: str, **request: Any) -> Any:
    print(f"{SYSTEMS[name].title}: {job}", end="", file=sys.stderr, flush=True)
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        asked, reply = Path(folder, "request.json"), Path(folder, "reply.json")
        asked.write_text(json.dumps(request))
        process = subprocess.run(
            [interpreter(environment, name), "-m", "benchmarks.peers.worker", name, job, asked, reply],
            cwd=environment.models,
            env=environment.variables,
            capture_output=True,
            text=True,
        )
        if process.returncode:
            sys.exit(f" failed with status {process.returncode}.\n{process.stderr}")
        print(f", {time.perf_counter() - start:.0f} s", file=sys.stderr)
        return json.loads(reply.read_bytes())


def find_outputs(environment: Environment, name: str, texts: Sequence[tuple[str, float]]) -> Outputs:
    """A peer's are made again when its code, packages or models change, or the texts do."""
    code = [HERE / f"{file}.py" for file in ("output", "worker", "systems/system", f"systems/{name}")]
    trees = [ast.dump(ast.parse(file.read_bytes())) for file in code]  # so that a new comment costs nothing
    causes = [environment.pins, environment.revisions, texts, trees]
    key = hashlib.sha256(json.dumps(causes).encode()).hexdigest()[:16]
    path = environment.folder / "outputs" / f"{name}-{key}.json"
    if name == "ours" or not path.exists():
        rows = run(environment, name, "outputs", texts=texts)
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps(rows))
        draft.replace(path)
    return {
        text: {way: Output(*output) for way, output in row.items()}
        for text, row in zip(texts, json.loads(path.read_bytes()), strict=True)
    }
