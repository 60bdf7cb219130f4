import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tersely.errors import ModelError
from tersely.result import Result, SentenceResult
from tersely.schemas.tables import documents_schema, rejected_schema, sentences_schema
from tersely.transforms import storage
from tersely.transforms.compress import CompressRows
from tersely.transforms.process_parts import process_part
from tersely.transforms.work_folder import WorkFolder, encode_rows

SCHEMAS = {"documents": documents_schema(pa.int64()), "sentences": sentences_schema(pa.int64())}


class KeepAll:
    """A sentence a line."""

    def __init__(self):
        self.calls = 0

    def pipe(self, texts):
        self.calls += 1
        for text in texts:
            if text in ("bug", "no model"):
                raise IndexError("oops") if text == "bug" else ModelError("The model is damaged.")
            sentences = [SentenceResult(start=0, end=1, spans=[(0, 1)], flags=[]) for _ in text.splitlines()]
            yield Result(
                compressed=text, source=text, spans=[], budget_met=True, flags=[], sentences=sentences
            )


def stage(tmp_path, texts):
    rows = [
        {"id": 10 + row, "file": "a", "row": row, "field/text": text} for row, text in enumerate(texts, 1)
    ]
    table = pa.Table.from_pylist(
        rows, rejected_schema(pa.int64()).append(pa.field("field/text", pa.string()))
    )
    work = WorkFolder(str(tmp_path))
    storage.write(work.rows_path("p"), encode_rows(table))
    return work


def test_a_text_that_breaks_the_compressor_is_rejected_alone(tmp_path):
    work = stage(tmp_path, ["a\nb", "bug", "", "c"])
    process_part("p", work, CompressRows(KeepAll(), {}, SCHEMAS))
    documents, sentences, rejected = (pq.read_table(work.table_path(t, "p")) for t in [*SCHEMAS, "rejected"])
    assert documents["id"].to_pylist() == [11, 13, 14]
    assert sentences.select(["id", "position"]).to_pydict() == {"id": [11, 11, 14], "position": [0, 1, 0]}
    reason = "Compressing it failed: IndexError('oops')"
    assert rejected.to_pylist() == [
        {"id": 12, "file": "a", "row": 2, "line": None, "content": "bug", "reason": reason}
    ]
    counts = work.read_record("p").counts
    assert (counts["rows_read"], counts["rows_written"], counts["rows_rejected"]) == (4, 3, 1)


def test_a_damaged_model_fails_the_part_and_leaves_no_record(tmp_path):
    work = stage(tmp_path, ["a", "no model"])
    with pytest.raises(ModelError):
        process_part("p", work, CompressRows(KeepAll(), {}, SCHEMAS))
    assert work.recorded() == set()


def test_a_retried_part_is_not_done_twice(tmp_path):
    work, compressor = stage(tmp_path, ["a"]), KeepAll()
    for _ in range(2):
        process_part("p", work, CompressRows(compressor, {}, SCHEMAS))
    assert compressor.calls == 1
