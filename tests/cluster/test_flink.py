"""Each pipeline on a real Flink cluster, against the same command on local workers."""

import signal
from pathlib import Path

import pytest

MODEL = Path(__file__).parents[1] / "samples/mcdonald-model-1"

PIPELINES = {
    "align": (("articles", 200), "--article-field text --split 80,10,10", "pairs train dev test"),
    "count": (("pairs", 520), "", "rules"),
    "compress": (("articles", 120), "--rate 0.6 --sentences", "documents sentences"),
    "evaluate": (("pairs", 420), "--method neural --method lead --match-length --resamples 50", "outputs"),
}


def assert_both_worked(flink, job):
    parts = flink.parts_by_manager(job)
    print(f"{job['name']}: {job['duration'] / 1000:.0f} s, parts by task manager: {parts}")
    assert job["state"] == "FINISHED"
    assert parts.keys() == {"first", "second"} and all(parts.values())


@pytest.mark.parametrize("command", PIPELINES)
def test_a_pipeline_gives_the_rows_of_a_local_run(command, flink, tersely, corpus):
    data, options, tables = PIPELINES[command]
    call = [command, corpus(*data), *options.split(), "-o"]
    earlier = len(flink.jobs())
    tersely.run(*call, "on-flink", "--", *flink.options)
    tersely.run(*call, "local", "--workers", 1)

    assert_both_worked(flink, flink.jobs()[earlier])
    for table in [*tables.split(), "rejected"]:
        assert tersely.rows(f"on-flink/{table}") == tersely.rows(f"local/{table}") != []
    if command == "evaluate":
        assert tersely.rows("on-flink/scores.parquet") == tersely.rows("local/scores.parquet") != []
    for key in ("counts", "settings", "models", "files"):
        assert tersely.manifest("on-flink")[key] == tersely.manifest("local")[key]


def test_short_run_with_input_model_and_output_on_s3(flink, store, tersely, corpus, tmp_path):
    folder, articles = store.new_folder(), corpus("articles", 70)
    model = store.put(f"{folder}/model", MODEL)
    call = ["compress", store.put(f"{folder}/in.jsonl", articles), "--method", "mcdonald", "--rate", 0.6]
    # At DEBUG, botocore would log each request with its key.
    beam = [*flink.options, store.option, "--default_sdk_harness_log_level=DEBUG"]
    tersely.run(*call, "--model", model, "-o", f"{folder}/out", "--", *beam, "--object_reuse")
    tersely.run("compress", articles, *call[2:], "--model", MODEL, "-o", "local", "--workers", 1)

    assert_both_worked(flink, flink.jobs()[-1])
    result = store.get(f"{folder}/out", tmp_path / "on-flink")
    assert tersely.rows("on-flink/documents") == tersely.rows("local/documents")
    assert len(tersely.rows("on-flink/documents")) == 70
    manifest = tersely.manifest("on-flink")
    assert manifest["settings"]["model"] == model
    assert manifest["models"] == tersely.manifest("local")["models"]
    assert sorted(store.names(f"{folder}/out")) == sorted([*manifest["files"], "manifest.json"])
    # Each task manager has a home of its own, and so had to fetch the model.
    assert len(list(tmp_path.parent.glob("home*/staged/*/model/model.json"))) >= 3
    written = flink.logs() + (result / "manifest.json").read_text()
    assert "Pipeline_options" in written
    assert not any(secret in written for secret in store.secrets)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--parallelism=3", "has 2 slots"),
        ("--flink_version=1.19", "runs 1.20"),
        ("--flink_job_server_jar=missing.jar", "job server didn't start"),
        ("--number_of_retries=3", "no option --number_of_retries"),
    ],
)
def test_what_does_not_fit_the_cluster_is_refused(option, message, flink, tersely, corpus):
    earlier = len(flink.jobs())
    output = tersely.run(
        "compress", corpus("articles", 1), "-o", "out", "--", *flink.options, option, status=2
    )
    assert message in output
    assert len(flink.jobs()) == earlier and not (tersely.folder / "out").exists()


def test_a_worker_that_cannot_start_is_reported_plainly(flink, tersely, corpus):
    wrong = '--environment_config={"command": "no-such-worker"}'
    output = tersely.run("lm", corpus("articles", 1), "-o", "out", "--", *flink.options, wrong, status=1)
    print(output)
    assert "A worker didn't start" in output and "ERROR" not in output, output


def test_stopping_the_driver_cancels_its_job(flink, tersely, corpus):
    driver = tersely.start("compress", corpus("articles", 2000), "-o", "out", "--", *flink.options)
    tersely.wait_for(lambda: driver.poll() or (flink.jobs() and flink.jobs()[-1]["state"] == "RUNNING"))
    driver.send_signal(signal.SIGTERM)
    tersely.finish(driver, status=128 + signal.SIGTERM)
    tersely.wait_for(lambda: flink.jobs()[-1]["end-time"] > 0)
    assert flink.jobs()[-1]["state"] == "CANCELED"
