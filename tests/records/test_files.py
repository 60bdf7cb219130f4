import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tersely.errors import InputError, UsageError
from tersely.records import Record, find_field, read_records


def parquet(table):
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink)
    return sink.getvalue().to_pybytes()


CONTENTS = {
    "a.jsonl": b'\xef\xbb\xbf{"text": "One.\\nTwo."}\r\n\r\n',
    "a.CSV": b'text\n"One.\nTwo."\n',
    "a.txt": b"\xef\xbb\xbfOne.\r\nTwo.",
    "a.parquet": parquet(pa.table({"text": ["One.\nTwo."]})),
}


def read(path, content):
    path.write_bytes(content)
    return list(read_records(path))


@pytest.mark.parametrize("name", CONTENTS)
def test_each_format_reads_plain_or_gzipped(tmp_path, name):
    plain = read(tmp_path / name, CONTENTS[name])
    assert [(record.row, record.fields) for record in plain] == [(1, {"text": "One.\nTwo."})]
    assert read(tmp_path / f"{name}.gz", gzip.compress(CONTENTS[name])) == plain


@pytest.mark.parametrize("name", CONTENTS)
@pytest.mark.parametrize("end", [-6, 0])
def test_a_truncated_gzip_is_reported(tmp_path, name, end):
    with pytest.raises(InputError, match=f"{name}.gz: It is truncated"):
        read(tmp_path / f"{name}.gz", gzip.compress(CONTENTS[name])[:end])


def test_a_truncated_parquet_file_is_reported(tmp_path):
    with pytest.raises(InputError, match="It is truncated"):
        read(tmp_path / "a.parquet", CONTENTS["a.parquet"][:-20])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "cut sho', "not valid JSON"),
        (b'"a string"', "not a JSON object"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        (b'{"text": "half \\ud83d"}', "surrogate"),
        (b'{"text": "a", "text": "b"}', "two values"),
        pytest.param(b'{"text": ' + b"[" * 200_000, "JSON", id="deep"),
    ],
)
def test_a_bad_json_line_costs_only_itself(tmp_path, line, reason):
    first, bad, last = read(
        tmp_path / "a.jsonl", b'{"text": "a"}\n\n' + line + b'\n{"text": "\\ud83d\\ude00"}'
    )
    assert (first.fields, last.fields) == ({"text": "a"}, {"text": "😀"})
    assert (bad.row, bad.line, bad.content) == (2, 3, line.decode(errors="backslashreplace"))
    assert reason in bad.reason


ROWS = [{"text": 'a ], "{" \n', "n": [1, {"m": 1e30}]}, {"text": "é" * 40}, {}]


@pytest.mark.parametrize("block", [6, 7, 11, 1 << 16])
@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (json.dumps(ROWS), [1, 1, 1]),
        ("\ufeff" + json.dumps(ROWS, indent=1).replace("\n", "\r\n"), [2, 11, 14]),
        (f"{json.dumps(ROWS[:1])}\n[]\n{json.dumps(ROWS[1:])}\n", [1, 3, 3]),
        ("\n".join(json.dumps(row, indent=1) for row in ROWS), [1, 10, 13]),
    ],
)
def test_json_may_be_an_array_or_indented(tmp_path, monkeypatch, block, content, lines):
    monkeypatch.setattr("tersely.records.json_layouts._BLOCK", block)
    records = read(tmp_path / "a.json", content.encode())
    assert [(record.line, record.fields) for record in records] == list(zip(lines, ROWS, strict=True))


@pytest.mark.parametrize("block", range(3, 12))
def test_an_item_that_is_no_record_costs_only_itself(tmp_path, monkeypatch, block):
    monkeypatch.setattr("tersely.records.json_layouts._BLOCK", block)
    records = read(tmp_path / "a.json", b'[{}, 12.5e+10, {"text": "caf\xe9"}, {}]')
    assert [isinstance(record, Record) for record in records] == [True, False, False, True]
    assert records[1].content == "12.5e+10"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[{"a": 1},\n{"a": 2}', r"line 2 \(the array is never closed"),
        (b'[{"a": 1},\n{"a":\n"cut', r"line 3 \(Unterminated string\)"),
        (b'[{"a": 1}]\n{"a": 2}', "Line 2 has text after"),
    ],
)
def test_a_damaged_array_is_not_taken_for_a_short_one(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.json", content)


def test_bad_bytes_in_a_parquet_string_cost_one_row(tmp_path):
    texts = pa.array([b"one", b"caf\xe9", b"three"]).view(pa.string())
    records = read(tmp_path / "a.parquet", parquet(pa.table({"id": [1, 2, 3], "text": texts})))
    assert [(record.row, isinstance(record, Record)) for record in records] == [
        (1, True),
        (2, False),
        (3, True),
    ]
    assert records[1].fields == {"id": 2}


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le"])
def test_a_text_file_in_another_encoding_is_unreadable(tmp_path, encoding):
    (record,) = read(tmp_path / "a.txt", "Café".encode(encoding))
    assert "UTF-8" in record.reason


def test_a_text_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr("tersely.records.text.MOST_CHARACTERS", 5)
    assert read(tmp_path / "a.txt", "é2345".encode())[0].fields == {"text": "é2345"}
    (record,) = read(tmp_path / "a.txt", b"1234567890")
    assert record.content == "123456" and "the limit" in record.reason


def test_an_unknown_format_lists_the_known_ones(tmp_path):
    with pytest.raises(UsageError, match=r"\.jsonl"):
        read(tmp_path / "a.docx", b"")


@pytest.mark.parametrize(("name", "remedy"), [("a.SRT", "tersely subtitles"), ("a.xlsx", "as CSV")])
def test_a_format_that_needs_another_route_says_which(tmp_path, name, remedy):
    with pytest.raises(UsageError, match=remedy):
        read(tmp_path / name, b"")


def test_field_names_match_exactly_before_they_match_loosely():
    assert find_field("text", ["Text", "text"]) == "text"
    assert find_field("text", ["id", " TEXT"]) == " TEXT"
    assert find_field("text", ["body"]) is None
    with pytest.raises(UsageError, match="'Text' or 'TEXT'"):
        find_field("text", ["Text", "TEXT"])
