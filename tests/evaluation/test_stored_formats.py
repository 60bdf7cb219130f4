"""What a release has stored must go on opening. Add a sample for each new version; never change one.

The samples are results on made-up sentences and ratings, cut down to the files that have a format version.
"""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from tersely.evaluation.questions import QUESTION_METRICS
from tersely.metrics.registry import choose_metrics
from tersely.schemas.evaluation import SUMMARIES, answers_schema, outputs_schema, rating_key_schema

SAMPLES = Path(__file__).parents[1] / "samples/evaluation-1"
SCHEMAS = {f"*/{name}.parquet": schema for name, schema in SUMMARIES.items()} | {
    "evaluate/outputs/*": outputs_schema(choose_metrics(["tokens"])),
    "questions/outputs/*": answers_schema(QUESTION_METRICS),
    "export/rating_key.parquet": rating_key_schema(choose_metrics(["tokens"])),
}


@pytest.mark.parametrize("pattern", SCHEMAS)
def test_each_table_is_still_written_as_in_version_1(pattern):
    stored = pq.read_schema(min(SAMPLES.glob(pattern)))
    assert stored.equals(SCHEMAS[pattern])
    assert stored.metadata == SCHEMAS[pattern].metadata


def test_sheets_that_were_handed_out_still_get_the_same_scores_and_intervals(cli):
    cli("ratings score -o out", SAMPLES / "export")
    for table in ("scores", "rater_agreement", "correlations"):
        found, stored = (
            pd.read_parquet(folder / f"{table}.parquet").drop(columns="signature", errors="ignore")
            for folder in (Path("out"), SAMPLES / "ratings")
        )
        pd.testing.assert_frame_equal(found, stored)
