"""Files as people save them, through the readers of compress, lm and align. No runner is needed."""

import gzip
import json

import pyarrow as pa
import pytest

from tersely.errors import InputError, UsageError
from tersely.pipelines.batches import BatchReader, part_schema
from tersely.pipelines.collection import Field, ReadOptions, open_collection
from tersely.pipelines.compress import as_text
from tersely.transforms.rows import FIELD_PREFIX, OTHER_PREFIX


@pytest.fixture
def read(workspace):
    def read(files, text_field="text", **options):
        paths = [workspace.write(name, content) for name, content in files.items()]
        field = Field("text", text_field, pa.string(), as_text)
        collection = open_collection(paths, [field], ReadOptions(**options), workspace.progress)
        schema = part_schema(collection)
        batches = [one for member in collection.members for one in BatchReader(collection, member, schema)]
        table = pa.Table.from_batches(batches, schema).drop_columns(["file", "row", "line", "content"])
        return table.rename_columns(
            [name.removeprefix(FIELD_PREFIX).removeprefix(OTHER_PREFIX) for name in table.column_names]
        )

    return read


SAVED = {
    "a.csv": 'Export;;\r\n;;\r\nID;Text;Town\r\n007;"Café ‘un’\ndeux";Köln\r\n\r\n',
    "a.tsv": 'id\tTEXT\tTown\n007\t"Café ‘un’\ndeux"\tKöln\n',
    "a.jsonl": '\r\n{"Id": "007", "Text": "Café ‘un’\\ndeux", "Town": "Köln"}\r\n',
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize(
    ("saved", "named"),
    [
        ("cp1252", "Windows-1252"),
        ("mac-roman", "macintosh"),
        ("utf-16-be", "utf-16-be"),
        ("utf-16", "utf-8"),  # a byte-order mark settles it
        ("utf-32", "utf-8"),
        ("utf-8-sig", "cp1252"),
    ],
)
def test_each_encoding_gives_the_same_row(read, name, suffix, saved, named):
    content = SAVED[name].encode(saved)
    rows = read({name + suffix: gzip.compress(content) if suffix else content}, encoding=named).to_pylist()
    assert rows == [{"id": "007", "reason": None, "text": "Café ‘un’\ndeux", "Town": "Köln"}]


def test_the_encoding_applies_to_text_files_and_leaves_parquet_alone(read):
    files = {"a.txt": "日本語".encode("shift-jis"), "b.parquet": pa.table({"text": ["é"]})}
    assert read(files, encoding="shift-jis")["text"].to_pylist() == ["日本語", "é"]


@pytest.mark.parametrize(
    ("content", "encoding", "reason"),
    [
        (b"text\ncaf\xe9\nfine\n", "utf-8", "not valid UTF-8. Name the right encoding with --encoding"),
        (b"text\ncaf\x81\nfine\n", "cp1252", "not valid CP1252"),
        ("text\n\ud800a\nfine\n".encode("utf-16", "surrogatepass"), "utf-8", "not valid UTF-16"),
    ],
)
def test_a_bad_byte_costs_one_row_and_names_the_option(read, content, encoding, reason):
    bad, good = read({"a.csv": content}, encoding=encoding).to_pylist()
    assert reason in bad["reason"]
    assert good["text"] == "fine"


def test_an_encoding_that_cannot_be_right_is_not_used_in_silence(read):
    with pytest.warns(UserWarning, match="a.csv looks like UTF-8"):
        read({"a.csv": "text\ncafé\n"}, encoding="cp1252")
    with pytest.raises(InputError, match=r"no byte-order mark.*utf-16-le"):
        read({"a.csv": "text\nword\n"}, encoding="utf-16")
    for name in ("klingon", "base64", "idna", ""):
        with pytest.raises(UsageError, match="no text encoding"):
            read({"a.csv": "text\nword\n"}, encoding=name)


META = [{"key": 7, "Body": "One.", "n": 0.5}, {"key": 8, "Body": None, "n": 1.5}]
CELLS = ['"' + json.dumps(one).replace('"', '""') + '"' for one in META]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [{"meta": one} for one in META]),
        ("a.parquet", pa.table({"meta": META})),
        ("a.parquet", pa.table({"meta": list(map(json.dumps, META))})),
        ("a.csv", "Title\nx,Meta\n" + "".join(f"x,{cell}\n" for cell in CELLS)),
    ],
)
def test_nested_fields_serve_as_text_id_and_columns(read, name, content):
    good, bad = read({name: content}, "meta.body", id_field="meta.key", columns=["meta.n"]).to_pylist()
    assert good == {"id": 7, "reason": None, "text": "One.", "meta.n": 0.5}
    assert (bad["id"], bad["reason"]) == (8, "Its field 'meta.body' is null.")


def test_the_column_that_holds_a_nested_field_is_carried_whole(read):
    meta = pa.array([{"body": "One.", "at": 1}], pa.struct({"body": pa.string(), "at": pa.timestamp("ns")}))
    table = read({"a.parquet": pa.table({"meta": meta})}, "meta.body", id_field="meta.at")
    assert table["meta"].combine_chunks().equals(meta)
    assert table["id"].combine_chunks().equals(meta.field("at"))


def test_paths_go_through_lists_maps_and_names_with_dots(read):
    pairs = pa.array([[("0", "map")]], pa.map_(pa.string(), pa.string()))
    files = {
        "a.jsonl": [{"a": {"b": ["list"]}}, {"a": {"b": []}}, {"a": 5}],
        "b.jsonl": [{"a.b.0": "flat", "a": {"b": ["hidden"]}}],
        "c.jsonl": [{"a": {"b.0": "dotted"}}],
        "d.parquet": pa.table({"a.b": pairs}),
    }
    table = read(files, "a.b.0", columns=[])
    assert table["text"].to_pylist() == ["list", None, None, "flat", "dotted", "map"]
    assert table["reason"][1].as_py() == "It has no field 'a.b.0'."


def test_half_a_character_in_a_cell_of_json_costs_one_row(read):
    table = read({"a.parquet": pa.table({"m": ['{"b": "\\ud83d"}', '{"b": "ok"}']})}, "m.b")
    assert table["text"].to_pylist() == [None, "ok"]


@pytest.mark.parametrize("field", ["text", "meta", "meta.text"])
def test_a_wrong_field_lists_the_nested_ones(read, field):
    with pytest.raises(UsageError, match=r"'meta\.body', 'turns\.0\.said'"):
        read({"a.jsonl": [{"meta": {"body": "One."}, "turns": [{"said": "Hi."}]}]}, field)


def test_a_name_in_another_case_is_the_same_column_across_rows_and_files(read):
    files = {
        "a.jsonl": [{"id": 1, "text": "a", "Year": 1}, {"ID": 2, "Text": "b", "year": 2}],
        "b.parquet": pa.table({"Id": [3], "TEXT": ["c"], "YEAR": [3]}),
    }
    expected = {"id": [1, 2, 3], "reason": [None] * 3, "text": ["a", "b", "c"], "Year": [1, 2, 3]}
    assert read(files).to_pydict() == expected


def test_two_spellings_in_one_row_stay_two_columns(read):
    files = {"a.jsonl": [{"text": "a", "n": 1}, {"text": "b", "n": 2, "N": 3}], "b.csv": "text,N\nc,4\n"}
    assert read(files).select(["n", "N"]).to_pydict() == {"n": [1, 2, None], "N": [None, "3", "4"]}
