"""Run by test_s3.py, with boto3 on the path: `python s3_calls.py FOLDER ENDPOINT_OPTION`."""

import logging
import os
import random
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from tersely.errors import ModelError, UsageError
from tersely.pipelines.inputs import find_files
from tersely.pipelines.progress import Progress
from tersely.pipelines.runner import Runner
from tersely.transforms import staging, storage

folder, endpoint = sys.argv[1:]
logging.basicConfig(level=logging.DEBUG)


def files_are_written_read_moved_and_deleted():
    contents = {"empty": b"", "a [1]/small": b"x", "large": random.Random(0).randbytes(11 << 20)}
    for name, content in contents.items():
        storage.write(f"{folder}/files/{name}", content)
        assert storage.read(f"{folder}/files/{name}") == content
        assert storage.describe(f"{folder}/files/{name}")[0] == len(content)
    with storage.open_file(f"{folder}/files/large") as file:
        file.seek(-4, os.SEEK_END)
        assert file.read() == contents["large"][-4:]
    assert not any(map(storage.is_file, [f"{folder}/files", f"{folder}/none", folder.rpartition("/")[0]]))
    assert list(storage.list_files(f"{folder}/files/a [1]")) == [f"{folder}/files/a [1]/small"]
    storage.copy(f"{folder}/files/a [1]/small", f"{folder}/copied")
    storage.move(f"{folder}/copied", f"{folder}/files-moved")
    storage.delete_folder(f"{folder}/files")
    assert list(storage.list_files(folder)) == [f"{folder}/files-moved"]
    for call in (storage.read, storage.describe, lambda path: storage.copy(path, f"{path}2")):
        with pytest.raises(FileNotFoundError):
            call(f"{folder}/none")


def globs_match_as_on_a_disk():
    local = os.environ["TERSELY_HOME"] + "/in"
    for name in ("a.csv", "b[1].csv", ".hidden.csv", "deep/c.csv", "deep/er/d.csv", ".work/e.csv"):
        for root in (local, f"{folder}/in"):
            storage.write(f"{root}/{name}", b"text\nA row.\n")
    for pattern in ("", "/", "/*.csv", "/**/*.csv", "/de*", "/b[1].csv", "/?.csv", "/.work/*.csv"):
        here, there = (
            [path.removeprefix(root) for path in find_files([root + pattern], "out", Progress())]
            for root in (local, f"{folder}/in")
        )
        assert there == here != [], (pattern, there, here)


def a_replaced_model_is_fetched_again():
    storage.write(f"{folder}/model/weights", b"old")
    old = staging.stage(f"{folder}/model/")
    assert staging.stage(f"{folder}/model") == old
    source, _ = staging.find_source(old)
    storage.write(f"{folder}/model/weights", b"new")
    assert Path(staging.stage(f"{folder}/model"), "weights").read_bytes() == b"new"
    with patch.dict(os.environ, TERSELY_HOME=old + "-elsewhere"), pytest.raises(ModelError, match="changed"):
        staging.fetch(source)


def what_does_not_fit_is_refused():
    for option, variables, output, message in [
        (endpoint, {}, "s3://misspelt/out", "no bucket 'misspelt'"),
        (endpoint, {}, "s3://Not a name/out", "Invalid bucket name"),
        (endpoint, {}, "s3:///out", "names no bucket"),
        ("--s3_endpoint_url=http://127.0.0.1:2", {}, folder, "Could not connect"),
        ("--s3_endpoint_url=127.0.0.1", {}, folder, "Invalid endpoint"),
        (endpoint, {"AWS_SECRET_ACCESS_KEY": "not-the-secret"}, folder, "SignatureDoesNotMatch"),
        (endpoint, {"AWS_ACCESS_KEY_ID": os.environ["READER"]}, folder, "can't go to .*AccessDenied"),
        (endpoint, {"AWS_ACCESS_KEY_ID": os.environ["AWS_ACCESS_KEY_ID"] + "\n"}, folder, "line break"),
        (endpoint, {"AWS_ACCESS_KEY_ID": ""}, folder, "no credentials"),
    ]:
        with patch.dict(os.environ, variables), pytest.raises(UsageError, match=message) as refusal:
            Runner(1, [option]).check(output)
        print(refusal.value)


Runner(1, [endpoint]).check(folder)
assert not list(storage.list_files(folder))
files_are_written_read_moved_and_deleted()
globs_match_as_on_a_disk()
a_replaced_model_is_fetched_again()
what_does_not_fit_is_refused()
