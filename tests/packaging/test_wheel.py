import zipfile

import pandas as pd
import pytest

import tersely

SENTENCE = "The old café beside the river will close for repairs on Monday."


def test_the_wheel_holds_every_module_and_model_file_under_one_name(wheel, source_files):
    expected = {"tersely/" + path.as_posix().removeprefix("tersely/") for path in source_files}
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected
    assert any(name.startswith("tersely/models/") for name in names)
    assert {name.rpartition("/")[2] for name in names if "/licenses/" in name} == {"LICENSE", "NOTICE"}
    assert wheel.name.endswith("-py3-none-any.whl")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import torch", "No module named 'torch'"),
        ("import socket; socket.getaddrinfo('localhost', 0)", "There is no network"),
        ("import tersely; open(tersely.__file__ + '.new', 'w')", "PermissionError"),
    ],
)
def test_the_installation_is_as_bare_as_these_tests_assume(installed, code, error):
    assert error in installed.run("python", "-c", code).stderr


def test_the_installed_command_has_nothing_left_to_fetch_or_compile(installed):
    downloaded = set(installed.home.rglob("*"))
    done = installed.run("tersely", "compress", "--max-words", "7", stdin=SENTENCE)
    assert (done.stdout, done.stderr) == (tersely.compress(SENTENCE, max_words=7).compressed + "\n", "")
    assert set(installed.home.rglob("*")) == downloaded


def test_the_installed_demo_shows_examples_and_where_the_result_is(installed):
    done = installed.run("tersely", "demo", "-o", "the demo")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Before") == done.stdout.count("After") == 3
    assert "The result is in the demo" in done.stderr
    documents = pd.read_parquet(installed.work / "the demo/documents")
    assert len(documents) == 8
    assert documents["budget_met"].all()
