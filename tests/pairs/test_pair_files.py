import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tersely.errors import UsageError
from tersely.pairs.files import read_pairs
from tersely.pairs.pair import Pair
from tersely.records import Unreadable

LONG, SHORT = "The old mill closed .", "The mill closed ."


def google(text=LONG):
    graph = {"sentence": text, "node": [{"form": "ROOT"}]}
    return json.dumps({"graph": graph, "compression": {"text": SHORT}, "doc_id": "d"}, indent=2)


def read(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_pairs(path))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"text": LONG, "compressions": [SHORT]})),
        ("a.jsonl", json.dumps({"text": LONG, "compression": SHORT, "doc_id": float("nan")})),
        ("a.jsonl", json.dumps({"tokens": LONG.split(), "keep": [1, 0, 1, 1, 1]})),
        ("a.tsv", f"original\tcompressed\r\n{LONG}\t{SHORT}\r\n"),
        ("a.csv", f'My pairs\nText;Compressions\n{LONG};"[""{SHORT}""]"\n'),
        ("a.json", google()),
        ("a.json", json.dumps(json.loads(google()))),
        ("a.json.gz", gzip.compress(google().encode(), mtime=0)),
    ],
    ids=range(8),
)
def test_each_layout_gives_the_same_pair(tmp_path, name, content):
    (pair,) = read(tmp_path, name, content)
    assert (pair.text, pair.compressions) == (LONG, (SHORT,))
    assert pair.doc_id in (None, "d")


def test_parquet_keeps_the_document_and_position(tmp_path):
    rows = [{"Doc ID": 7, "position": 2.0, "text": LONG, "compressions": [SHORT, LONG]}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert list(read_pairs(tmp_path / "a.parquet")) == [Pair(LONG, (SHORT, LONG), "7", 2)]


@pytest.mark.parametrize("between", ["\n\n", "\n", "", "\n\ufeff"])
def test_indented_objects_follow_one_another(tmp_path, between):
    pairs = read(tmp_path, "a.json", between.join([google("One { ."), google("Two .")]))
    assert [pair.text for pair in pairs] == ["One { .", "Two ."]


def test_a_damaged_indented_object_spoils_no_other(tmp_path):
    first, cut, last = read(tmp_path, "a.json", "\n".join([google(), google()[:60], google()]))
    assert first == last
    assert (cut.row, cut.line) == (2, google().count("\n") + 2)
    assert "not valid JSON" in cut.reason


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"body": LONG}, "Its fields are 'body'"),
        ({"text": None, "compressions": [SHORT]}, "Its text is null"),
        ({"text": LONG, "compressions": []}, "list of compressions is empty"),
        ({"text": LONG, "compressions": [" "]}, "is empty"),
        ({"text": LONG, "compressions": SHORT}, "not a list"),
        ({"tokens": ["a", "b"], "keep": [1]}, "2 tokens, but 1 entries"),
        ({"original": LONG, "compressed": SHORT, "position": "x"}, "not a whole number"),
    ],
)
def test_a_bad_row_has_a_reason_and_the_next_is_read(tmp_path, fields, reason):
    rows = [fields, {"original": LONG, "compressed": SHORT}]
    bad, good = read(tmp_path, "a.jsonl", "\n".join(map(json.dumps, rows)))
    assert isinstance(bad, Unreadable)
    assert reason in bad.reason
    assert good == Pair(LONG, (SHORT,))


def test_a_file_with_other_fields_is_refused_with_their_names(tmp_path):
    with pytest.raises(UsageError, match=r"holds no pairs\. Its fields are 'long', 'short'"):
        read(tmp_path, "a.csv", "long,short\na b,a\n")
