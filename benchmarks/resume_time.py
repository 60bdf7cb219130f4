"""Time a run of `tersely compress` that follows one killed at 80%, against a full run.

python benchmarks/resume_time.py cased-1000.csv [--rows 400]
"""

import tempfile
from pathlib import Path

import pandas as pd
from timed_runs import compare, parse_options, read_texts, run, write_texts

KILLED_AT = 0.8


def main() -> None:
    options = parse_options(__doc__, rows=400)
    with tempfile.TemporaryDirectory() as scratch:
        source, whole, resumed = (Path(scratch, name) for name in ("in.jsonl", "whole", "resumed"))
        write_texts(source, read_texts(options))
        command = ["compress", source, "--rate=0.6", f"--workers={options.workers}", "--output"]
        full = run(*command, whole)
        parts, records = len(list(whole.glob("documents/*"))), resumed / ".tersely-work/records"
        run(*command, resumed, kill_when=lambda: len(list(records.glob("*.json"))) >= KILLED_AT * parts)
        print(f"Killed with {len(list(records.glob('*.json')))} of {parts} parts done.")
        rerun = run(*command, resumed)
        tables = [
            pd.read_parquet(one / "documents", columns=["id", "compressed"]) for one in (whole, resumed)
        ]
        assert tables[0].equals(tables[1]), "The rerun's rows differ from the full run's."
    compare("Run again", rerun, full, 0.40)


if __name__ == "__main__":
    main()
