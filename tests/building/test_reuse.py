import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
import tokenizers

from tersely import tokens
from tersely.pipelines import manifests, parts
from tersely.transforms import storage

WORDS = """
[steps.words]
command = "lm"
inputs = "@short/documents"
text-field = "compressed"
"""


def test_an_unchanged_step_is_reused_and_stored_once(project):
    first = project.build()
    assert (first["status"], first["latest"], project.ids()) == ("done", first["build"], ["a0", "b0", "c0"])
    project.rows(
        "a", "The old bridge over the river will close to all traffic for six weeks."
    )  # newer, but the same
    assert project.statuses("--workers", "1") == {"short": "reused"}
    assert (project.processed, project.ids(), project.copies()) == ([], ["a0", "b0", "c0"], 3)
    assert project.builds() == [first["build"], project.latest()["build"]]


def test_only_new_and_changed_files_are_processed_and_deleted_ones_leave(project):
    first = project.build()
    project.rows("b", "New words stand here.", "And here.")
    project.rows("d", "A new file.")
    storage.delete(f"{project.root}/in/c.jsonl")
    (step,) = project.build()["steps"]
    assert project.processed == ["b.jsonl", "d.jsonl"]
    assert all(
        change in step["reason"] for change in ("d.jsonl is new", "b.jsonl is changed", "c.jsonl is del")
    )
    assert (project.ids(), step["counts"]["rows_written"]) == (["a0", "b0", "b1", "d0"], 4)
    assert (project.ids(first), project.copies()) == (["a0", "b0", "c0"], 5)


def test_the_size_of_the_other_files_does_not_change_how_one_is_cut(local, monkeypatch):
    monkeypatch.setattr(parts, "_PART_SIZES", (40, 160))
    monkeypatch.setattr(parts, "_ENOUGH_PARTS", 4)
    local.rows("a", *["One two three four five."] * 3)
    local.build()
    local.rows("b", "Word " * 1000)
    local.build()
    assert local.processed == ["b.jsonl"]


def test_a_file_that_brings_a_column_leaves_the_others_done(project):
    project.build()
    project.rows("d", "A new file.", topic=7)
    project.build()
    assert project.processed == ["d.jsonl"]
    assert project.table().sort_by("id")["topic"].to_pylist() == [None, None, None, 7]
    storage.delete(f"{project.root}/in/d.jsonl")
    project.rows("e", "Another.")
    project.build()
    assert (project.processed, "topic" in project.table().column_names) == (["e.jsonl"], False)


def test_a_changed_setting_redoes_the_step_but_a_changed_gate_or_spelling_does_not(local):
    local.build()
    local.recipe(
        steps='[steps.renamed]\nrate = 0.5\nMETHOD = "lead"\ninput = ["./in/"]\ncommand = "compress"'
    )
    assert local.statuses() == {"renamed": "reused"}
    local.recipe("gates.min_rows = 3")
    assert local.statuses() == {"short": "reused"}
    local.recipe("sentences = true")
    assert local.build()["steps"][0]["reason"] == "its settings changed"
    assert len(local.processed) == 3


def test_a_later_step_redoes_only_the_parts_that_changed(project):
    project.recipe(WORDS)
    project.build()
    project.rows("b", "Zebras stand here today.")
    assert project.statuses() == {"short": "ran", "words": "ran"}
    assert len(project.processed) == 2
    folder = project.latest()["steps"][1]["folder"]
    assert b"zebras" in storage.read(f"{folder}/model.arpa").lower()
    assert list(storage.list_files(f"{folder}/frequencies"))
    assert project.statuses() == {"short": "reused", "words": "reused"}


