"""Runs the real commands and Beam pipelines, with the worker inside the test's own process."""

import json
from dataclasses import dataclass
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from tersely.cli.main import main
from tersely.pipelines.runner import Runner


@dataclass
class Done:
    status: int
    out: str
    err: str


def _run_in_process(self, build, report, most_workers):
    with beam.Pipeline(FnApiRunner()) as pipeline:
        build(pipeline)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Takes a command line, then any arguments that hold spaces."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Runner, "run", _run_in_process)
    monkeypatch.setattr("tersely.transforms.process_parts.Isolated", lambda process, *_: process)

    def call(line, *more, status=0):
        with pytest.raises(SystemExit) as exit:
            main([*line.split(), *map(str, more)])
        done = Done(exit.value.code, *capsys.readouterr())
        assert done.status == status, done.err
        return done

    return call


@pytest.fixture
def write(tmp_path):
    """Writes a line for each string, or each object as JSON."""

    def write(name, rows):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    return write


@pytest.fixture
def shared():
    folder = Path(__file__).parents[3] / "shared/data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared")
    return folder
