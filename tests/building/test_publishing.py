import json
import os
import signal
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tersely.errors import TerselyError
from tersely.pipelines.building import turns
from tersely.pipelines.building.history import History
from tersely.schemas.build import StepRecord, Summary
from tersely.transforms import storage

SAMPLE = Path(__file__).parents[1] / "samples/build-1"


def fail_at_second_part(project, failure):
    def before_part():
        if project.processed:
            project.before_part = lambda: None
            failure()

    project.before_part = before_part


def full_disk():
    raise OSError("No space left on device")


@pytest.mark.parametrize(
    ("failure", "exit", "status"),
    [
        (full_disk, 1, "failed"),
        (lambda: 1 / 0, 1, "failed"),
        (lambda: signal.raise_signal(signal.SIGTERM), 130, "stopped"),
    ],
)
def test_a_failed_build_leaves_the_last_good_one_and_the_next_continues(project, failure, exit, status):
    project.recipe(top="keep = 1")
    good = project.build()
    before = project.files()
    for name in "abc":
        project.rows(name, "New.", "Newer.")
    fail_at_second_part(project, failure)
    summary = project.build(status=exit)
    assert (summary["status"], summary["latest"]) == (status, good["build"])
    assert summary["error"]
    assert project.files().items() >= before.items()
    project.build()
    assert (project.processed, len(project.ids())) == (["b.jsonl", "c.jsonl"], 6)


@pytest.mark.parametrize(
    ("gate", "value"),
    [("max_rejected = 0.2", 0.25), ("min_rate = 0.95", None), ("max_rate = 0.4", None), ("min_rows = 4", 3)],
)
def test_latest_stays_when_a_gate_fails_and_later_steps_do_not_run(local, gate, value):
    good = local.build()
    local.rows("d", None)
    local.recipe(f'gates.{gate}\n[steps.lm]\ninputs = "in"')
    summary = local.build(status=1)
    assert (summary["status"], [step["status"] for step in summary["steps"]]) == ("gated", ["ran", "skipped"])
    counts = summary["steps"][0]["counts"]
    assert summary["steps"][0]["gates"][0]["value"] == (
        value or counts["kept_words"] / counts["source_words"]
    )
    assert local.latest()["build"] == Path(local.output, "latest").readlink().name == good["build"]
    assert summary["build"].endswith("-failed")
    assert f"The steps that finished are in {summary['folder']}" in local.messages
    assert local.table(summary, "rejected")["id"].to_pylist() == ["d0"]
    assert local.statuses(status=1)["short"] == "reused"


def test_pruning_removes_only_what_no_kept_build_uses(project):
    project.recipe(top="keep = 2")
    project.write("out/notes.txt", "mine")
    builds = []
    for version in range(4):
        project.rows("a", *["Words."] * (version + 1))
        builds.append(project.build())
    assert project.builds() == [one["build"] for one in builds[2:]]
    assert [len(project.ids(one)) for one in builds[2:]] == [5, 6]
    assert (project.copies(), builds[3]["pruned"]) == (4, [builds[1]["build"]])
    assert storage.read(f"{project.output}/notes.txt") == b"mine"


def test_a_build_is_named_after_the_last_though_the_clock_is_behind(local):
    ahead = f"{datetime.now(UTC) + timedelta(minutes=30):%Y-%m-%dT%H%M%SZ}"
    for name in (ahead, "2999-01-01T000000Z"):
        local.write(f"out/{name}/build.json", (SAMPLE / "build.json").read_bytes())
    assert ahead < local.build()["build"] < "2999"


def test_failures_never_push_out_a_good_build_and_do_not_pile_up(project):
    good = project.build()
    project.recipe("gates.min_rows = 9", top="keep = 1")
    for version in range(3):
        project.rows("a", f"Version {version}.")
        failed = project.build(status=1)
    assert project.builds() == sorted([good["build"], failed["build"]])
    assert (project.ids(), project.copies()) == (["a0", "b0", "c0"], 4)


def test_nothing_is_swept_while_a_kept_build_is_unreadable(remote):
    first = remote.build()
    storage.write(f"{first['folder']}/build.json", b"{")
    remote.rows("a", "Changed.")
    remote.build()
    assert "left to a later build" in remote.messages
    assert remote.ids(first) == ["a0", "b0", "c0"]