def test_a_model_from_one_step_serves_the_next(project):
    pairs = [{"original": f"The old {noun} fell down.", "compressed": f"The {noun} fell."} for noun in "xyz"]
    project.write("pairs/a.jsonl", "\n".join(map(json.dumps, pairs)))
    project.write("pairs/b.jsonl", json.dumps(pairs[0]))
    steps = """
[steps.short]
command = "compress"
inputs = "in"
method = "markov-grammar"
model = "@model"
[steps.model]
command = "count"
inputs = "pairs"
"""
    project.recipe(steps=steps)
    assert list(project.statuses()) == ["model", "short"]
    project.rows("b", "The old bridge fell down.")
    assert (project.statuses(), project.processed) == ({"model": "reused", "short": "ran"}, ["b.jsonl"])
    project.write("pairs/a.jsonl", json.dumps(pairs[1]))
    project.build()
    assert project.processed == ["a.jsonl", "a.jsonl", "b.jsonl", "c.jsonl"]


def test_a_file_that_an_option_names_is_an_input_too(local):
    local.write("pairs.jsonl", json.dumps({"original": "A b c d.", "compressed": "A b."}))
    local.write("theirs.txt", "A b.\n")
    step = '[steps.evaluate]\npairs = "pairs.jsonl"\nsystem.theirs = "theirs.txt"\nmetric = "token_f1"\n'
    local.recipe(steps=step + "resamples = 100\ngates.min_score.token_f1 = 0.9")
    assert local.build()["steps"][0]["gates"][0]["value"] == 1
    local.write("theirs.txt", "c d.\n")
    assert "min_score token_f1 of theirs is set to 0.9" in local.build(status=1)["error"]


def test_a_local_build_is_a_plain_folder_and_may_be_moved(local, tmp_path):
    local.build()
    local.root = shutil.move(local.root, tmp_path / "moved").as_posix()
    assert len(pd.read_parquet(f"{local.root}/out/latest/short/documents")) == 3
    local.rows("a", "Changed words.")
    local.build()
    assert local.processed == ["a.jsonl"]


def test_tables_are_copied_into_a_remote_build_on_request(remote):
    remote.recipe(top="copy_tables = true")
    summary = remote.build()
    assert summary["steps"][0]["tables"]["documents"] == f"{summary['folder']}/short/documents"
    assert remote.ids() == ["a0", "b0", "c0"]


def test_a_stored_file_that_is_damaged_is_made_again(local):
    local.build()
    min(Path(local.output, "latest/short/documents").iterdir()).write_bytes(b"saved over")
    local.build()
    assert (len(local.processed), local.ids()) == (1, ["a0", "b0", "c0"])


def test_a_result_is_not_trusted_if_its_input_changed_while_it_ran(local):
    local.before_part = lambda: local.rows("z", "Late.")
    local.build()
    local.before_part = lambda: None
    storage.delete(f"{local.root}/in/z.jsonl")
    assert (local.statuses(), local.processed) == ({"short": "ran"}, [])


def test_a_damaged_file_of_a_build_that_never_was_latest_is_made_again(local):
    local.recipe("gates.min_rows = 9")
    min(Path(local.build(status=1)["folder"], "short/documents").iterdir()).write_bytes(b"")
    local.recipe()
    local.build()
    assert (len(local.processed), local.ids()) == (1, ["a0", "b0", "c0"])


def test_a_damaged_file_of_a_merge_is_made_again(local):
    row = {"article": "The old bridge by the river fell down.", "abstract": "The bridge fell down."}
    local.write("articles.jsonl", json.dumps(row))
    local.recipe(steps='[steps.align]\ninputs = "articles.jsonl"\nsplit = [80, 10, 10]')
    local.build()
    pairs = local.table(table="pairs", step="align")
    min(Path(local.output, "latest/align/pairs").iterdir()).write_bytes(b"saved over")
    local.build()
    assert (local.processed, local.table(table="pairs", step="align")) == ([], pairs)


