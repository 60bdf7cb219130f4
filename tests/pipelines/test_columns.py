from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from tersely.errors import InputError, UsageError


def test_parquet_columns_keep_their_types_and_values(workspace):
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, 2**63 + 1], pa.uint64()),
            "text": pa.array(["One two.", ""]).dictionary_encode(),
            "when": pa.array([1, None], pa.timestamp("ns", "UTC")),
            "day": [date(2020, 1, 2), None],
            "price": [Decimal("1.10"), None],
            "kind": pa.array(["a", "b"]).dictionary_encode(),
            "meta": [{"tags": ["x"]}, None],
            "vector": pa.array([[1, 2], [3, 4]], pa.list_(pa.float32(), 2)),
        }
    )
    workspace.compress(workspace.write("a.parquet", table))
    carried = table.drop_columns("text")
    assert workspace.table().select(carried.column_names).equals(carried)
    assert workspace.column("compressed") == ["One", ""]
    assert workspace.column("spans") == [[[0, 3]], []]
    assert workspace.table("rejected").schema.field("id").type == pa.uint64()


def test_files_whose_columns_differ_open_as_one_table(workspace):
    padding = "word " * 8000  # Each file gets a part of its own.
    workspace.write("in/a.jsonl", [{"id": 1, "text": padding, "n": 1, "meta": {"a": 1}, "when": None}])
    workspace.write("in/b.jsonl", [{"ID": 2, "Text": padding, "n": 2.5, "meta": {"b": "x"}, "size": 3}])
    workspace.write(
        "in/c.parquet", pa.table({"id": pa.array([3], pa.int8()), "text": ["c"], "size": ["big"]})
    )
    workspace.compress("in")
    assert workspace.table().sort_by("id").select(["id", "n", "meta", "when", "size"]).to_pydict() == {
        "id": [1, 2, 3],
        "n": [1.0, 2.5, None],
        "meta": [{"a": 1, "b": None}, {"a": None, "b": "x"}, None],
        "when": [None, None, None],
        "size": [None, "3", "big"],
    }
    assert workspace.progress.notes == [
        "No one Parquet type holds every value of 'size', so they are stored as text."
    ]


def test_json_values_that_fit_no_one_type_are_stored_as_text(workspace):
    columns = {
        "flag": ([True, 1.5], ["true", "1.5"]),
        "long": ([2**53 + 1, 0.5], [str(2**53 + 1), "0.5"]),
        "huge": ([2**70, None], [str(2**70), None]),
        "empty": ([{}, {}], ["{}", "{}"]),
        "nested": ([[1], ["a"]], ["[1]", '["a"]']),
        "lists": ([[], [1]], [[], [1]]),
        "id": ([7, "x"], ["7", "x"]),
    }
    rows = [{"text": "a"} | {name: given[row] for name, (given, _) in columns.items()} for row in (0, 1)]
    workspace.compress(workspace.write("a.jsonl", rows))
    stored = workspace.table().select(list(columns)).to_pydict()
    assert stored == {name: expected for name, (_, expected) in columns.items()}


def test_a_value_is_never_rounded_to_fit_another_file(workspace):
    workspace.write("in/a.jsonl", [{"text": "a", "n": 2**53 + 1}])
    workspace.write("in/b.jsonl", [{"text": "b", "n": 0.5}])
    with pytest.raises(InputError, match=r"a\.jsonl: Its column 'n' is int64"):
        workspace.compress("in")


def test_columns_that_clash_with_ours_get_a_prefix(workspace):
    row = {"key": 1, "body": "b", "id": 2, "text": 3, "input_text": 4, "Flags": 5}
    workspace.compress(workspace.write("a.jsonl", [row]), text_field="body", id_field="key")
    stored = workspace.table().to_pylist()[0]
    expected = {"id": 1, "text": "b", "input_id": 2, "input_input_text": 3, "input_text": 4, "input_Flags": 5}
    assert {name: stored[name] for name in expected} == expected


def test_only_the_named_columns_are_carried(workspace):
    workspace.compress(workspace.write("a.csv", "id,text,a,B\n007,x,1,2\n"), columns=["b", "id"])
    assert workspace.table().column_names[-2:] == ["flags", "B"]
    assert workspace.column("id") == ["007"]


def test_unreadable_rows_are_rejected_with_their_id_and_place(workspace):
    lines = [
        b'{"id": 1, "text": "Fine."}',
        b'{"id": 2, "text": null}',
        b'{"id": 3}',
        b'{"id": 4, "text": 12}',
        b'{"id": 5, "text": "\\ud800"}',
        b'{"id": "\xff", "text": "a"}',
        b"{",
    ]
    manifest = workspace.compress(workspace.write("a.jsonl", b"\n\n".join(lines)))
    rejected = workspace.table("rejected").to_pydict()
    assert rejected["id"] == [2, 3, 4, 5, None, None]
    assert (rejected["row"], rejected["line"]) == ([2, 3, 4, 5, 6, 7], [3, 5, 7, 9, 11, 13])
    assert rejected["content"] == [line.decode(errors="backslashreplace") for line in lines[1:]]
    assert set(rejected["file"]) == {"a.jsonl"}
    causes = ["null", "no field 'text'", "not a string", "surrogate", "UTF-8", "JSON"]
    assert all(cause in reason for cause, reason in zip(causes, rejected["reason"], strict=True))
    assert [manifest.counts[f"rows_{kind}"] for kind in ("read", "written", "rejected")] == [7, 1, 6]


def test_bad_bytes_in_parquet_reject_one_row(workspace):
    texts = pa.array([b"one", b"caf\xe9", None, b"four"]).view(pa.string())
    workspace.compress(workspace.write("a.parquet", pa.table({"id": [1, 2, 3, 4], "text": texts})))
    assert workspace.column("id") == [1, 4]
    assert workspace.column("id", "rejected") == workspace.column("row", "rejected") == [2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text_field": "body"}, "no field 'body'. Its fields are 'n', 'text'"),
        ({"id_field": "key"}, "no field 'key'. Its fields are 'n', 'text'"),
        ({"columns": ["m"]}, "column 'm'. Choose among 'n', 'text'"),
        ({"text_field": "n"}, "holds int64, not text"),
    ],
)
def test_a_wrong_field_fails_before_anything_is_written(workspace, options, message):
    with pytest.raises(UsageError, match=message):
        workspace.compress(workspace.write("a.jsonl", [{"n": 1, "text": "a"}]), **options)
    assert not (workspace.root / "out").exists()
