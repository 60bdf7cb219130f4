"""Run `tersely` on a copy of some articles, and time it. For the benchmarks of resuming and of builds."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

from tersely.records import Record, read_records


class Seconds(NamedTuple):
    wall: float
    processor: float  # of all its processes, which a busy machine changes less


def parse_options(description: str | None, rows: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data")
    parser.add_argument("--text-field", default="article")
    parser.add_argument("--rows", type=int, default=rows)
    parser.add_argument("--workers", type=int, default=2)
    return parser.parse_args()


def read_texts(options: argparse.Namespace) -> list[str]:
    records = (record for record in read_records(options.data) if isinstance(record, Record))
    return [record.fields[options.text_field] for record in islice(records, options.rows)]


def write_texts(path: Path, texts: Sequence[str]) -> None:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")


def run(*arguments: object, kill_when: Callable[[], bool] | None = None) -> Seconds:
    start, used = time.perf_counter(), {}
    command = [sys.executable, "-m", "tersely", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as driver:
        while driver.poll() is None:
            with suppress(psutil.Error):
                for process in (driver, *driver.children(recursive=True)):
                    used[process.pid] = sum(process.cpu_times()[:2])
            if kill_when and kill_when():
                driver.kill()
                break
            time.sleep(0.1)
        else:
            if driver.returncode or kill_when:
                sys.exit("The run failed, or ended before it could be killed.")
    return Seconds(time.perf_counter() - start, sum(used.values()))


def compare(name: str, part: Seconds, full: Seconds, target: float) -> None:
    print(f"{'':24}{'seconds':>9}{'share':>7}{'processor':>11}{'share':>7}")
    for label, one in (("Full", full), (name, part)):
        shares = one.wall / full.wall, one.processor / full.processor
        print(f"{label:24}{one.wall:9.1f}{shares[0]:7.2f}{one.processor:11.1f}{shares[1]:7.2f}")
    print(f"The target is a share of {target:.2f} at most.")
