"""`make test-flink` installs the servers, and runs these tests with no network but loopback."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from tersely.home import home

from .servers import KEY, PATIENCE, ROOT, SECRET, Flink, Store, kill, wait_for


def packets_with_no_route():
    lines = Path("/proc/net/snmp").read_text().splitlines()
    return int(dict(zip(lines[0].split(), lines[1].split(), strict=True))["OutNoRoutes"])


@pytest.fixture(scope="session")
def tools():
    if "TERSELY_TEST_TOOLS" not in os.environ:
        pytest.skip("needs servers and cloud libraries: run `make test-flink`")
    return Path(os.environ["TERSELY_TEST_TOOLS"]).absolute()


@pytest.fixture(scope="session")
def environment(tools, tmp_path_factory):
    """For every process that a test starts. It has none of the developer's own cloud settings."""
    if [name for _, name in socket.if_nameindex() if psutil.net_if_stats()[name].isup] != ["lo"]:
        pytest.fail("These tests start open servers. Run them through tests/cluster/isolate.py.")
    programs = tmp_path_factory.mktemp("bin")
    worker = programs / "tersely-worker"
    worker.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m tersely.pipelines.cluster_worker "$@"\n')
    worker.chmod(0o755)
    foreign = re.compile(r"AWS_|GOOGLE_|CLOUDSDK_|.*_proxy$", re.IGNORECASE)
    yield {name: value for name, value in os.environ.items() if not foreign.match(name)} | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(tools / "aws"),
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": "http://127.0.0.1:1",  # A call that loses Beam's options goes nowhere.
        "AWS_MAX_ATTEMPTS": "1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_GCE_CHECK": "true",
        "TERSELY_WORKER_MEGABYTES": "3000",
    }
    assert packets_with_no_route() == 0, "A program tried to reach another machine."


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """The home of another machine, which has the downloads but no staged model."""

    def make():
        folder = tmp_path_factory.mktemp("home")
        for path in home().glob("*"):
            if path.name not in ("staged", "scratch"):
                (folder / path.name).symlink_to(path)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def store(tools, environment, tmp_path_factory):
    server = Store(tools, tmp_path_factory.mktemp("store"), environment)
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="session")
def flink(tools, environment, new_home, tmp_path_factory):
    cluster = Flink(tools, tmp_path_factory.mktemp("flink"), environment, new_home)
    try:
        for name in ("jobmanager", "first", "second"):
            cluster.start(name)
        cluster.wait_until_ready()
        yield cluster
    finally:
        cluster.stop()


class Driver:
    """The `tersely` command, as a user runs it."""

    wait_for = staticmethod(wait_for)

    def __init__(self, folder, environment):
        self.folder, self.environment, self.started = folder, environment, []

    def start(self, *arguments, **variables):
        process = subprocess.Popen(
            [sys.executable, "-m", "tersely", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.started.append(process)
        return process

    def finish(self, process, status=0):
        output, _ = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, output
        assert KEY not in output and SECRET not in output
        return output

    def run(self, *arguments, status=0, **variables):
        return self.finish(self.start(*arguments, **variables), status)

    def rows(self, table):
        """Every value of a table, in an order that doesn't depend on the run."""
        frame = pd.read_parquet(self.folder / table)
        return sorted(frame.to_json(orient="records", lines=True, double_precision=15).splitlines())

    def manifest(self, result):
        return json.loads((self.folder / result / "manifest.json").read_text())


@pytest.fixture
def tersely(tmp_path, environment, new_home):
    driver = Driver(tmp_path, environment | {"TERSELY_HOME": new_home()})
    yield driver
    for process in driver.started:
        kill(process)


@pytest.fixture
def corpus(tmp_path):
    """Writes articles and pairs made of the demo's sentences. A part has about 50 articles, or 250 pairs."""
    texts = [json.loads(line)["text"] for line in (ROOT / "cli/demo.jsonl").read_text().splitlines()]

    def shorten(sentence, number):
        words = sentence.split()
        start = 3 + number % 5
        return " ".join(words[:start] + words[start + 1 + number % 3 : -1] + words[-1:])

    def write(name, count):
        rows = []
        for number in range(count):
            text = texts[number % len(texts)].replace(" the ", f" the {number + 2}th ", 1)
            first = text.partition(". ")[0] + "."
            if name == "pairs":
                rows.append({"text": first, "compressions": [shorten(first, number)]})
            else:
                rows.append({"id": number, "text": text, "abstract": shorten(first, number)})
        lines = [json.dumps(row) for row in rows]
        lines.insert(3, "{a line that is cut short")
        (path := tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
        return path

    return write
