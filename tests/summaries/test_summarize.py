"""`tersely.summarize` and `tersely summarize`."""

import io
import json
import pickle
import random
import re

import pandas as pd
import pytest

import tersely
from tersely import Summarizer, UsageError
from tersely.cli.main import main

STORY = (
    "Engineer Maria Okafor closed the Harlow bridge on Monday after inspectors found deep cracks in two of "
    "its steel towers. She said that the repairs would take at least six months. The bridge, which opened in "
    "1962, carries about 40,000 cars a day across the river.\n\n"
    '"Nobody is in danger. We caught it early," Okafor told reporters. But local shop owners fear that the '
    "long detour will keep their customers away. The city council will vote on Friday on a new ferry "
    "service. It does not expect the ferry to make money."
)


def summary(text, limit, **settings):
    return tersely.summarize(text, max_words=limit, **settings)


@pytest.mark.parametrize("limit", [10, 20, 30, 45, 70])
def test_a_summary_fills_its_budget_with_the_sources_words(limit):
    result = summary(STORY, limit)
    assert result.budget_met
    assert limit - 3 <= result.kept_words <= limit
    spanned = "".join(STORY[start:end] for start, end in result.spans)
    assert "".join(spanned.lower().split()) == "".join(result.compressed.lower().split())
    assert result.compressed.count('"') in (0, 2)
    assert "make money" not in result.compressed or "not expect" in result.compressed
    if re.search(r"\b[Ss]he\b", result.compressed):
        assert re.search(r"Okafor.*\b[Ss]he\b", result.compressed, re.DOTALL)


def test_sentences_are_both_chosen_and_compressed():
    result = summary(STORY, 30)
    assert "Harlow bridge" in result.compressed
    assert any(not one.spans for one in result.sentences)
    assert any(one.spans and one.spans != [(one.start, one.end)] for one in result.sentences)


@pytest.mark.parametrize(("limit", "news"), [(25, "shut"), (40, "rescued"), (500, "rescued")])
def test_nothing_is_said_twice(limit, news):
    text = (
        "A storm flooded the old town of Varna on Sunday. On Sunday a storm flooded Varna's old town. "
        "The old town of Varna was flooded by a storm on Sunday. Firefighters rescued twelve families from "
        "their roofs. Schools will stay shut until the end of the week."
    )
    compressed = summary(text, limit).compressed
    assert compressed.count("flooded") == 1
    assert news in compressed


def test_a_denial_or_another_number_is_no_repeat():
    text = "The new drug is safe. The new drug is not safe. Oslo won 3 medals. Oslo won 5 medals."
    assert summary(text, 100).compressed == text


@pytest.mark.parametrize(
    "text",
    [
        "Prices rose in May. Prices rose in June.",
        "Smith sued Jones. Jones sued Smith.",
        "Take two tablets a day. Children should take two tablets a day only if a doctor says so.",
        "Children should take two tablets a day. Take two tablets a day.",
        "Nobody believes that the bridge is safe. The bridge is safe.",
        "The shop shuts before noon. The shop shuts after noon.",
        "Smith was charged. He denied it. Jones was charged. He denied it.",
        "Okafor resigned. She is ill. Okafor resigned on Monday.",
        " ".join(
            f"The northern county hospital treated {count} injured ferry passengers late Sunday night."
            for count in (3, 40)
        ),
    ],
)
def test_with_room_a_sentence_that_says_anything_new_stays(text):
    assert summary(text, 100).compressed == text


@pytest.mark.parametrize(
    ("first", "repeat"), [("Prices rose sharply in May.", "Prices rose."), ("He denied it.", "He denied it.")]
)
def test_with_room_a_sentence_that_says_nothing_new_goes(first, repeat):
    assert summary(f"{first} {repeat} Shops shut.", 100).compressed == f"{first} Shops shut."


def test_a_text_that_just_fits_loses_nothing():
    text = "The ferry—an old one—sank. Nobody was hurt."
    assert summary(text, len(text.split())).compressed == text


def test_many_copies_of_one_sentence_do_not_crowd_out_the_rest():
    compressed = summary(
        "Click here to subscribe to our weekly newsletter today. " * 60 + STORY, 40
    ).compressed
    assert compressed.count("subscribe") <= 1
    assert "bridge" in compressed


def test_a_pronoun_is_judged_in_the_summary():
    text = (
        "The museum reopened on Tuesday after a long renovation. Maria Okafor designed the new wing. The "
        "weather was cold and wet all day. She won the national architecture prize for the work."
    )
    roomy, tight = (summary(text, limit, protect="architecture prize") for limit in (16, 6))
    assert re.search(r"Okafor.*She won", roomy.compressed)
    assert ("relaxed" in roomy.flags, "relaxed" in tight.flags) == (False, True)