def test_a_build_killed_while_it_publishes_is_not_latest_and_is_pruned(project, monkeypatch):
    project.recipe(top="keep = 1")
    good = project.build()
    with monkeypatch.context() as patch:
        patch.setattr(History, "_lay_out", lambda *_: signal.raise_signal(signal.SIGTERM))
        project.build(status=130)
    assert (project.latest()["build"], len(project.builds())) == (good["build"], 2)
    last = project.build()
    assert project.builds() == [last["build"]]


def test_a_second_build_gives_up_after_its_wait(project):
    with turns.turn(f"{project.output}/tersely-store", 0, print):
        assert project.build("--wait", "0", status=1)["status"] == "busy"
    assert project.builds() == []
    project.build("--wait", "0")


@pytest.fixture
def hurried(monkeypatch):
    for name, seconds in {"BEAT_SECONDS": 0.01, "POLL_SECONDS": 0.01}.items():
        monkeypatch.setattr(turns, name, seconds)


def test_builds_that_start_together_take_turns(project, hurried):
    inside, overlaps, start = [], [], threading.Barrier(4)

    def work():
        start.wait()
        with turns.turn(project.output, 60, lambda _: None):
            inside.append(1)
            time.sleep(0.03)
            overlaps.append(len(inside))
            inside.pop()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert overlaps == [1] * 4


def test_a_dead_builds_claim_is_taken_over(remote, hurried, monkeypatch):
    monkeypatch.setattr(turns, "DEAD_SECONDS", 0.05)
    storage.write(f"{remote.output}/tersely-store/claims/dead", b"7")
    assert remote.build()["status"] == "done"
    assert not [path for path in remote.files() if "/claims/" in path]


def test_a_build_that_was_taken_for_dead_publishes_nothing(remote):
    claims = f"{remote.output}/tersely-store/claims"
    remote.before_part = lambda: storage.delete_folder(claims)
    assert "another took its turn" in remote.build(status=1)["error"]
    assert remote.builds() == []
    with pytest.raises(TerselyError), turns.turn(remote.output, 0, print) as check:
        storage.write(f"{remote.output}/claims/other", b"0")
        check()


def test_the_summary_goes_to_a_file_too_and_holds_no_credential(local, tmp_path):
    local.recipe(top='beam = ["--s3_access_key_id=AKIAEXAMPLE", "--s3_secret_access_key=hunter2hunter2"]')
    summary = local.build("--summary", str(tmp_path / "summary.json"))
    assert json.loads((tmp_path / "summary.json").read_text()) == summary
    assert "hunter2" not in local.printed + local.messages + str(local.files())


def test_no_message_holds_a_credential(local, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2hunter2")
    local.before_part = lambda: {}["hunter2hunter2"]
    assert "***" in local.build(status=1)["error"]
    assert "hunter2" not in local.printed + local.messages + str(local.files())
    local.recipe(steps='[steps.lm]\ninputs = "bucket://me:hunter3@name"')
    assert "has a credential" in local.build("-o", "bucket://me:hunter3@name/out", status=2)["error"]
    assert "hunter3" not in local.printed + local.messages


def test_a_link_that_can_not_be_moved_keeps_its_build(local, monkeypatch):
    local.recipe(top="keep = 1")
    local.build()
    monkeypatch.setattr(Path, "symlink_to", lambda *_, **__: full_disk())
    local.build()
    assert "left to a later build" in local.messages
    assert Path(local.output, "latest/short/manifest.json").is_file()


def test_stored_samples_open():
    summary = Summary.model_validate_json((SAMPLE / "build.json").read_bytes())
    record = StepRecord.model_validate_json((SAMPLE / "record.json").read_bytes())
    assert (summary.status, summary.steps[0].result) == ("done", record.name)
    assert summary.steps[0].gates[0].passed
    assert record.files["manifest.json"].sha256
    assert record.counts == summary.steps[0].counts


def test_a_stored_recipe_builds(local):
    local.write("recipe.toml", (SAMPLE / "recipe.toml").read_bytes())
    assert local.build()["steps"][0]["gates"][0] == {
        "gate": "max_rejected",
        "limit": 0.1,
        "value": 0,
        "passed": True,
    }
    assert os.path.samefile(f"{local.output}/latest", local.latest()["folder"])  # noqa: PTH121
