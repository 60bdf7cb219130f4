"""Outages and staged models, on a store in memory that fails on request."""

import io
import pickle
import zlib
from pathlib import Path

import pytest
from apache_beam.io.aws.clients.s3.messages import S3ClientError
from apache_beam.io.filesystem import BeamIOError, FileMetadata, FileSystem
from apache_beam.utils import retry

import tersely
from tersely.errors import UsageError
from tersely.transforms import staging, storage
from tersely.transforms.parcel import Parcel

OBJECTS = {}
FAILURES = []  # the status of each next call that is to fail


def answer():
    if FAILURES:
        raise BeamIOError("Failed", {"path": S3ClientError("It said no to s3cr3t-value.", FAILURES.pop(0))})


class Upload(io.BytesIO):
    def close(self):
        if not self.closed:
            OBJECTS[self.path] = self.getvalue()
        super().close()


class Download(io.BytesIO):
    def readinto(self, buffer):
        answer()
        return super().readinto(buffer)


class FlakyStore(FileSystem):
    @classmethod
    def scheme(cls):
        return "flaky"

    def has_dirs(self):
        return False

    def _list(self, prefix):
        return [FileMetadata(path, 1) for path in OBJECTS if path.startswith(prefix)]

    def exists(self, path):
        return path in OBJECTS

    def checksum(self, path):
        return zlib.crc32(OBJECTS[path])

    def open(self, path, *_):
        return Download(OBJECTS[path])

    def create(self, path, *_):
        answer()
        upload = Upload()
        upload.path = path
        return upload

    def rename(self, sources, targets):
        OBJECTS[targets[0]] = OBJECTS.pop(sources[0])
        answer()

    copy = delete = join = last_updated = metadata = mkdirs = size = split = None


@pytest.fixture(autouse=True)
def empty_store(monkeypatch, tmp_path):
    monkeypatch.setattr(retry.Clock, "sleep", lambda *_: None)
    monkeypatch.setattr(staging, "_staged", {})
    monkeypatch.setenv("TERSELY_HOME", str(tmp_path / "driver"))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "s3cr3t-value")
    OBJECTS.clear()
    FAILURES.clear()


def test_a_write_outlasts_an_outage():
    FAILURES.extend([None, 503, 429])
    storage.write("flaky://b/a", b"x")
    assert OBJECTS == {"flaky://b/a": b"x"}


@pytest.mark.parametrize(("failures", "advice"), [([None] * 8, "Once the store is back"), ([403], "rights")])
def test_a_long_outage_or_a_refusal_is_one_plain_error(failures, advice):
    FAILURES.extend(failures)
    with pytest.raises(
        storage.StorageError, match=rf"^Can't write flaky://b/a: It said no to \*\*\*\. .*{advice}"
    ):
        storage.write("flaky://b/a", b"x")


def test_a_move_whose_answer_was_lost_is_done():
    OBJECTS["flaky://b/a"] = b"x"
    FAILURES.append(None)
    storage.move("flaky://b/a", "flaky://b/c")
    assert OBJECTS == {"flaky://b/c": b"x"}


def test_a_read_that_breaks_off_is_not_taken_for_a_damaged_file():
    OBJECTS["flaky://b/a"] = b"x" * (3 << 20)
    with storage.open_file("flaky://b/a") as file:
        file.read(1)
        FAILURES.append(500)
        with pytest.raises(storage.StorageError) as failure:
            file.read()
    assert not isinstance(failure.value, OSError | ValueError)


def test_a_copy_has_the_models_files_and_none_outside(tmp_path):
    names = ("model.json", "rules/a", ".tersely-work/b", "../../../escaped", "/rooted")
    OBJECTS.update({f"flaky://b/model/{name}": b"x" for name in names} | {"flaky://b/model-2/c": b"x"})
    copy = Path(staging.stage("flaky://b/model/"))
    files = {path.relative_to(copy).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"model.json", "rules/a", "rooted"}
    with pytest.raises(UsageError, match="no file or folder flaky://b/mod"):
        staging.stage("flaky://b/mod")


def test_a_worker_gets_its_own_copy_and_the_manifest_the_address(tmp_path, monkeypatch):
    OBJECTS.update({"flaky://b/model/weights": b"w", "flaky://b/lm.arpa.gz": b"n"})
    model, words = staging.stage("flaky://b/model"), staging.stage("flaky://b/lm.arpa.gz")
    settings = {"model": model, "more": [Path(model, "weights"), words, f"{model}s", 3]}
    given = ["flaky://b/model/weights", "flaky://b/lm.arpa.gz", f"{model}s", 3]
    assert staging.as_given(settings) == {"model": "flaky://b/model", "more": given}

    sent = pickle.dumps(Parcel(settings))
    monkeypatch.setenv("TERSELY_HOME", str(tmp_path / "worker"))
    weights, words, *rest = pickle.loads(pickle.loads(sent).pickled)["more"]
    assert weights.is_relative_to(tmp_path / "worker") and weights.read_bytes() == b"w"
    assert words.endswith("lm.arpa.gz") and Path(words).is_relative_to(tmp_path / "worker")
    assert rest == given[2:]


def test_a_worker_of_another_release_refuses(monkeypatch):
    parcel = Parcel(len)
    monkeypatch.setattr(tersely, "__version__", "0.0")
    with pytest.raises(UsageError, match=r"a worker has 0\.0"):
        _ = parcel.pickled
