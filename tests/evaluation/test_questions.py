import io
import json

import pandas as pd
import pytest

from tersely.errors import UsageError
from tersely.evaluation.question_files import read_paragraphs

MILL = " The mill closed in May. It was old."
WHEN = {"question": "When did it close?", "answer": "May", "answer_start": 20}
PARAGRAPHS = [
    {"id": 1, "text": MILL, "questions": [WHEN, {"question": "What closed?", "answer": "The mill"}]},
    {"id": 2, "text": "=Ann won twice.", "questions": [{"question": "Who won?", "answer": "Ann"}]},
]


def read(row):
    return list(read_paragraphs(io.BytesIO(json.dumps(row).encode()), "a.jsonl"))


def test_each_question_counts_once_and_no_reader_sees_a_paragraph_twice(cli, write):
    write("q.jsonl", [*PARAGRAPHS, "{broken"])
    write("short.txt", ["The mill closed.", "=Ann won.", ""])
    write("long.txt", ["Mill closed in May.", "Won twice.", ""])
    done = cli("questions q.jsonl --system short=short.txt --system long=long.txt --sheets -o out")
    scores = pd.read_parquet("out/scores.parquet").query("metric == 'answers_kept'")
    assert scores.value.tolist() == pytest.approx([2 / 3, 1 / 3])
    assert "rate_words" in done.out
    assert pd.read_parquet("out/rejected").id.tolist() == [3]

    key = pd.read_csv("out/answer_key.csv")
    assert (key.groupby(["reader", "paragraph"]).system.nunique() == 1).all()
    assert (key.groupby("question").system.nunique() == 2).all()
    assert key.groupby("system").survived.sum().to_dict() == {"short": 2, "long": 1}
    sheets = pd.concat(pd.read_csv(f"out/sheets/reader-{reader}.csv") for reader in (1, 2))
    assert sheets.answer.isna().all()
    shown = key.merge(sheets, on="item").query("system == 'short'").paragraph_y
    assert set(shown) == {"The mill closed.", "'=Ann won."}


def test_offsets_count_from_the_start_of_the_text_as_given():
    (paragraph,) = read(PARAGRAPHS[0])
    assert [question.answer for question in paragraph.questions] == [(20, 23), (1, 9)]


@pytest.mark.parametrize(
    ("questions", "reason"),
    [
        ([], "list of questions is empty"),
        (["When?"], "Question 1: It is not an object"),
        ([WHEN, {"question": "When?"}], "Question 2: Its answer is null or missing"),
        ([WHEN | {"answer_start": 3}], "at character 3 the text has 'e m'"),
        ([{"question": "?", "answer": "l"}], "in the text 4 times. Give its answer_start"),
        ([{"question": "?", "answer": "."}], "has no word"),
    ],
)
def test_a_bad_question_rejects_its_paragraph(questions, reason):
    (row,) = read({"text": MILL, "questions": questions})
    assert reason in row.reason


def test_a_file_with_other_fields_is_refused_with_their_names():
    with pytest.raises(UsageError, match="has the fields 'context', 'qas'"):
        read({"context": MILL, "qas": []})
