"""Time a build after one file in 40 has changed, against a full build. Both are timed from start to exit.

python benchmarks/incremental_build.py cased-1000.csv [--rows 1000]
"""

import tempfile
from pathlib import Path

import pandas as pd
from timed_runs import compare, parse_options, read_texts, run, write_texts

FILES = 40
RECIPE = """
output = "builds"

[steps.compress]
inputs = "in"
rate = 0.6
"""


def main() -> None:
    options = parse_options(__doc__, rows=1000)
    texts = read_texts(options)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "in").mkdir()
        (root / "recipe.toml").write_text(RECIPE)
        for number in range(FILES):
            write_texts(root / f"in/{number:02}.jsonl", texts[number::FILES])
        command = ["build", root / "recipe.toml", f"--workers={options.workers}"]
        full = run(*command)
        # Every row changes, so that none of this file's parts is reused.
        changed = [f"This is news. {text}" for text in texts[17::FILES]]
        write_texts(root / "in/17.jsonl", changed)
        again = run(*command)
        stored = pd.read_parquet(root / "builds/latest/compress/documents")["text"]
        assert len(stored) == len(texts) and set(changed) <= set(stored), "The second build lacks rows."
        unchanged = run(*command)
    compare(f"One file in {FILES} changed", again, full, 0.15)
    print(f"With no change, a build takes {unchanged.wall:.1f} s.")


if __name__ == "__main__":
    main()
