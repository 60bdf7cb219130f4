"""Runs the real pipeline inside the test's process, with a compressor that needs no model."""

import json

import apache_beam as beam
import pandas as pd
import pyarrow.parquet as pq
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from tersely.budget import Budget
from tersely.pipelines.collection import ReadOptions
from tersely.pipelines.compress import compress_collection
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.result import Result


class InProcessRunner:
    time_limit = None

    def __init__(self):
        self.parts_given = []

    def check(self, output):
        pass

    def run(self, build, report, most_workers):
        self.parts_given.append(most_workers)
        with beam.Pipeline(FnApiRunner()) as pipeline:
            build(pipeline)
        report()


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def first_word_compressor():
    # Defined here so that Beam pickles the class itself: it can't import a conftest.
    class FirstWord:
        _command = "compress"
        settings = {"method": "first-word"}  # noqa: RUF012

        def fingerprint(self):
            return {}

        def pipe(self, texts, **budget):
            for text in texts:
                word = text.partition(" ")[0]
                spans = [(0, len(word))] if word else []
                yield Result(
                    compressed=word, source=text, spans=spans, budget_met=True, flags=[], sentences=[]
                )

    return FirstWord()


class Workspace:
    def __init__(self, root):
        self.root = root
        self.runner = InProcessRunner()
        self.progress = Notes()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            pq.write_table(content, path)
        return name

    def compress(self, *inputs, output="out", overwrite=False, rate=0.5, text_field="text", **options):
        return compress_collection(
            inputs,
            ResultFolder(output, overwrite=overwrite),
            compressor=first_word_compressor(),
            budget=Budget(rate=rate),
            text_field=text_field,
            sentences=options.pop("sentences", False),
            reading=ReadOptions(**options),
            runner=self.runner,
            progress=self.progress,
        )

    def table(self, name="documents", output="out"):
        pd.read_parquet(self.root / output / name)
        return pq.read_table(self.root / output / name)

    def column(self, column, name="documents", output="out"):
        return self.table(name, output)[column].to_pylist()

    def snapshot(self, output="out"):
        files = (self.root / output).rglob("*")
        return {
            path: path.read_bytes() for path in files if path.is_file() and ".tersely-work" not in path.parts
        }


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    root = tmp_path / "a [folder]"
    root.mkdir()
    monkeypatch.chdir(root)
    return Workspace(root)
