import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from tersely.compressor import Compressor
from tersely.evaluation.signature import sign
from tersely.methods.model_folder import SHIPPED
from tersely.pairs.hashes import sentence_hash, write_hashes

PAIRS = [
    {"text": "The old mill by the river closed on Monday .", "compressions": ["The mill closed ."]},
    {
        "text": "Its owners blamed the long summer drought .",
        "compressions": ["Its owners blamed the drought ."],
    },
]
QUICK = "evaluate pairs.jsonl --pretokenized --metric token_f1 -o out"


@pytest.fixture(autouse=True)
def pairs(write):
    write("pairs.jsonl", PAIRS)


def test_baselines_get_the_references_length_and_a_sweep_gets_each_rate(cli):
    cli(f"{QUICK} --method keep-all --method lead --method random --match-length --sweep 0.5,1 --seed 7")
    outputs = pd.read_parquet("out/outputs").sort_values("pair")
    matched = outputs[outputs.sweep_rate.isna()].groupby("system").output.agg(list)
    assert matched["keep-all"] == [pair["text"] for pair in PAIRS]
    assert matched["lead"] == ["The old mill .", "Its owners blamed the long ."]
    assert [(len(text.split()), text[-1]) for text in matched["random"]] == [(4, "."), (6, ".")]

    signature = pd.read_parquet("out/scores.parquet").set_index(["system", "metric"]).signature
    assert "method:random|guards:off|option.seed:7|" in signature["random", "token_f1"]
    assert "|length:matched|" in signature["random", "token_f1"]
    sweep = pd.read_parquet("out/sweep.parquet").query("system == 'lead' and metric == 'rate_words'")
    assert sweep[["sweep_rate", "value"]].values.tolist() == [[0.5, 0.5], [1, 1]]
    assert Path("out/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_each_reference_gets_an_output_of_its_length_and_each_sentence_counts_once(cli, write):
    first, second = PAIRS
    write("pairs.jsonl", [first | {"compressions": ["The mill closed .", "The old ."]}, second])
    cli(f"{QUICK} --method lead --match-length --metric token_f1_micro")
    outputs = pd.read_parquet("out/outputs").sort_values(["pair", "reference"])
    assert outputs.output.tolist() == ["The old mill .", "The old .", "Its owners blamed the long ."]
    scores = pd.read_parquet("out/scores.parquet").set_index("metric").value
    assert scores["token_f1"] == pytest.approx(((3 / 4 + 1) / 2 + 5 / 6) / 2)
    assert scores["token_f1_micro"] == pytest.approx(((3 + 3) / 2 + 5) / ((4 + 3) / 2 + 6))

    cli("ratings export out -o study")
    assert set(pd.read_parquet("study/rating_key.parquet").query("pair == 1").output.str.count(" ")) == {3}


def test_a_document_is_compressed_together_in_the_order_of_its_positions(cli, write, monkeypatch):
    documents, compress = [], Compressor._compress_sentences

    def record(self, texts, budgets):
        documents.extend(texts)
        return compress(self, texts, budgets)

    monkeypatch.setattr(Compressor, "_compress_sentences", record)
    first, second = PAIRS
    write("pairs.jsonl", [second | {"doc_id": 1, "position": 9}, first, first | {"doc_id": 1, "position": 2}])
    cli(f"{QUICK} --method keep-all")
    assert documents == [[first["text"], second["text"]], [first["text"]]]
    outputs = pd.read_parquet("out/outputs").sort_values("pair")
    assert outputs.output.tolist() == [second["text"], first["text"], first["text"]]


def test_test_pairs_that_a_model_was_trained_on_are_warned_of(cli):
    model = Path(shutil.copytree(SHIPPED / "neural", "model"))
    write_hashes(model, [sentence_hash("its owners blamed the long summer drought.")])
    done = cli(f"{QUICK} --model mine=model --method neural")
    assert [line for line in done.err.splitlines() if "training data" in line] == [
        "Warning: mine: 1 of 2 test sentences were in its training data. Its scores may be too high."
    ]
    signatures = pd.read_parquet("out/scores.parquet").groupby("system").signature.first()
    assert signatures.str.contains("guards:on").all()
    assert signatures.str.contains("seen-in-training:1").to_dict() == {"mine": True, "neural": False}


def test_across_domains_a_star_marks_the_corpus_that_a_model_has_seen(cli, write):
    model = Path(shutil.copytree(SHIPPED / "neural", "model"))
    write_hashes(model, [sentence_hash(PAIRS[1]["text"])])
    write("a.jsonl", PAIRS[:1])
    write("b.jsonl", PAIRS[1:])
    done = cli("evaluate --corpus a=a.jsonl --corpus b=b.jsonl --model mine=model --metric ssa -o out")
    _, on_a, on_b = Path("out/domains.md").read_text().splitlines()[4].strip("|").split("|")
    assert ("*" in on_a, "*" in on_b) == (False, True)
    assert "to resample in a," in done.err


def test_an_option_goes_to_every_method_that_has_it_or_to_the_one_named(cli):
    cli(f"{QUICK} --method lead --method random --method a:b=random --option a:b:seed=2 --option seed=1")
    signatures = pd.read_parquet("out/scores.parquet").groupby("system").signature.first()
    seeds = signatures.str.extract(r"option\.seed:(\d)", expand=False).dropna()
    assert seeds.to_dict() == {"random": "1", "a:b": "2"}


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("depth=1", "None of these systems has the option 'depth'. They have seed."),
        ("lost:seed=1", "The names are: lead, random."),
        ("lead:seed=1", "lead has no option 'seed'"),
        ("seed=x", "must be of type int"),
    ],
)
@pytest.mark.parametrize("command", ["evaluate", "questions"])
def test_an_option_that_fits_no_system_is_refused(cli, command, option, message):
    done = cli(f"{command} pairs.jsonl --method lead --method random --option {option} -o out", status=2)
    assert message in done.err


