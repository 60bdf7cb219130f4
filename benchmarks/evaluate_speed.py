"""Time `tersely evaluate` on outside systems against a Beam run that does nothing.

    python benchmarks/evaluate_speed.py DIR [--workers 2] [--repeats 5]

DIR holds input.txt, gold.txt and a .comp file for each system, as Kamigaito and Okumura released them.
Both runs are whole processes, on the same runner and number of workers, taken in turn.
Runs on Linux and macOS.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EMPTY_RUN = """
import sys
import apache_beam as beam
from tersely.pipelines.runner import Runner

workers = int(sys.argv[1])
build = lambda pipeline: pipeline | beam.Create(range(workers)) | beam.Map(str)
Runner(workers).run(build, lambda: None, workers)
"""


def time_run(*arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of processor time in all its processes. Other load distorts the first."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    run = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    systems = [f"--system={path.stem}={path}" for path in sorted(options.folder.glob("*.comp"))]
    evaluate = ["-m", "tersely", "evaluate", options.folder / "input.txt", *systems, "--pretokenized"]
    evaluate += ["--reference", options.folder / "gold.txt", "--metric=tokens", "--resamples=1000"]

    empty, full = [], []
    for _ in range(options.repeats):
        empty.append(time_run("-c", EMPTY_RUN, options.workers))
        with tempfile.TemporaryDirectory() as output:
            full.append(time_run(*evaluate, "--workers", options.workers, "--output", output))
    for index, measure in enumerate(("clock", "processor")):
        base, ours = (statistics.median(run[index] for run in runs) for runs in (empty, full))
        print(
            f"{measure}: empty run {base:.2f} s, {len(systems)} systems {ours:.2f} s, ratio {ours / base:.2f}"
        )


if __name__ == "__main__":
    main()
