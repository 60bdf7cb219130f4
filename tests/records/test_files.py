import gzip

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


@pytest.mark.parametrize("content", [b'[{"text": "a"}]', b'[\n {"text": "a"}\n]', b'{\n "text": "a"\n}'])
def test_json_that_is_not_lines_says_so(tmp_path, content):
    with pytest.raises(InputError, match="not JSON Lines"):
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
