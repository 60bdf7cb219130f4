import json
from pathlib import Path

import pandas as pd
import pytest

import tersely
from tersely.cli.main import main
from tersely.errors import InputError, UsageError
from tersely.methods.trees.markov_rules import Markovization
from tersely.pairs.hashes import read_hashes
from tersely.pipelines import count
from tersely.pipelines.pair_inputs import find_pair_files
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.train import train_model

SAMPLES = Path(__file__).parents[1] / "samples" / "tree-models-1"
PAIRS = [json.loads(line) for line in (SAMPLES / "pairs.jsonl").read_text().splitlines()]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(count, "_PART_PAIRS", 5)


def count_pairs(workspace, pairs, output="out", trees=None, **settings):
    return count.count_pairs(
        [workspace.write(f"{output}.jsonl", pairs)],
        ResultFolder(output),
        markovization=Markovization(**settings),
        trees=trees,
        runner=workspace.runner,
        progress=workspace.progress,
    )


def merge(workspace, *inputs, **options):
    folder = ResultFolder("merged")
    return count.merge_counts(
        inputs, folder, options=options, runner=workspace.runner, progress=workspace.progress
    )


def train(workspace, method, pairs, inputs=(), **options):
    return train_model(
        inputs or [workspace.write("pairs.jsonl", pairs)],
        ResultFolder("trained"),
        **{"method": method, "headline": [], "dev": [], "options": options, "seed": 0},
        **{"spacy_model": None, "tsv_quoting": "auto", "progress": workspace.progress},
    )


def rules(path):
    table = pd.read_parquet(path)
    return sorted(table.astype(object).where(table.notna(), "-").itertuples(index=False))


def test_counts_are_the_same_with_two_workers_in_halves_and_from_train(workspace):
    whole = count_pairs(workspace, PAIRS)
    with pytest.raises(SystemExit, match="0"):
        main(["count", "out.jsonl", "-o", "two", "--workers", "2"])
    count_pairs(workspace, PAIRS[::2], "even")
    count_pairs(workspace, PAIRS[1::2], "odd")
    merged = merge(workspace, "even", "odd", "./odd")
    train(workspace, "markov-grammar", PAIRS)

    assert len(rules("out/rules")) == whole.counts["rules"] > 50
    assert rules("out/rules") == rules("two/rules") == rules("merged/rules") == rules("trained/rules.parquet")
    assert len({Path(name, "summary.json").read_bytes() for name in ("out", "two", "merged", "trained")}) == 1
    (sentences,) = {tuple(read_hashes(Path(name))) for name in ("out", "two", "merged", "trained")}
    assert len(sentences) == len(PAIRS)
    assert merged.counts["pairs"] == len(PAIRS)
    for model in ("out", "merged"):
        result = tersely.compress(
            "The new school opened on Friday.", method="markov-grammar", model=model, rate=0.5
        )
        assert result.compressed == "The school opened."


def test_bad_and_overlong_pairs_are_counted_and_the_rest_are_used(workspace):
    swapped = {"original": "It rained.", "compressed": "It rained all day in the north."}
    overlong = {"original": "word " * 200, "compressed": "word word"}

    counts = count_pairs(workspace, [PAIRS[0], swapped, {"original": "No partner."}, overlong]).counts

    assert (counts["rows_rejected"], counts["pairs"], counts["pairs_too_long"]) == (2, 2, 1)
    assert workspace.column("row", "rejected") == [2, 3]
    assert "swapped" in workspace.column("reason", "rejected")[0]


def test_supplied_trees_and_the_abstracts_own_sentence_give_the_rules(workspace):
    trees = "(S (X (A red) (B fish) (C today)) (VP (V swim)))\n(S (X (B carp)) (VP (V swim)))"
    pair = {
        "tokens": ["red", "fish", "today", "swim"],
        "keep": [0, 1, 0, 1],
        "abstract_sentence": "carp swim",
    }

    manifest = count_pairs(workspace, [pair], trees=workspace.write("trees.ptb", trees), siblings=0)

    assert (manifest.counts["supplied_trees"], manifest.counts["pairs_without_derivation"]) == (2, 0)
    table = pd.read_parquet("out/rules").dropna()
    assert dict(zip(table.modifier, table.kept, strict=True)) == {"B": 1, "C": 0, "X": 1}


@pytest.mark.parametrize(
    ("pairs", "message"), [([], "no pair"), ([{"original": "Go", "compressed": "Go"}], "No pair gave")]
)
def test_no_pairs_is_an_error_that_says_so(workspace, pairs, message):
    with pytest.raises(InputError, match=message):
        count_pairs(workspace, pairs)
    for method in ("markov-grammar", "noisy-channel", "decision-tree"):
        with pytest.raises(InputError, match=message):
            train(workspace, method, pairs)
    assert not Path("out/manifest.json").exists()


def test_the_whole_result_of_align_stands_for_its_pairs(workspace):
    mined = SAMPLES.parent / "pairs-1"

    found = find_pair_files([str(mined)], "train", "out", workspace.progress)

    assert [*map(Path, found)] == [*mined.glob("pairs/*.parquet")]


def test_train_keeps_the_splits_of_align_apart_and_counts_dev_pairs_apart(workspace, capsys):
    workspace.write("mined/manifest.json", json.dumps({"command": "align", "settings": {"split": [8, 1, 1]}}))
    for table, pairs in {"pairs": PAIRS, "train": PAIRS[:5], "dev": PAIRS[5:7], "test": PAIRS[7:]}.items():
        workspace.write(f"mined/{table}/part.jsonl", pairs)

    with pytest.raises(SystemExit, match="0"):
        main(["train", "mined", "--dev", "mined", "--method", "markov-grammar", "-o", "out"])

    assert "7 read, 5 used, 2 held out as dev pairs" in capsys.readouterr().err


def test_a_file_with_no_pair_is_not_blamed_for_another_files_row(workspace):
    inputs = [
        workspace.write("some.jsonl", [PAIRS[0], {"original": "Alone."}]),
        workspace.write("no.jsonl", ""),
    ]

    with pytest.raises(InputError, match=r"no.jsonl has no pair to train on.$"):
        train(workspace, "markov-grammar", [], inputs)


def test_counts_with_other_settings_refuse_to_merge(workspace):
    stored = str(SAMPLES / "markov-grammar")
    count_pairs(workspace, PAIRS[:1], siblings="all")

    with pytest.raises(UsageError, match=r"--siblings is all in .*out, and 1 in"):
        merge(workspace, stored, "out")
    with pytest.raises(UsageError, match=r"--ancestors is 1 in .*, and 2 in the option"):
        merge(workspace, stored, ancestors=2)
    with pytest.raises(UsageError, match="holds no counts"):
        merge(workspace, stored, "out.jsonl")
    with pytest.raises(UsageError, match="for the method noisy-channel"):
        merge(workspace, stored, str(SAMPLES / "noisy-channel"))
    assert not Path("merged").exists()


@pytest.mark.parametrize(
    "option", ["--siblings=4", "--siblings=many", "--ancestors=-1", "--head-lexicalization=x"]
)
def test_a_wrong_setting_is_a_wrong_call(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["count", "absent.jsonl", "-o", "never", option])
    assert f"{option.partition('=')[0]} is" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["noisy-channel", "decision-tree"])
def test_train_writes_a_model_that_has_learnt_its_pairs(workspace, method):
    train(workspace, method, PAIRS * 3)

    result = tersely.compress("The new school opened on Friday.", method=method, model="trained", max_words=3)

    assert result.compressed == "The school opened."
