import json
from pathlib import Path

import pandas as pd
import pytest

from tersely import metrics

TEXTS = ["The old mill closed today .", "Rain fell all night .", "We left very early .", "It was cold ."]
GOLD = ["The mill closed .", "Rain fell .", "We left early .", "It was cold ."]
MINE = ["The old mill closed .", "Rain poured .", "", "It was cold ."]
PAIRS = [
    {"doc_id": f"d{index // 2}", "position": index % 2, "text": text, "compressions": [gold]}
    for index, (text, gold) in enumerate(zip(TEXTS, GOLD, strict=True))
]
QUICK = "evaluate --pretokenized --metric tokens -o out"


@pytest.fixture(autouse=True)
def files(write):
    write("pairs.jsonl", PAIRS)
    write("texts.txt", TEXTS)
    write("gold.txt", GOLD)
    write("mine.txt", MINE)


def scores(system="mine"):
    return pd.read_parquet("out/scores.parquet").query("system == @system").set_index("metric")


def test_the_command_gives_what_the_python_metrics_give(cli):
    done = cli("evaluate pairs.jsonl --system mine=mine.txt --system gold=gold.txt --pretokenized -o out")
    expected = {
        "word_accuracy": metrics.word_accuracy(MINE, GOLD, sources=TEXTS, pretokenized=True),
        **{name: getattr(metrics, name)(MINE, sources=TEXTS) for name in ("rate_words", "rate_chars")},
        **{name: getattr(metrics, name)(MINE, GOLD) for name in ("rouge_1", "rouge_2", "rouge_l")},
    }
    for name in set(metrics.__all__) - set(expected):
        expected[name] = getattr(metrics, name)(MINE, GOLD, pretokenized=True)
    table = scores()
    assert table.value.to_dict() == pytest.approx(expected)
    assert ((table.ci_low <= table.value) & (table.value <= table.ci_high)).all()
    pd.testing.assert_frame_equal(pd.read_csv("out/scores.csv"), pd.read_parquet("out/scores.parquet"))

    assert "resamples:1000|by:2-documents|seed:0" in table.signature["ssa"]
    assert "relations:en_core_web_sm-" in table.signature["relation_f1"]
    assert "unscored:1" in table.signature["word_accuracy"]
    comparison = pd.read_parquet("out/comparisons.parquet").set_index("metric").loc["token_f1"]
    assert comparison.difference == pytest.approx(expected["token_f1"] - 1)

    headers = [line for line in done.out.splitlines() if line.startswith("system")]
    assert len(headers) == 4
    assert all("rate_words" in header for header in headers)
    assert "mine: 1 of 4 outputs are not a subsequence" in done.err
    assert "mine: 1 of 4 outputs are empty" in done.err
    assert pd.read_parquet("out/systems.parquet").not_subsequence.tolist() == [1, 0]


def test_an_unreadable_pair_is_rejected_and_the_lines_after_it_still_match(cli, write):
    write("pairs.jsonl", [PAIRS[0], "{broken", {"text": "a " * 5001, "compressions": ["a"]}, PAIRS[3]])
    cli(f"{QUICK} pairs.jsonl --system mine=gold.txt")
    assert scores().value["token_f1"] == 1
    rejected = pd.read_parquet("out/rejected")
    assert rejected.id.tolist() == [2, 3]
    assert rejected.reason.str.contains("not valid JSON|5,001 words").all()
    counts = json.loads(Path("out/manifest.json").read_bytes())["counts"]
    assert (counts["rows_read"], counts["rows_written"], counts["rows_rejected"]) == (4, 2, 2)


def test_a_run_that_rejects_every_pair_fails(cli, write):
    write("pairs.jsonl", ["{broken"] * 4)
    assert "Every row was rejected" in cli(f"{QUICK} pairs.jsonl --system a=mine.txt", status=1).err
    assert not Path("out/manifest.json").exists()


@pytest.mark.parametrize("lines", [3, 5])
def test_a_system_file_of_the_wrong_length_is_refused_with_both_counts(cli, write, lines):
    write("mine.txt", ["A line ."] * lines)
    done = cli(f"{QUICK} pairs.jsonl --system mine=mine.txt", status=1)
    assert f"mine.txt has {lines} lines, but there are 4 pairs" in done.err
    assert not Path("out").exists()


