"""Time `tersely align` against spaCy's bare tokenizer on the same texts.

    python benchmarks/align_speed.py cnndm/lower/*.jsonl.gz

Both sides are measured in processor time, which gives the speed a core. That of `align` is the whole command:
starting Beam, reading and writing too. That of the tokenizer is tokenizing alone. Runs on Linux and macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import spacy

from tersely.mining.texts import as_texts
from tersely.records import Record, read_records


def time_align(options: argparse.Namespace) -> float:
    fields = ["--article-field", options.article_field, "--abstract-field", options.abstract_field]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tersely", "align", *options.data, *fields, "--workers", "1"]
        with subprocess.Popen([*command, "-o", options.output or folder]) as run:
            _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit("tersely align failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Peak memory of the largest process: {peak / 1e9:.2f} GB")
    return usage.ru_utime + usage.ru_stime


def time_tokenizer(options: argparse.Namespace) -> tuple[float, int]:
    """Seconds and words."""
    tokenizer = spacy.blank("en").tokenizer
    seconds, words = 0.0, 0
    for path in options.data:
        records = [record.fields for record in read_records(path) if isinstance(record, Record)]
        names = (options.article_field, options.abstract_field)
        texts = [text for fields in records for name in names for text in as_texts(name, fields.get(name))]
        words += sum(len(text.split()) for text in texts)
        start = time.process_time()
        for text in texts:
            tokenizer(text)
        seconds += time.process_time() - start
    return seconds, words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+", help="tables of articles and abstracts")
    parser.add_argument("--article-field", default="article")
    parser.add_argument("--abstract-field", default="highlights")
    parser.add_argument("-o", "--output", help="keep the pairs in this folder")
    options = parser.parse_args()
    ours = time_align(options)
    theirs, words = time_tokenizer(options)
    print(f"\n{words:,} words\n{'':20}{'seconds':>8}{'words/s':>10}")
    for name, seconds in [("tersely align", ours), ("spaCy's tokenizer", theirs)]:
        print(f"{name:20}{seconds:8.1f}{words / seconds:10,.0f}")
    print(f"Ratio of speeds: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
