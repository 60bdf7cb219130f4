"""Each pipeline, run again after a failure, does only what was left, and gives what one run gives."""

import os
import shutil
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from tersely.cli.main import main
from tersely.errors import ModelError
from tersely.methods.mcdonald import mira
from tersely.methods.mcdonald import training as mcdonald
from tersely.pipelines import count, job, parts, scored_rows
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.runner import Runner
from tersely.schemas.manifest import PartRecord
from tersely.syntax.parser import Parser
from tersely.syntax.spacy_model import locate
from tersely.transforms.process_parts import process_part

SAMPLES = Path(__file__).parents[1] / "samples"
ROWS = [
    {
        "text": f"The old {noun} by the river fell down on Monday.",
        "compressions": [f"The {noun} fell down."],
        "questions": [{"question": "What fell?", "answer": noun, "answer_start": 8}],
    }
    for noun in ("bridge", "tower", "wall")
]
COMMANDS = {
    "compress": "--method lead --rate 0.5",
    "summarize": "--max-words 6",
    "align": "--article-field text --abstract-field compressions --split 80,10,10",
    "lm": "",
    "count": "",
    "evaluate": "--method lead --rate 0.5 --metric token_f1 --resamples 100",
    "questions": "--method lead --rate 0.5 --resamples 100",
}


def tersely(words):
    with pytest.raises(SystemExit) as end:
        main(words.split())
    return end.value.code


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != "manifest.json")
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def full_disk(*_):
    raise OSError("No space left on device")


@pytest.fixture
def done(workspace, monkeypatch):
    """The parts that were processed. While `stop` is among them, the run fails after its next."""
    names = []

    def process(job, parts, unfinished, folder, runner, progress):
        for part in unfinished:
            names.append(process_part(part.name, folder.work, job.process))
            if "stop" in names:
                names.remove("stop")
                full_disk()

    def run(self, build, *_, **__):
        with beam.Pipeline(FnApiRunner()) as pipeline:
            build(pipeline)

    monkeypatch.setattr(job, "_process", process)
    monkeypatch.setattr(Runner, "run", run)
    monkeypatch.setattr(parts, "_PART_SIZES", (1,))
    monkeypatch.setattr(count, "_PART_PAIRS", 1)
    monkeypatch.setattr(scored_rows, "_LEAST_PART_CHARACTERS", 1)
    workspace.write("in.jsonl", ROWS)
    return names


@pytest.mark.parametrize("command", COMMANDS)
def test_no_part_is_done_twice_whether_a_run_fails_among_its_parts_or_after_them(done, monkeypatch, command):
    words = f"{command} in.jsonl {COMMANDS[command]} -o"
    done.append("stop")
    assert (tersely(f"{words} out"), len(done)) == (1, 1)
    with monkeypatch.context() as patch:
        patch.setattr(ResultFolder, "_move_in", full_disk)
        assert (tersely(f"{words} out"), len(done)) == (1, 3)
    assert (tersely(f"{words} out"), len(done)) == (0, 3)
    assert tersely(f"{words} whole") == 0
    assert files("out") == files("whole")


def test_a_part_with_a_slow_document_is_tried_again_only_with_more_time(done, monkeypatch):
    words = "lm in.jsonl -o out --time-limit"
    monkeypatch.setattr(ResultFolder, "publish", full_disk)
    tersely(f"{words} 5")
    path = Path(f"out/.tersely-work/records/{done[0]}.json")
    record = PartRecord.model_validate_json(path.read_bytes())
    record.counts["rows_timed_out"], record.time_limit = 1, 5
    path.write_text(record.model_dump_json())
    for limit, total in [(5, 3), (9, 4), (5, 4), (20, 4)]:
        tersely(f"{words} {limit}")
        assert len(set(done)) == len(done) == total


def test_a_table_that_a_power_failure_cut_short_is_written_again(done, monkeypatch):
    words = f"compress in.jsonl {COMMANDS['compress']} -o"
    done.append("stop")
    tersely(f"{words} out")
    next(Path("out/.tersely-work/tables/documents").iterdir()).write_bytes(b"")
    assert [tersely(f"{words} {name}") for name in ("out", "whole")] == [0, 0]
    assert files("out") == files("whole")


def test_a_worker_refuses_a_model_that_was_replaced_during_the_run(done, monkeypatch):
    jobs = []
    monkeypatch.setattr(job, "_process", lambda job, *_: jobs.append(job))
    shutil.copy(SAMPLES / "kenlm/lmplz.arpa", "lm.arpa")
    tersely("compress in.jsonl -o out --method word-based --rate 0.5 --language-model lm.arpa")
    shutil.copy(SAMPLES / "kenlm/lmplz-pruned.arpa", "lm.arpa")
    with pytest.raises(ModelError, match="not the driver's"):
        jobs[0].process.warm_up()


def test_the_metrics_parser_is_in_the_names_of_the_parts(done, workspace, monkeypatch):
    shutil.copytree(locate(), "parser")
    Path("theirs.txt").write_text("It fell.\n" * 3)
    monkeypatch.setattr(ResultFolder, "publish", full_disk)
    for total in (3, 6):
        tersely("evaluate in.jsonl -o out --system a=theirs.txt --metric token_f1 --spacy-model parser")
        assert len(done) == total
        Path("parser/ner/model").write_bytes(b"another")


def test_training_starts_anew_when_a_file_has_changed_but_kept_its_size_and_date(done, monkeypatch):
    words = "train in.jsonl --method word-based --language-model lm.arpa -o out"
    monkeypatch.setattr(ResultFolder, "publish", full_disk)
    for end in (b"\n\n", b" \n"):
        Path("lm.arpa").write_bytes((SAMPLES / "kenlm/lmplz.arpa").read_bytes() + end)
        os.utime("lm.arpa", (0, 0))
        tersely(words)
    assert len(list(Path("out").rglob("trained.zip"))) == 2


def test_training_neither_parses_nor_fits_again(done, monkeypatch):
    words = "train in.jsonl --method mcdonald --epochs 2 -o"
    calls = {"parse": 0, "least_change": 0}

    def counted(owner, name, fails_at=None):
        original = getattr(owner, name)

        def call(*arguments, **options):
            calls[name] += 1
            return full_disk() if calls[name] == fails_at else original(*arguments, **options)

        monkeypatch.setattr(owner, name, call)

    counted(Parser, "parse")
    counted(mira, "least_change", fails_at=5)
    monkeypatch.setattr(mira, "_STEPS_TO_A_CHECKPOINT", 2)
    assert (tersely(f"{words} out"), calls) == (1, {"parse": 1, "least_change": 5})
    with monkeypatch.context() as patch:
        patch.setattr(ResultFolder, "publish", full_disk)
        assert tersely(f"{words} out") == 1
    assert calls["parse"] <= 2  # The second is the sample that sets the length.
    assert calls["least_change"] == 7
    with monkeypatch.context() as patch:
        patch.setattr(mcdonald, "train", full_disk)
        assert tersely(f"{words} out") == 0
    assert tersely(f"{words} whole") == 0
    assert files("out") == files("whole")


def test_training_starts_anew_when_its_pairs_have_changed(done, workspace, monkeypatch):
    words = "train in.jsonl --method word-based -o"
    with monkeypatch.context() as patch:
        patch.setattr(ResultFolder, "publish", full_disk)
        tersely(f"{words} out")
    workspace.write("in.jsonl", [row | {"compressions": ["The river fell."]} for row in ROWS])
    assert [tersely(f"{words} {name}") for name in ("out", "whole")] == [0, 0]
    assert files("out") == files("whole")
