import ipaddress
import json
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

from tersely.errors import UsageError
from tersely.pipelines.runner import Runner

JOB = Path(__file__).with_name("stalling_job.py")
PATIENCE = 120  # seconds; only a hang takes this long


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "hung"
        time.sleep(0.05)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def stalled(tmp_path):
    """A run whose two workers have each finished two parts, and are stuck in a third."""
    texts = ["go " * 12_000] * 4 + ["stall " * 5_800] * 2
    lines = (json.dumps({"id": number, "text": text}) for number, text in enumerate(texts))
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    (tmp_path / "gate").touch()
    command = [sys.executable, JOB, tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as driver:
        try:
            wait_for(lambda: len(list(tmp_path.glob("stalled-*"))) == 2 or driver.poll() is not None)
            assert driver.poll() is None, driver.stderr.read()
            pids = [int(path.name.removeprefix("stalled-")) for path in tmp_path.glob("stalled-*")]
            children = psutil.Process(driver.pid).children(recursive=True)
            yield SimpleNamespace(
                driver=driver, pids=pids, children=children, command=command, folder=tmp_path
            )
        finally:
            driver.kill()


def last_words(run):
    _, errors = run.driver.communicate(timeout=PATIENCE)
    wait_for(lambda: all(map(has_ended, run.children)))
    assert run.driver.returncode != 0
    assert not (run.folder / "out/manifest.json").exists()
    assert "RpcError" not in errors
    return errors


def test_a_killed_driver_leaves_no_workers_and_the_run_continues(stalled):
    stalled.driver.kill()
    last_words(stalled)
    (stalled.folder / "gate").unlink()
    subprocess.run(stalled.command, check=True, timeout=PATIENCE)
    documents = pd.read_parquet(stalled.folder / "out/documents").sort_values("id")
    assert list(documents["id"]) == [0, 1, 2, 3, 4, 5]
    assert list(documents["pid"].isin(stalled.pids)) == [True] * 4 + [False] * 2


def test_a_dead_worker_ends_the_run(stalled):
    psutil.Process(stalled.pids[0]).kill()
    assert "A worker died" in last_words(stalled)


def test_a_failure_in_one_worker_does_not_wait_for_the_other(stalled):
    (stalled.folder / "gate").write_text(f"fail {max(stalled.pids)}")
    assert "A worker failed: No space left on device\n" in last_words(stalled)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send Ctrl-C to one process")
def test_a_run_listens_only_on_loopback_and_ends_on_ctrl_c(stalled):
    sockets = psutil.Process(stalled.driver.pid).net_connections()
    addresses = [ipaddress.ip_address(s.laddr.ip) for s in sockets if s.status == psutil.CONN_LISTEN]
    assert addresses
    assert all((getattr(address, "ipv4_mapped", None) or address).is_loopback for address in addresses)
    stalled.driver.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in last_words(stalled)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--runner=DaskRunner"], "can lose rows"),
        (["--runner=NoSuchRunner"], "NoSuchRunner"),
        (["--rate", "0.5"], "no option --rate"),
        (["more.csv"], "'more.csv' is no option"),
        (["--direct_num_workers=4"], "--workers"),
        (["--num_workers=many"], "refused an option"),
    ],
)
def test_wrong_beam_options_are_refused(arguments, message):
    with pytest.raises(UsageError, match=message):
        Runner(1, arguments)
