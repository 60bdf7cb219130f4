"""Every pipeline reports the same Beam counters, and they agree with its manifest."""

import json

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from tersely.cli.main import main
from tersely.pipelines.runner import Runner

TEXT, SHORT = "The old dog barked loudly.", "The dog barked."
ROW = {"text": TEXT, "compressions": [SHORT], "article": TEXT, "abstract": SHORT}
ROW["questions"] = [{"question": "Who?", "answer": "dog"}]


@pytest.mark.parametrize(
    ("command", "words", "own"),
    [
        ("compress in.jsonl --method keep-all", 10, {"kept_words": 10}),
        ("align in.jsonl", 10, {"pairs": 2}),
        ("lm in.jsonl", 10, {"sentences": 2}),
        ("count in.jsonl", 16, {"pairs": 2}),
        ("evaluate in.jsonl --method keep-all --metric token_f1", 10, {"outputs": 2}),
        ("questions in.jsonl --method keep-all", 10, {"outputs": 2}),
    ],
)
def test_rows_words_and_rejects_are_counted(workspace, monkeypatch, command, words, own):
    counters = {}

    def run_here(runner, build, report, most_workers):
        runner.time_limit = None
        with beam.Pipeline(FnApiRunner()) as pipeline:
            build(pipeline)
        found = pipeline.result.metrics().query(beam.metrics.MetricsFilter().with_namespace("tersely"))
        counters.update({one.key.metric.name: one.committed for one in found["counters"]})

    monkeypatch.setattr(Runner, "run", run_here)
    workspace.write("in.jsonl", [ROW, dict.fromkeys(ROW), ROW])
    with pytest.raises(SystemExit, check=lambda exit: not exit.code):
        main([*command.split(), "-o", "out"])
    rows = {"rows_read": 3, "rows_written": 2, "rows_rejected": 1}
    assert counters.items() >= (rows | own | {"words_read": words, "parts_done": 1}).items()
    assert (
        json.loads((workspace.root / "out/manifest.json").read_text())["counts"].items()
        >= (rows | own).items()
    )
