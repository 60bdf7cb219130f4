import gzip
import io
import re

import pytest
from apache_beam.io.filesystem import FileMetadata, FileSystem

from tersely.errors import InputError, TerselyError, UsageError
from tersely.pipelines.result_folder import ResultFolder
from tersely.transforms import storage

ROWS = [{"id": number, "text": f"w{number} " * 12_000} for number in range(3)]  # a part each


class Killed(BaseException):
    pass


def compress_until_move(workspace, monkeypatch, moves, *inputs, **options):
    """Stop the run while it publishes, after so many of its files have been moved into place."""
    move, remaining = storage.move, iter(range(moves))

    def move_or_die(source, target):
        if next(remaining, None) is None:
            raise Killed
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(storage, "move", move_or_die)
        workspace.compress(*inputs, **options)


def test_a_finished_result_is_replaced_only_on_request_and_other_files_stay(workspace):
    workspace.compress(workspace.write("a.jsonl", ROWS), sentences=True)
    mine = [workspace.write(name, "mine") for name in ("out/notes.txt", "out/rejected/part-0.parquet")]
    before = workspace.snapshot()
    with pytest.raises(UsageError, match="--overwrite"):
        workspace.compress("a.jsonl")
    assert workspace.snapshot() == before

    workspace.write("out/report.html", '<meta name="generator" content="tersely report">')
    workspace.compress(workspace.write("b.txt", "New words."), overwrite=True)
    assert workspace.column("text") == ["New words."]
    assert [(workspace.root / name).read_text() for name in mine] == ["mine", "mine"]
    assert "part-0.parquet is not part of the result" in workspace.progress.notes[-1]
    names = {path.name for path in (workspace.root / "out").iterdir()}
    assert names == {"documents", "manifest.json", "notes.txt", "rejected"}


def test_the_old_result_outlives_runs_that_fail(workspace, monkeypatch):
    workspace.compress(workspace.write("a.txt", "Old words."))
    before = workspace.snapshot()
    with pytest.raises(InputError, match="Every row was rejected"):
        workspace.compress(workspace.write("b.jsonl", "{oops\n"), overwrite=True)
    monkeypatch.setattr(workspace.runner, "run", lambda *args, **kwargs: None)
    with pytest.raises(TerselyError, match="1 of 1 parts"):
        workspace.compress("a.txt", overwrite=True)
    assert workspace.snapshot() == before


@pytest.mark.parametrize("moves", [0, 2, 4])
def test_a_run_killed_while_publishing_leaves_no_manifest_and_continues(workspace, monkeypatch, moves):
    workspace.compress(workspace.write("old.txt", "Old words."))
    compress_until_move(workspace, monkeypatch, moves, workspace.write("a.jsonl", ROWS), overwrite=True)
    assert not (workspace.root / "out/manifest.json").exists()
    workspace.compress("a.jsonl", overwrite=True)
    assert workspace.runner.parts_given == [1, 3]
    assert sorted(workspace.column("id")) == [0, 1, 2]


def test_a_rerun_redoes_what_changed_and_keeps_nothing_stale(workspace, monkeypatch):
    compress_until_move(workspace, monkeypatch, 2, workspace.write("a.jsonl", ROWS))
    workspace.write("a.jsonl", [*ROWS[:2], {"id": 2, "text": "xx " * 12_000}])
    compress_until_move(workspace, monkeypatch, 1, "a.jsonl")
    manifest = workspace.compress("a.jsonl", rate=0.3)
    assert workspace.runner.parts_given == [3, 1, 3]
    assert sorted(workspace.column("compressed")) == ["w0", "w1", "xx"]
    assert len(workspace.snapshot()) == len(manifest.files) + 1


def test_a_part_whose_file_or_record_is_damaged_is_redone(workspace, monkeypatch):
    compress_until_move(workspace, monkeypatch, 0, workspace.write("a.jsonl", ROWS))
    min(workspace.root.glob("out/.tersely-work/tables/documents/*")).unlink()
    max(workspace.root.glob("out/.tersely-work/records/*")).write_text("")
    workspace.compress("a.jsonl")
    assert workspace.runner.parts_given == [3, 2]
    assert sorted(workspace.column("id")) == [0, 1, 2]


def test_a_run_that_rejects_everything_fails_and_shows_why(workspace):
    with pytest.raises(InputError, match=r"a\.jsonl, row 1: Its field 'text' is null"):
        workspace.compress(workspace.write("a.jsonl", [{"text": None}] * 2))
    assert workspace.column("row", "rejected") == [1, 2]
    assert not (workspace.root / "out/manifest.json").exists()


@pytest.mark.parametrize(("name", "message"), [("out/manifest.json", "didn't write"), ("out", "is a file")])
def test_a_file_in_the_way_is_not_replaced(workspace, name, message):
    workspace.write(name, "{}")
    with pytest.raises(UsageError, match=message):
        workspace.compress(workspace.write("a.txt", "Words."), overwrite=True)


def test_two_runs_do_not_share_a_folder(workspace):
    with ResultFolder("out").held(), pytest.raises(TerselyError, match="Another run"):
        workspace.compress(workspace.write("a.txt", "Words."))


OBJECTS = {}


class Upload(io.BytesIO):
    def close(self):
        OBJECTS[self.path] = self.getvalue()
        super().close()


class ObjectStore(FileSystem):
    """Keys and prefixes in memory, with no folders. Beam finds it by its scheme."""

    @classmethod
    def scheme(cls):
        return "memory"

    def has_dirs(self):
        return False

    def _list(self, prefix):
        return [self.metadata(path) for path in list(OBJECTS) if path.startswith(prefix)]

    def metadata(self, path):
        return FileMetadata(path, len(OBJECTS[path]))

    def exists(self, path):
        return path in OBJECTS

    def open(self, path, *_):
        return io.BytesIO(OBJECTS[path])

    def create(self, path, *_):
        upload = Upload()
        upload.path = path
        return upload

    def rename(self, sources, targets):
        for source, target in zip(sources, targets, strict=True):
            OBJECTS[target] = OBJECTS.pop(source)

    def delete(self, paths):
        for path in paths:
            del OBJECTS[path]

    checksum = copy = join = last_updated = mkdirs = size = split = None


def test_inputs_and_results_may_be_on_another_beam_file_system(workspace):
    OBJECTS["memory://bucket/in/deep/a.csv.gz"] = gzip.compress(b"text\nOne two.\n")
    workspace.compress("memory://bucket/in", output="memory://bucket/out")
    manifest = workspace.compress(
        "memory://bucket/**.gz", output="memory://bucket/out/", overwrite=True, rate=1
    )
    assert manifest.counts["rows_written"] == 1
    stored = {re.sub("^memory://bucket/out/", "", path) for path in OBJECTS if "/out/" in path}
    assert stored == {*manifest.files, "manifest.json"}
