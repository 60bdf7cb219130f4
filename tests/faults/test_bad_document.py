"""Each real command meets a document that crashes its process. test_bundle_retried.py has a quick case."""

import ctypes
import json
import sys

import cloudpickle
import pandas as pd
import pytest

from tersely.cli.main import main
from tersely.transforms import process_parts
from tersely.transforms.isolation import Isolated

cloudpickle.register_pickle_by_value(sys.modules[__name__])

TEXTS = ["The old dog barked loudly.", "The poison cat slept soundly.", "A small bird sang sweetly."]
SHORTS = ["The dog barked.", "The cat slept.", "A bird sang."]
ROWS = [
    {"text": text, "compressions": [short], "article": text, "abstract": short}
    | {"questions": [{"question": "How?", "answer": text.split()[-1]}]}
    for text, short in zip(TEXTS, SHORTS, strict=True)
]


class Poisoned:
    """The command's own job, except that one word crashes it."""

    def __init__(self, process):
        self.process, self.warm_up = process, process.warm_up
        if hasattr(process, "documents"):
            self.documents = process.documents

    def __call__(self, rows):
        if any("poison" in text for text in rows.texts()):
            ctypes.string_at(0)
        return self.process(rows)


def write(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize(
    "command",
    [
        "compress in.jsonl --rate 0.6",
        "align in.jsonl --split 80,10,10",
        "lm in.jsonl",
        "count in.jsonl",
        "evaluate in.jsonl --method lead --match-length",
        "questions in.jsonl --method lead --rate 0.6",
    ],
)
def test_a_document_that_crashes_is_rejected_in_the_same_run(slow, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(process_parts, "Isolated", lambda process, limit: Isolated(Poisoned(process), limit))
    write(tmp_path / "in.jsonl", ROWS)
    with pytest.raises(SystemExit, check=lambda exit: not exit.code):
        main([*command.split(), "-o", "out"])
    (rejected,) = pd.read_parquet("out/rejected").to_dict("records")
    assert (rejected["file"], rejected["row"]) == ("in.jsonl", 2)
    assert rejected["content"].startswith(TEXTS[1])
    assert rejected["reason"] == "It crashed its process (SIGSEGV)."
    counts = json.loads((tmp_path / "out/manifest.json").read_text())["counts"]
    assert [counts[f"rows_{kind}"] for kind in ("read", "written", "rejected", "crashed")] == [3, 2, 1, 1]


def test_a_document_that_passes_the_time_limit_is_rejected(slow, tersely, tmp_path):
    """The user's own regular expression takes for ever on it."""
    write(tmp_path / "in.jsonl", [{"id": 1, "text": TEXTS[0]}, {"id": 2, "text": f"It was {'x' * 80}."}])
    run = tersely("compress", "in.jsonl", "-o", "out", "--protect", "(x+)+y", "--time-limit", 3)
    assert run.returncode == 0, run.stderr
    assert list(pd.read_parquet(tmp_path / "out/documents")["id"]) == [1]
    (rejected,) = pd.read_parquet(tmp_path / "out/rejected").to_dict("records")
    assert (rejected["id"], "time limit of 3 s" in rejected["reason"]) == (2, True)