def test_a_long_summary_is_searched_in_sections():
    chance = random.Random(0)
    nouns = "baker pilot judge farmer nurse sailor tailor miner poet guard clerk mayor".split()
    goods = "barn truck piano violin orchard cottage canoe tractor kiln loom".split()
    lines = [
        f"The {chance.choice(nouns)} sold {100 + at} {chance.choice(goods)}s to the {chance.choice(nouns)} "
        f"in {1500 + at}."
        for at in range(90)
    ]
    result = summary(" ".join(lines + lines[:10]), 400, method="word-based")
    assert 390 <= result.kept_words <= 400
    numbers = re.findall(r"\d+", result.compressed)
    assert len(numbers) == len(set(numbers))


@pytest.mark.parametrize("method", ["ilp", "noisy-channel", "discourse-tree", "lead", "keep-all"])
def test_any_method_can_compress_the_sentences(method):
    assert 20 <= summary(STORY, 30, method=method).kept_words <= 30


@pytest.mark.parametrize("text", ["", " \n", "Yes.", "***", "It rained.\n\nWe  stayed in.", "这是一个句子。"])
def test_a_text_that_fits_stays_as_it_is(text):
    assert summary(text, 10).compressed.strip() == text.strip()


def test_where_nothing_fits_the_shortest_is_flagged():
    result = summary("Inspectors did not find the cracks.", 1)
    assert not result.budget_met
    assert "not find" in result.compressed


def test_markdown_gives_its_prose_with_its_marks_in_pairs():
    code = "```python\n" + "total = add(total, step)\n" * 30 + "```"
    text = f"# News\n\n{STORY}\n\n{code}\n\n*The towers were built in a hurry. The steel came from abroad.*"
    for limit in (30, 60, 90):
        result = summary(text, limit, markup="markdown", protect="abroad")
        assert result.budget_met
        assert "total" not in result.compressed
        assert result.compressed.count("*") == 2


@pytest.mark.parametrize("limit", [8, 20, 40])
def test_a_sentence_goes_with_the_listing_that_it_introduces(limit):
    code = "```\n" + "rm -r data logs cache\n" * 10 + "```"
    text = f"The server crashed on Monday.\n\nNever run this command:\n\n{code}\n\nRestart the whole machine."
    result = summary(text, limit, markup="markdown")
    assert result.budget_met and result.compressed and "Never" not in result.compressed
    assert "Restart" in result.compressed or limit == 8
    assert "Never" in summary(text, limit, markup="markdown", protect="Never").compressed


def test_pretokenized_lines_stay_in_place():
    text = "The bridge closed on Monday .\nThe bridge closed on Monday .\nA ferry will run instead ."
    assert summary(text, 13, pretokenized=True).compressed.split("\n") == [text[:29], "", text[60:]]


def test_a_summarizer_pickles_and_pipes():
    summarizer = pickle.loads(pickle.dumps(Summarizer()))
    assert list(summarizer.pipe([STORY, "Yes."], max_words=30)) == [summary(STORY, 30), summary("Yes.", 30)]


def test_wrong_calls():
    for limit in (0, None, 2.5, [3]):
        with pytest.raises(UsageError, match="max_words"):
            summary(STORY, limit)
    with pytest.raises(UsageError, match="one budget: max_words"):
        Summarizer().pipe([STORY], rate=0.5)
    with pytest.raises(tersely.InputError, match="string"):
        summary(None, 10)


def test_the_command_on_standard_input_and_on_a_collection(tmp_path, monkeypatch, capsys):
    expected = summary(STORY, 30).compressed
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(STORY.replace("\n", "\r\n").encode("utf-8-sig")))
    )
    with pytest.raises(SystemExit, match="0"):
        main(["summarize", "--max-words", "30"])
    assert capsys.readouterr().out == expected + "\n"

    (tmp_path / "in.jsonl").write_text(json.dumps({"id": 1, "text": STORY}) + '\n{"id": 2, "text": null}\n')
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "summarize",
                str(tmp_path / "in.jsonl"),
                "--max-words=30",
                "--workers=1",
                "-o",
                str(tmp_path / "out"),
            ]
        )
    assert pd.read_parquet(tmp_path / "out" / "documents").compressed.tolist() == [expected]
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    assert (manifest["command"], manifest["counts"]["rows_rejected"]) == ("summarize", 1)
    assert "salience" in manifest["models"]
