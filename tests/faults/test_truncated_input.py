import gzip
import json

import pandas as pd
import pytest

ROWS = pd.DataFrame({"id": range(40), "article": "The old dog barked loudly.", "abstract": "The dog barked."})


def lines(rows):
    return rows.to_json(orient="records", lines=True).encode()


def table(rows):
    return rows.to_csv(index=False, quoting=1).encode()


ENCODERS = {
    "jsonl.gz": lambda rows: gzip.compress(lines(rows)),
    "csv.gz": lambda rows: gzip.compress(table(rows)),
    "parquet": lambda rows: rows.to_parquet(index=False),
    "jsonl": lines,
    "csv": table,
}


def stage(folder, suffix):
    """A whole file, and one that lacks its last bytes. Returns what that one should hold."""
    (folder / "in").mkdir()
    (folder / "in/a.jsonl").write_bytes(lines(ROWS[:20]))
    whole = ENCODERS[suffix](ROWS[20:])
    (folder / f"in/b.{suffix}").write_bytes(whole[:-10])
    return whole


def ids(folder, table, column):
    return sorted(map(int, pd.read_parquet(folder / "out" / table)[column]))


@pytest.mark.parametrize("suffix", ["jsonl.gz", "csv.gz", "parquet"])
def test_a_file_that_shows_the_cut_fails_the_run(slow, tersely, tmp_path, suffix):
    whole = stage(tmp_path, suffix)
    run = tersely("align", "in", "-o", "out")
    assert run.returncode == 1
    assert f"b.{suffix}: It is truncated" in run.stderr
    assert "Traceback" not in run.stderr
    assert not (tmp_path / "out").exists()

    (tmp_path / f"in/b.{suffix}").write_bytes(whole)
    assert tersely("align", "in", "-o", "out").returncode == 0
    assert ids(tmp_path, "pairs", "doc_id") == list(range(40))


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_in_a_plain_file_the_cut_row_is_rejected(slow, tersely, tmp_path, suffix):
    whole = stage(tmp_path, suffix)
    run = tersely("align", "in", "-o", "out")
    assert run.returncode == 0, run.stderr
    assert "1 rejected" in run.stderr
    assert (ids(tmp_path, "pairs", "doc_id"), ids(tmp_path, "rejected", "row")) == (list(range(39)), [20])

    (tmp_path / f"in/b.{suffix}").write_bytes(whole)
    assert tersely("align", "in", "-o", "out", "--overwrite").returncode == 0
    assert (ids(tmp_path, "pairs", "doc_id"), ids(tmp_path, "rejected", "row")) == (list(range(40)), [])
    assert json.loads((tmp_path / "out/manifest.json").read_text())["counts"]["rows_read"] == 40
