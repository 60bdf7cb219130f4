"""What a release has stored must go on opening. Add a sample for each new version; never change one."""

import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tersely.pipelines.result_folder import ResultFolder
from tersely.schemas.manifest import Manifest, PartRecord
from tersely.schemas.tables import documents_schema, rejected_schema, sentences_schema

SAMPLES = Path(__file__).parents[1] / "samples"
RESULT = SAMPLES / "result-1"


def test_the_manifest_opens_and_lists_the_files():
    manifest = Manifest.model_validate_json((RESULT / "manifest.json").read_bytes())
    assert manifest.files == sorted(path.relative_to(RESULT).as_posix() for path in RESULT.glob("*/*"))
    assert manifest.counts["rows_written"] == len(pd.read_parquet(RESULT / "documents")) == 2
    assert manifest.counts["rows_rejected"] == len(pd.read_parquet(RESULT / "rejected")) == 1


@pytest.mark.parametrize(
    ("table", "schema"),
    [
        ("documents", documents_schema(pa.int64(), [pa.field("topic", pa.string())])),
        ("sentences", sentences_schema(pa.int64())),
        ("rejected", rejected_schema(pa.int64())),
    ],
)
def test_the_tables_are_still_written_as_in_version_1(table, schema):
    (path,) = (RESULT / table).iterdir()
    stored = pq.read_schema(path)
    assert stored.equals(schema)
    assert stored.metadata == schema.metadata
    assert pq.read_metadata(path).row_group(0).column(0).compression == "ZSTD"


def test_a_stored_result_is_known_as_ours(tmp_path):
    folder = ResultFolder(str(shutil.copytree(RESULT, tmp_path / "out")), overwrite=True)
    assert folder.is_finished
    assert len(folder.stored_files()) == 3


def test_a_part_record_opens():
    record = PartRecord.model_validate_json((SAMPLES / "part-record-1.json").read_bytes())
    assert (record.counts["rows_read"], record.tables) == (3, ["documents", "rejected"])
