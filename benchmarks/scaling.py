"""Measure how the commands scale with their input, and with a second worker.

    python benchmarks/scaling.py input DATA [--only align,lm] [--scale 0.5]
    python benchmarks/scaling.py workers DATA [--rows 400]
    python benchmarks/scaling.py driver DATA [--rows 2000]

DATA holds cnndm/lower, cnndm/cased-1000.csv and google/train-cased.tsv. `input` compares processor time, so
it bears a busy machine. `workers` compares wall time, and needs two idle cores. `driver` times
what the driver does alone before the workers start. Runs on Linux.
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
import psutil
import pyarrow as pa

from tersely.records import Record, read_records

MOST_TIME, MOST_MEMORY, LEAST_SPEEDUP = 11, 1.3, 1.7


@dataclass(frozen=True)
class Case:
    command: str
    data: str
    rows: int  # in the smaller run
    words: str  # the count of words in the manifest
    keys: str | None = None  # the counts of distinct keys, where memory may grow with them


CASES = {
    "align": Case(
        "align --abstract-field highlights --split 80,10,10", "cnndm/lower", 2_000, "article_words"
    ),
    "count": Case("count", "google/train-cased.tsv", 600, "words", "rules"),
    "lm": Case("lm --text-field article", "cnndm/lower", 600, "words", r"ngrams_\d"),
    "compress": Case("compress --text-field article --rate 0.6", "cnndm/cased-1000.csv", 40, "source_words"),
}


@dataclass
class Run:
    rows: int
    wall: float = 0
    seconds: float = 0  # of processor time, in all the processes
    driver_seconds: float = 0
    peak: int = 0  # bytes: the sum of the peaks of the processes that were alive together
    driver_peak: int = 0
    input_bytes: int = 0
    output_bytes: int = 0
    words: int = 0
    keys: int = 0


def copy_rows(source: Path, rows: int, target: Path) -> None:
    files = sorted(source.iterdir()) if source.is_dir() else [source]
    records = (record for file in files for record in read_records(file) if isinstance(record, Record))
    lines = [json.dumps(record.fields) + "\n" for record in islice(records, rows)]
    if len(lines) < rows:
        sys.exit(f"{source} has {len(lines):,} rows, and this needs {rows:,}.")
    target.write_text("".join(lines))


def measure(case: Case, data: Path, rows: int, workers: int = 1) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "input.jsonl"), Path(folder, "result")
        copy_rows(data / case.data, rows, path)
        run = Run(rows, input_bytes=path.stat().st_size)
        arguments = [*case.command.split(), str(path), f"--output={output}", f"--workers={workers}"]
        watch([sys.executable, "-m", "tersely", *arguments], run, Path(folder, "log"))
        counts = json.loads((output / "manifest.json").read_bytes())["counts"]
        run.output_bytes = sum(file.stat().st_size for file in output.rglob("*") if file.is_file())
    run.words = counts[case.words]
    run.keys = sum(count for name, count in counts.items() if case.keys and re.fullmatch(case.keys, name))
    return run


def watch(command: list[str], run: Run, log: Path) -> None:
    start = time.perf_counter()
    with log.open("w") as errors:
        driver = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
    while not (ended := os.wait4(driver.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            peaks = [peak_bytes(process) for process in (driver, *driver.children(recursive=True))]
            run.peak, run.driver_peak = max(run.peak, sum(peaks)), max(run.driver_peak, peaks[0])
            run.driver_seconds = sum(driver.cpu_times()[:2])
        time.sleep(0.3)
    _, status, usage = ended
    if status:
        sys.exit(log.read_text())
    run.wall, run.seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def peak_bytes(process: psutil.Process) -> int:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def compare_inputs(name: str, data: Path, scale: float) -> None:
    case = CASES[name]
    rows = round(case.rows * scale)
    measure(case, data, 10)  # to compile the decoders
    small, large = (measure(case, data, size) for size in (rows, 10 * rows))
    print(f"\n{name}\n    rows       words  MB in  MB out       keys  seconds  driver's  peak MB  driver's")
    for run in (small, large):
        print(
            f"{run.rows:8,}{run.words:12,}{run.input_bytes / 1e6:7.1f}{run.output_bytes / 1e6:8.1f}"
            f"{run.keys:11,}{run.seconds:9.1f}{run.driver_seconds:10.1f}"
            f"{run.peak / 1e6:9.0f}{run.driver_peak / 1e6:10.0f}"
        )
    slower = large.seconds / small.seconds
    larger, driver_larger = large.peak / small.peak, large.driver_peak / small.driver_peak
    allowed = large.keys / small.keys if case.keys else MOST_MEMORY
    print(f"Time x{slower:.2f}, at most x{MOST_TIME}: {verdict(slower <= MOST_TIME)}")
    print(
        f"Memory x{larger:.2f}, the driver's x{driver_larger:.2f}, at most x{allowed:.2f}: "
        + verdict(max(larger, driver_larger) <= allowed)
    )
    # The difference of the two runs leaves start-up out.
    speed = (large.words - small.words) / (large.seconds - small.seconds)
    print(f"Past start-up: {speed:,.0f} words a second on a core", flush=True)


def compare_workers(name: str, data: Path, rows: int | None) -> None:
    case = CASES[name]
    measure(case, data, 10)
    one, two = (measure(case, data, rows or 10 * case.rows, workers) for workers in (1, 2))
    print(f"{name}, {one.rows:,} rows, start-up included")
    for workers, run in (("One worker", one), ("Two workers", two)):
        print(f"{workers:12}{run.wall:7.1f} seconds;{run.seconds:7.1f} of processor time")
    speedup = one.wall / two.wall
    print(f"Speed x{speedup:.2f}, at least x{LEAST_SPEEDUP}: {verdict(speedup >= LEAST_SPEEDUP)}")


def time_driver(data: Path, rows: int) -> None:
    from tersely.pipelines.collection import Field, ReadOptions, open_collection
    from tersely.pipelines.compress import as_text
    from tersely.pipelines.parts import cut_parts
    from tersely.pipelines.progress import Progress

    fields = [Field("text", "article", pa.string(), as_text)]
    with tempfile.TemporaryDirectory() as folder:
        plain, packed, parquet = (Path(folder, f"a.{suffix}") for suffix in ("jsonl", "jsonl.gz", "parquet"))
        copy_rows(data / "cnndm/lower", rows, plain)
        packed.write_bytes(gzip.compress(plain.read_bytes(), 1))
        pd.read_json(plain, lines=True).to_parquet(parquet)
        print(f"{rows:,} rows, {plain.stat().st_size / 1e6:.1f} MB as JSON Lines")
        for path in (plain, packed, parquet):
            start = time.process_time()
            collection = open_collection([str(path)], fields, ReadOptions(), Progress())
            copied = sum(len(content) for _, content in cut_parts(collection, b"", Progress()))
            speed = rows / (time.process_time() - start)
            print(
                f"{path.name[2:]:10}{speed:8,.0f} rows a second; the parts take {copied / 1e6:.1f} MB",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["input", "workers", "driver"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", help="commands, such as align,lm [default: all; for workers, compress]")
    parser.add_argument("--scale", type=float, default=1, help="for input: multiplies the numbers of rows")
    parser.add_argument("--rows", type=int, help="for workers and driver")
    options = parser.parse_args()
    if options.what == "driver":
        time_driver(options.data, options.rows or 2_000)
        return
    names = options.only.split(",") if options.only else [*CASES] if options.what == "input" else ["compress"]
    if unknown := set(names) - CASES.keys():
        parser.error(f"--only has {min(unknown)!r}. Choose among {', '.join(CASES)}.")
    for name in names:
        if options.what == "input":
            compare_inputs(name, options.data, options.scale)
        else:
            compare_workers(name, options.data, options.rows)


if __name__ == "__main__":
    main()