def test_a_system_file_that_is_not_utf_8_is_refused_with_the_line(cli):
    Path("mine.txt").write_bytes("a\ncafé\nb\nc\n".encode("cp1252"))
    assert (
        "mine.txt: Line 2 is not valid UTF-8" in cli(f"{QUICK} pairs.jsonl --system a=mine.txt", status=1).err
    )


def test_plain_files_work_as_windows_saves_them(cli):
    Path("mine.txt").write_bytes(
        ("\r\n".join(GOLD).replace("n f", "n\u2028f") + "\r\n\r\n").encode("utf-8-sig")
    )
    cli(f"{QUICK} texts.txt --reference gold.txt --reference texts.txt --system mine=mine.txt")
    expected = metrics.token_f1(GOLD, zip(GOLD, TEXTS, strict=True), pretokenized=True)
    assert scores().value["token_f1"] == pytest.approx(expected)
    assert "references:2" in scores().signature["token_f1"]


def test_each_corpus_gets_a_column_across_domains(cli, write):
    write("a.jsonl", PAIRS[:3])
    write("b.jsonl", PAIRS[3:])
    done = cli(f"{QUICK} --corpus news=a.jsonl --corpus talk=b.jsonl --system mine=mine.txt")
    table = pd.read_parquet("out/domains.parquet").query("metric == 'token_f1'")
    assert table.corpus.tolist() == ["news", "talk"]
    assert table.value.tolist() == pytest.approx([metrics.token_f1(MINE[:3], GOLD[:3]), 1])
    assert "1.000 at 1.000" in done.out
    assert pd.read_parquet("out/corpus.parquet").reference.tolist() == ["news 1", "talk 1"]


def test_a_name_stays_text_in_every_format(cli):
    cli("evaluate pairs.jsonl --metric ssa -o out --system", r"@\bad{$x$}=mine.txt")
    assert set(pd.read_csv("out/scores.csv").system) == {r"'@\bad{$x$}"}
    assert r"@\textbackslash{}bad\{\$x\$\} &" in Path("out/scores.tex").read_text()


def test_overwriting_clears_our_old_tables_and_nothing_else(cli, write):
    cli(f"{QUICK} pairs.jsonl --system a=mine.txt --system b=gold.txt")
    write("out/notes.md", ["mine"])
    assert "--overwrite" in cli(f"{QUICK} pairs.jsonl", status=2).err
    done = cli("evaluate pairs.jsonl --metric ssa --system a=mine.txt -o out --overwrite")
    assert "look tokenized" in done.err
    listed = json.loads(Path("out/manifest.json").read_bytes())["files"]
    found = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.*")}
    assert found == {*listed, "manifest.json", "notes.md"}
    assert "comparisons.csv" not in found


def test_a_users_file_with_one_of_our_names_is_never_replaced(cli, write):
    Path("out").mkdir()
    write("out/corpus.csv", ["mine"])
    assert "corpus.csv is in the way" in cli(f"{QUICK} pairs.jsonl", status=2).err
    assert Path("out/corpus.csv").read_text() == "mine\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either as PAIRS"),
        ("texts.txt", "add --reference"),
        ("pairs.jsonl --system mine.txt", "NAME=PATH"),
        ("pairs.jsonl --system a=lost.txt", "no file lost.txt"),
        ("pairs.jsonl --system a=mine.txt --system a=gold.txt", "Two systems are named 'a'"),
        ("pairs.jsonl --metric bleu", "no metric 'bleu'"),
        ("pairs.jsonl --sweep 40,60", "--sweep is '40,60'"),
        ("pairs.jsonl --system a=mine.txt --rate 0.5", "need a --method"),
        ("pairs.jsonl --match-length --rate 0.5", "Give one"),
        ("pairs.jsonl --resamples 0", "--resamples is 0"),
    ],
)
def test_a_wrong_call_fails_before_any_work(cli, arguments, message):
    assert message in cli(f"{QUICK} {arguments}", status=2).err
    assert not Path("out").exists()
