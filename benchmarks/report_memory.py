"""Peak memory and processor time of `tersely report` on a result, and on one many times as large.

    python benchmarks/report_memory.py [--files 20] [--times 100]

The results are made up: each file is a link to the same 500 documents of 600 words. It takes under a
minute. Runs on Linux and macOS.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

_ROWS, _WORDS = 500, 600


def make_result(folder: Path, files: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from tersely.pipelines.manifests import make_manifest
    from tersely.schemas.tables import documents_schema

    draw = random.Random(0)
    spans = [(start, start + 14) for start in range(0, 5 * _WORDS, 25)]
    figures = {"source_words": _WORDS, "kept_words": 3 * len(spans), "budget_met": True, "flags": []}
    texts = (" ".join(f"{draw.getrandbits(16):04x}" for _ in range(_WORDS)) for _ in range(_ROWS))
    rows = [{"id": id, "text": text, "spans": spans, **figures} for id, text in enumerate(texts)]
    names = [f"documents/tersely-{number:032x}.parquet" for number in range(files)]
    (folder / "documents").mkdir()
    pq.write_table(pa.Table.from_pylist(rows, documents_schema(pa.int64())), folder / names[0])
    for name in names[1:]:
        (folder / name).hardlink_to(folder / names[0])
    total = files * _ROWS
    counts = {"rows_read": total, "rows_written": total, "rows_rejected": 0, "rows_over_budget": 0}
    counts |= {"source_words": total * _WORDS, "kept_words": total * 3 * len(spans)}
    manifest = make_manifest("compress", settings={}, counts=counts, inputs=[], files=names)
    (folder / "manifest.json").write_text(manifest.model_dump_json(), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--times", type=int, default=100)
    arguments = parser.parse_args()
    peaks = []
    for files in (arguments.files, arguments.files * arguments.times):
        with tempfile.TemporaryDirectory() as folder:
            # A child's peak starts from its parent's size, so this process must stay small.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(make_result, Path(folder), files).result()
            process = subprocess.Popen([sys.executable, "-m", "tersely", "report", folder])
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("The report failed.")
            peaks.append(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
            page = Path(folder, "report.html").stat().st_size / 1000
        seconds = usage.ru_utime + usage.ru_stime
        print(f"{files * _ROWS:,} documents: {peaks[-1]:.0f} MB, {seconds:.1f} s, a page of {page:.0f} kB")
    print(f"Memory: {peaks[1] / peaks[0]:.2f} times, for {arguments.times} times the documents")


if __name__ == "__main__":
    main()
