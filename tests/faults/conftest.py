"""Faults, with real processes. The tests that take `slow` run only under `make test-faults`."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

PATIENCE = 300  # seconds; only a hang takes this long


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "hung"
        time.sleep(0.05)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Job:
    """Runs job.py. A text of 32 KiB or more ends a part."""

    def __init__(self, folder):
        self.folder = folder
        self.driver = None

    def write(self, texts):
        self.ids = list(range(len(texts)))
        lines = (json.dumps({"id": number, "text": text}) for number, text in enumerate(texts))
        (self.folder / "in.jsonl").write_text("\n".join(lines))

    def start(self, *beam_args):
        command = [sys.executable, Path(__file__).with_name("job.py"), self.folder, *beam_args]
        self.driver = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    def stalled(self, count):
        """The processes that have met a stalling text, once there are so many."""
        wait_for(lambda: len(list(self.folder.glob("stalled-*"))) >= count or self.driver.poll() is not None)
        assert self.driver.poll() is None, self.driver.stderr.read()
        self.descendants = psutil.Process(self.driver.pid).children(recursive=True)
        return {int(path.name.removeprefix("stalled-")) for path in self.folder.glob("stalled-*")}

    def last_words(self):
        """The run must fail, and leave neither a process nor a manifest."""
        _, errors = self.driver.communicate(timeout=PATIENCE)
        wait_for(lambda: all(map(has_ended, self.descendants)))
        assert self.driver.returncode != 0
        assert not (self.folder / "out/manifest.json").exists()
        assert "RpcError" not in errors
        return errors

    def finish(self):
        """The documents and the rejected rows. Every row must be in one of them, once."""
        (self.folder / "gate").unlink(missing_ok=True)
        _, errors = self.driver.communicate(timeout=PATIENCE)
        assert self.driver.returncode == 0, errors
        written, rejected = (
            pd.read_parquet(self.folder / "out" / name) for name in ("documents", "rejected")
        )
        assert sorted([*written["id"], *rejected["id"]]) == self.ids
        counts = json.loads((self.folder / "out/manifest.json").read_text())["counts"]
        assert (counts["rows_written"], counts["rows_rejected"]) == (len(written), len(rejected))
        return written.sort_values("id"), rejected

    def rerun(self):
        (self.folder / "gate").unlink(missing_ok=True)
        self.start()
        return self.finish()


@pytest.fixture
def job(tmp_path):
    job = Job(tmp_path)
    yield job
    if job.driver is not None:
        with job.driver:
            job.driver.kill()


@pytest.fixture
def stalled(job):
    """A run whose two workers have each finished two parts, and whose children are stuck in a third."""
    job.write(["go " * 12_000] * 4 + ["stall " * 5_800] * 2)
    (job.folder / "gate").touch()
    job.start()
    job.pids = sorted(job.stalled(2))
    return job


@pytest.fixture
def slow():
    if not os.environ.get("TERSELY_TEST_FAULTS"):
        pytest.skip("slow: run `make test-faults`")


@pytest.fixture
def tersely(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "tersely", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)

    return run
