"""Time `tersely compress` against bare spaCy parsers on the same texts, and measure its peak memory.

    python benchmarks/compress_speed.py cased-1000.csv [--rows 100]

The machine should be otherwise idle. Runs on Linux and macOS.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from tersely.errors import TerselyError
from tersely.records import Record, read_records
from tersely.syntax import spacy_model

TERSELY = [sys.executable, "-m", "tersely"]
# spaCy's default of 256 whole articles a batch is slower, and would flatter the comparison.
PARSER_BATCH = 8


def time_tersely(path: Path, output: Path, options: argparse.Namespace) -> tuple[float, int]:
    """Seconds from start to exit, and the peak bytes of the largest process: the driver or a worker."""
    arguments = {
        "--output": output,
        "--text-field": options.text_field,
        "--method": options.method,
        "--rate": options.rate,
        "--workers": options.workers,
    }
    start = time.perf_counter()
    with subprocess.Popen([*TERSELY, "compress", path, *(f"{k}={v}" for k, v in arguments.items())]) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit("tersely compress failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def time_parsers(texts: list[str], count: int) -> tuple[float, float]:
    """Seconds with start-up, and seconds of parsing alone."""
    # One thread each, as Tersely's workers have.
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    shares = [(spacy_model.locate(), texts[first::count]) for first in range(count)]
    start = time.perf_counter()
    with multiprocessing.get_context("spawn").Pool(count) as pool:
        seconds = pool.starmap(parse, shares, chunksize=1)
    return time.perf_counter() - start, max(seconds)


def parse(folder: Path, texts: list[str]) -> float:
    import spacy

    nlp = spacy.load(folder, exclude=["ner"])
    start = time.perf_counter()
    for _ in nlp.pipe(texts, batch_size=PARSER_BATCH):
        pass
    return time.perf_counter() - start


def read_texts(options: argparse.Namespace) -> list[str]:
    records = (record for record in read_records(options.data) if isinstance(record, Record))
    try:
        return [record.fields[options.text_field] for record in islice(records, options.rows)]
    except KeyError:
        sys.exit(f"{options.data} has no field {options.text_field!r}. Name one with --text-field.")
    except TerselyError as error:
        sys.exit(str(error))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a table of articles")
    parser.add_argument("--rows", type=int, help="take only the first so many")
    parser.add_argument("--text-field", default="article")
    parser.add_argument("--method", default="neural")
    parser.add_argument("--rate", type=float, default=0.6)
    parser.add_argument("--workers", type=int, default=2)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    texts = read_texts(options)
    # Fetching the parser and compiling the decoders happen once a machine, so they aren't timed.
    subprocess.run([*TERSELY, "download"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        path, output = options.data, Path(folder, "result")
        if options.rows is not None:
            path = Path(folder, "first-rows.jsonl")
            path.write_text("".join(json.dumps({options.text_field: text}) + "\n" for text in texts))
        seconds, peak = time_tersely(path, output, options)
        counts = json.loads((output / "manifest.json").read_bytes())["counts"]
    with_start_up, parsing = time_parsers(texts, options.workers)

    words = counts["source_words"]
    print(f"\n{counts['rows_written']:,} rows and {words:,} words; {options.workers} processes on each side")
    print(
        f"Kept {counts['kept_words'] / words:.3f} of the words; {counts['rows_over_budget']} rows over budget"
    )
    print(f"Peak memory of the largest process: {peak / 1e9:.2f} GB\n")
    print(f"{'':36}{'seconds':>8}{'words/s':>10}{'Tersely / this':>16}")
    for name, taken in [
        ("tersely compress, with start-up", seconds),
        ("spaCy without NER, with start-up", with_start_up),
        ("spaCy without NER, parsing alone", parsing),
    ]:
        print(f"{name:36}{taken:8.1f}{words / taken:10,.0f}{taken / seconds:16.2f}")


if __name__ == "__main__":
    main()
