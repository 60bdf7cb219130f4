"""The two faults that need servers. The other six are in tests/faults."""

import os
import time

import pandas as pd
import psutil
import pytest

ARTICLES = 330
COMPRESS = ["compress", "--method", "lead", "--rate", 0.5]

# Beam waits 5 to 10 minutes for a store. With this on the path, it waits a second.
IMPATIENT = """
import sys, time

sleep = time.sleep
is_retry = lambda frame: frame.f_code.co_filename.endswith("retry.py")
time.sleep = lambda seconds: sleep(seconds / 600 if is_retry(sys._getframe(1)) else seconds)
"""


def assert_whole(result):
    assert sorted(pd.read_parquet(result / "documents")["id"]) == list(range(ARTICLES))
    assert len(pd.read_parquet(result / "rejected")) == 1  # the corpus's broken line
    assert not (result / ".tersely-work").exists()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("lost", ["one, and replaced", "both"])
def test_task_manager_killed(lost, flink, tersely, corpus, tmp_path):
    call = [*COMPRESS, corpus("articles", ARTICLES), "-o", "out", "--", *flink.options]
    driver = tersely.start(*call)
    work = tmp_path / "out/.tersely-work"
    tersely.wait_for(lambda: driver.poll() is not None or any(work.glob("records/*.json")))
    assert driver.poll() is None, driver.stdout.read()
    orphans = flink.kill("second") + (flink.kill("first") if lost == "both" else [])
    assert len(list(work.glob("records/*.json"))) < len(list(work.glob("rows/*")))
    assert orphans
    tersely.wait_for(lambda: all(map(has_ended, orphans)))
    if lost == "both":
        output = tersely.finish(driver, status=1)
        print(output)
        assert "task manager" in output and "same command continues" in output, output
        assert "\tat " not in output and not (tmp_path / "out/manifest.json").exists()
        flink.start("first")
        flink.start("second")
        flink.wait_until_ready()
        assert "parts were already done" in tersely.run(*call)
    else:
        flink.start("second")  # as Kubernetes or Compose would
        tersely.finish(driver)
        assert flink.get(f"jobs/{flink.jobs()[-1]['jid']}/exceptions")["exceptionHistory"]["entries"]
        flink.wait_until_ready()
    assert_whole(tmp_path / "out")


@pytest.mark.parametrize("outage", ["short", "long"])
def test_storage_down(outage, store, tersely, corpus, tmp_path):
    folder = store.new_folder()
    articles = store.put(f"{folder}/in.jsonl", corpus("articles", ARTICLES))
    call = [*COMPRESS, articles, "-o", f"{folder}/out", "--workers", 1, "--", store.option]
    path = tersely.environment["PYTHONPATH"]
    if outage == "long":
        (tmp_path / "hooks").mkdir()
        (tmp_path / "hooks/sitecustomize.py").write_text(IMPATIENT)
        path += f"{os.pathsep}{tmp_path / 'hooks'}"
    driver = tersely.start(*call, PYTHONPATH=path)
    tersely.wait_for(lambda: driver.poll() is not None or store.names(f"{folder}/out/.tersely-work/records"))
    assert driver.poll() is None, driver.stdout.read()
    store.stop()
    try:
        if outage == "short":
            time.sleep(10)
            assert driver.poll() is None, driver.stdout.read()
        else:
            output = tersely.finish(driver, status=1)
    finally:
        store.start()
    if outage == "short":
        tersely.finish(driver)
    else:
        print(output)
        assert "Once the store is back" in output and "Traceback" not in output, output
        assert "manifest.json" not in store.names(f"{folder}/out")
        assert "parts were already done" in tersely.run(*call)
    assert_whole(store.get(f"{folder}/out", tmp_path / "out"))
