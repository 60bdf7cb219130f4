"""Inputs, outputs and models on a real S3 server, with local workers."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

SAMPLES = Path(__file__).parents[1] / "samples"


def test_short_calls_of_the_storage_layer(store, environment, tmp_path):
    """One process for them all: each would take seconds to import Beam."""
    command = [sys.executable, Path(__file__).with_name("s3_calls.py"), store.new_folder(), store.option]
    variables = environment | {"TERSELY_HOME": str(tmp_path), "READER": store.reader}
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not any(secret in done.stdout + done.stderr for secret in store.secrets)


def test_each_format_is_read_and_a_result_is_replaced(store, tersely, tmp_path):
    folder, texts = store.new_folder() + "/a [folder]", {n: f"Text {n} has five words." for n in range(4)}
    (files := tmp_path / "in").mkdir()
    (files / "a.jsonl.gz").write_bytes(gzip.compress(json.dumps({"id": "0", "text": texts[0]}).encode()))
    (files / "b.csv").write_text(f"id,text\n1,{texts[1]}\n")
    pd.DataFrame({"id": ["2", "3"], "text": [texts[2], texts[3]]}).to_parquet(files / "c.parquet")
    store.put(f"{folder}/in", files)
    call = ["-o", f"{folder}/out", "--method", "lead", "--workers", 1]
    # With local workers a credential may be an option, and still reaches no manifest.
    key, secret = store.secrets
    beam = ["--", store.option, f"--s3_access_key_id={key}", f"--s3_secret_access_key={secret}"]

    tersely.run("compress", f"{folder}/in", *call, *beam)
    first = pd.read_parquet(store.get(f"{folder}/out", tmp_path / "first") / "documents")
    assert dict(zip(first["id"].astype(int), first["text"], strict=True)) == texts
    assert secret not in (tmp_path / "first/manifest.json").read_text()

    assert "--overwrite" in tersely.run("compress", f"{folder}/in", *call, *beam, status=2)
    tersely.run("compress", f"{folder}/in/b.csv", *call, "--overwrite", *beam)
    assert list(pd.read_parquet(store.get(f"{folder}/out", tmp_path / "second") / "documents")["id"]) == ["1"]
    assert sorted(store.names(f"{folder}/out")) == sorted(
        [*tersely.manifest("second")["files"], "manifest.json"]
    )


def test_models_are_made_merged_and_used_in_a_bucket(store, tersely, corpus, tmp_path):
    folder, beam = store.new_folder(), ["--", store.option]
    articles = store.put(f"{folder}/articles.jsonl", corpus("articles", 8))
    pairs = store.put(f"{folder}/pairs.jsonl", corpus("pairs", 16))
    one = ["--workers", 1]
    tersely.run("lm", articles, "-o", f"{folder}/lm", *one, *beam)
    tersely.run("count", pairs, "-o", f"{folder}/counts", *one, *beam)
    tersely.run("count", f"{folder}/counts", "-o", f"{folder}/merged", *one, *beam)
    tersely.run("train", pairs, "--method", "decision-tree", "-o", f"{folder}/tree", *beam)

    def evaluate(root, output):
        models = [
            "--model",
            f"grammar={root}/merged",
            "--model",
            f"tree={root}/tree",
            "--method",
            "word-based",
        ]
        options = ["--language-model", f"{root}/lm", "--rate", 0.7, "--resamples", 20, "-o", output]
        tersely.run("evaluate", f"{root}/pairs.jsonl", *models, *options, *one, *beam)

    evaluate(folder, "remote")
    evaluate(store.get(folder, tmp_path / "copy"), "local")
    outputs = [pd.read_parquet(tmp_path / name / "outputs") for name in ("remote", "local")]
    pd.testing.assert_frame_equal(*(frame.drop(columns="file", errors="ignore") for frame in outputs))
    assert tersely.manifest("remote")["models"] == tersely.manifest("local")["models"]
    assert "staged" not in json.dumps(tersely.manifest("remote"))


@pytest.mark.parametrize("wrong", ["input", "output", "model"])
def test_a_missing_bucket_is_a_wrong_call(wrong, store, tersely, corpus):
    paths = {"input": corpus("articles", 1), "output": "out", "model": SAMPLES / "mcdonald-model-1"}
    paths[wrong] = "s3://misspelt/path"
    call = [paths["input"], "-o", paths["output"], "--method", "mcdonald", "--model", paths["model"]]
    output = tersely.run("compress", *call, "--", store.option, status=2)
    assert output.startswith("Error: There is no bucket 'misspelt'"), output
    assert not (tersely.folder / "out").exists()