def test_a_file_that_keeps_its_size_and_date_is_still_seen_to_change(local):
    path = Path(local.root, "in/a.jsonl")
    before = path.stat()

    def swap(old, new):
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    local.before_part = lambda: swap("old", "new")
    local.build()
    local.before_part = lambda: None
    swap("new", "old")
    assert local.statuses() == {"short": "ran"}
    swap("old", "big")
    assert (local.statuses(), local.processed) == ({"short": "ran"}, ["a.jsonl"])


@pytest.mark.parametrize("file", ["guards/rule.py", "models/neural/model.json"])
def test_other_code_under_the_same_version_number_reuses_nothing(local, tmp_path, monkeypatch, file):
    assert {"tersely", "cli", "transforms"} <= {folder.name for folder in manifests._code_folders()}
    monkeypatch.setattr(manifests, "_code_folders", lambda: [tmp_path / "code"])
    monkeypatch.setattr(manifests, "_hash_code", manifests._hash_code.__wrapped__)
    for content in (b"1", b"2"):
        storage.write(str(tmp_path / "code" / file), content)
        summary = local.build()
    assert (summary["steps"][0]["reason"], len(local.processed)) == ("Tersely or a library changed", 3)


def test_a_tokenizer_that_changes_on_the_hub_redoes_the_step(local, tmp_path, monkeypatch):
    local.recipe(steps='[steps.compress]\ninputs = "in"\nmethod = "lead"\nmax_tokens = 5\ntokenizer = "a/b"')
    monkeypatch.setattr(tokens, "_download", lambda _: tmp_path / "tokenizer.json")
    for word in ("old", "new"):
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, word: 1}, "?"))
        tokenizer.save(str(tmp_path / "tokenizer.json"))
        assert (local.statuses(), len(local.processed)) == ({"compress": "ran"}, 3)
    assert local.statuses() == {"compress": "reused"}


def test_a_build_watches_the_files_that_its_command_reads(remote):
    remote.write("in1/other.jsonl", '{"id": "other", "text": "The name would match as a pattern."}')
    remote.recipe(steps='[steps.short]\ncommand = "compress"\ninputs = "in[1]"\nmethod = "lead"\nrate = 0.5')
    for name in ("first", "second"):
        remote.write("in[1]/a.jsonl", json.dumps({"id": name, "text": "Some words."}))
        assert remote.ids(remote.build()) == [name]


def test_a_dry_run_tells_the_plan_and_writes_nothing(project):
    project.recipe(WORDS)
    project.build("--dry-run")
    assert (project.files(), project.processed) == ({}, [])
    project.build()
    project.build("--dry-run")
    assert project.printed.split() == ["short", "(compress)", "reuse", "words", "(lm)", "reuse"]
    project.rows("a", "Changed.")
    before = project.files()
    project.build("--dry-run")
    assert "a.jsonl is changed\nwords (lm)        run, as it reads short" in project.printed
    assert project.files() == before


def test_commands_of_every_kind_chain_on_an_object_store(remote):
    pair = {"original": "The old bridge by the river fell down.", "compressed": "The bridge fell down."}
    remote.write("pairs.jsonl", json.dumps(pair))
    steps = """
train = { inputs = "pairs.jsonl", method = "word-based" }
evaluate = { inputs = "pairs.jsonl", model.ours = "@train", rate = 0.5, metric = "token_f1", resamples = 100 }
sheets = { command = "ratings export", inputs = "@evaluate", sentences = 1, raters = 1 }
summarize = { inputs = "in/a.jsonl", max-words = 8, gates.max_rate = 0.6 }
report = { inputs = "@summarize" }
"""
    remote.recipe(steps=f"[steps]{steps}")
    assert set(remote.statuses().values()) == {"ran"}
    assert set(remote.statuses().values()) == {"reused"}
    folders = {step["name"]: step["folder"] for step in remote.latest()["steps"]}
    assert b"bridge" in storage.read(f"{folders['report']}/report.html")
    assert list(storage.list_files(f"{folders['sheets']}/sheets"))