def test_an_options_value_stays_one_field_of_a_signature():
    fields = sign({"a": ["x|y", 1], "b": "z", "c": True}).split("|")
    assert fields[:-1] == [r'a:["x\u007cy",1]', "b:z", "c:true"]


def test_a_reference_with_no_word_is_warned_of_since_no_method_can_match_it(cli, write):
    write("pairs.jsonl", [{"text": "-Reuter .", "compressions": ["."]}, *PAIRS])
    done = cli(f"{QUICK} --method lead --match-length")
    assert "1 pairs have a reference with no word" in done.err
    assert "lead: 1 of 3 outputs could not be cut" in done.err


def test_outputs_that_hit_a_time_limit_are_warned_of(cli, monkeypatch):
    compress = Compressor._compress

    def time_out(self, documents, budget):
        return [replace(result, flags=["timed-out"]) for result in compress(self, documents, budget)]

    monkeypatch.setattr(Compressor, "_compress", time_out)
    assert "2 outputs hit a method's time limit" in cli(f"{QUICK} --method lead").err


def test_truncation_keeps_the_early_answer_and_loses_the_late_one(cli, write):
    questions = [{"question": "Who?", "answer": answer} for answer in ("Ann", "Bo")]
    write("q.jsonl", [{"text": "Ann sold the mill. It went to Bo.", "questions": questions}])
    done = cli("questions q.jsonl --method lead --rate 0.5 -o out")
    assert "intervals and tests say little" in done.err
    assert list(pd.read_parquet("out/outputs").survived[0]) == [True, False]


def test_every_table_is_the_same_with_one_worker_or_two(cli, write):
    words = product(["Ann", "Bo", "Cy"], ["sold", "saw", "left"], range(2, 50))
    rows = [
        {
            "doc_id": n,
            "original": f"{who} {did} {n} of the old red boats by the river.",
            "compressed": f"{who} {did} {n}.",
        }
        for who, did, n in words
    ]
    write("pairs.jsonl", rows)
    line = "evaluate pairs.jsonl --method random --match-length --metric tokens"
    cli(f"{line} -o one")
    subprocess.run([sys.executable, "-m", "tersely", *line.split(), "--workers=2", "-o", "two"], check=True)
    assert len(list(Path("two/outputs").iterdir())) > 1
    one, two = (
        {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")} for folder in ("one", "two")
    )
    assert "scores.csv" in one
    assert one == two
