"""Runs real builds through the command line, in the test's process, on a disk or an object store."""

import io
import json
import time
import zlib
from functools import cache
from pathlib import Path

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import typer
from apache_beam.io.filesystem import FileMetadata, FileSystem
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from tersely.cli.main import app, main
from tersely.pipelines import beam_options, job
from tersely.pipelines.runner import Runner
from tersely.transforms import storage
from tersely.transforms.process_parts import process_part

OBJECTS = {}
WRITTEN = {}

COMPRESS = """
[steps.short]
command = "compress"
inputs = "in"
method = "lead"
rate = 0.5
"""


class Upload(io.BytesIO):
    def close(self):
        if not self.closed and hasattr(self, "path"):
            OBJECTS[self.path], WRITTEN[self.path] = self.getvalue(), time.time()
        super().close()


class Bucket(FileSystem):
    """Objects in memory: no folders, links or locks. Beam finds it by its scheme."""

    @classmethod
    def scheme(cls):
        return "bucket"

    def has_dirs(self):
        return False

    def _list(self, prefix):
        return [FileMetadata(path, 1) for path in list(OBJECTS) if path.startswith(prefix)]

    def metadata(self, path):
        return FileMetadata(path, len(OBJECTS[path]), WRITTEN.get(path, 0.0))

    def checksum(self, path):
        return zlib.crc32(OBJECTS[path])

    def exists(self, path):
        return path in OBJECTS

    def open(self, path, *_):
        if path not in OBJECTS:
            raise FileNotFoundError(path)
        return io.BytesIO(OBJECTS[path])

    def create(self, path, *_):
        upload = Upload()
        upload.path = path
        return upload

    def copy(self, sources, targets):
        OBJECTS.update({target: OBJECTS[source] for source, target in zip(sources, targets, strict=True)})

    def rename(self, sources, targets):
        self.copy(sources, targets)
        self.delete(sources)

    def delete(self, paths):
        for path in paths:
            OBJECTS.pop(path, None)

    join = last_updated = mkdirs = size = split = None


class Project:
    """A folder with a recipe and its inputs. `processed` has the input file of each part that was done."""

    def __init__(self, root, capsys):
        self.root, self.output = root, f"{root}/out"
        self.processed, self.before_part = [], lambda: None
        self._capsys = capsys
        for name in "abc":
            self.rows(name, "The old bridge over the river will close to all traffic for six weeks.")
        self.recipe()

    def write(self, name, content):
        storage.write(f"{self.root}/{name}", content.encode() if isinstance(content, str) else content)

    def rows(self, name, *texts, **others):
        rows = [{"id": f"{name}{number}", "text": text, **others} for number, text in enumerate(texts)]
        self.write(f"in/{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def recipe(self, more="", top="", steps=COMPRESS):
        self.write("recipe.toml", f'output = "out"\n{top}\n{steps}{more}')

    def build(self, *arguments, status=0):
        self.processed.clear()
        with pytest.raises(SystemExit) as end:
            main(["build", f"{self.root}/recipe.toml", *arguments])
        self.printed, self.messages = self._capsys.readouterr()
        assert end.value.code == status, self.messages
        return None if "--dry-run" in arguments else json.loads(self.printed)

    def statuses(self, *arguments, **expected):
        return {step["name"]: step["status"] for step in self.build(*arguments, **expected)["steps"]}

    def latest(self):
        return json.loads(storage.read(f"{self.output}/latest.json"))

    def table(self, summary=None, table="documents", step="short"):
        (place,) = (
            one["tables"][table] for one in (summary or self.latest())["steps"] if one["name"] == step
        )
        is_list = place.endswith(".txt")
        paths = storage.read(place).decode().splitlines() if is_list else storage.list_files(place)
        return pa.concat_tables(pq.read_table(pa.BufferReader(storage.read(path))) for path in paths)

    def ids(self, summary=None):
        return sorted(self.table(summary)["id"].to_pylist())

    def files(self):
        return {path: storage.read(path) for path in storage.list_files(self.output)}

    def copies(self, table="documents"):
        """How many of a table's files take up room."""
        paths = [path for path in storage.list_files(self.output) if f"/{table}/" in path]
        return len({Path(path).stat().st_ino if storage.is_local(path) else path for path in paths})

    def builds(self):
        paths = (path for path in storage.list_files(self.output) if path.endswith("/build.json"))
        return sorted(path.split("/")[-2] for path in paths)


@cache
def command_line(*_, make=typer.main.get_command):
    return make(app)


@cache
def parsed(beam_args, parse=beam_options.parse):
    return parse(beam_args)


@pytest.fixture
def make_project(tmp_path, monkeypatch, capsys):
    # These two would take longer than the builds.
    monkeypatch.setattr(typer.main, "get_command", lambda _: command_line(*app.registered_commands))
    monkeypatch.setattr(beam_options, "parse", lambda beam_args: parsed(tuple(beam_args)))

    def make(kind):
        OBJECTS.clear()
        project = Project(f"{tmp_path}/a [folder]" if kind == "disk" else "bucket://name/project", capsys)

        def process(job, parts, unfinished, folder, runner, progress):
            for part in unfinished:
                project.before_part()
                project.processed.append(
                    storage.base_name(folder.work.read_rows(part.name)["file"][0].as_py())
                )
                process_part(part.name, folder.work, job.process)

        def run(self, build, *_, **__):
            with beam.Pipeline(FnApiRunner()) as pipeline:
                build(pipeline)

        monkeypatch.setattr(job, "_process", process)
        monkeypatch.setattr(Runner, "run", run)
        return project

    return make


@pytest.fixture
def local(make_project):
    return make_project("disk")


@pytest.fixture
def remote(make_project):
    return make_project("bucket")


@pytest.fixture(params=["disk", "bucket"])
def project(request, make_project):
    return make_project(request.param)
