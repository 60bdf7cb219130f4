"""Time the tree methods, or others, against the bare spaCy parser, in one process and one run.

    python benchmarks/tree_speed.py cased-1000.csv [--rows 20] [--method NAME]...

Times are CPU seconds after loading, so other work on the machine matters little. For the whole pipeline from
start to exit, use compress_speed.py with --method.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path

METHODS = ("markov-grammar", "noisy-channel", "decision-tree")


def seconds(process: Callable[[list[str]], Iterable[object]], texts: list[str]) -> float:
    list(process(texts[:1]))  # loads and compiles
    start = time.process_time()
    list(process(texts[1:]))
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a table with the column `article`")
    parser.add_argument("--rows", type=int, default=20)
    parser.add_argument("--method", action="append")
    options = parser.parse_args()
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    import spacy

    from tersely import Compressor
    from tersely.records import Record, read_records
    from tersely.syntax.spacy_model import locate

    records = (record for record in read_records(options.data) if isinstance(record, Record))
    texts = [record.fields["article"] for record in islice(records, options.rows + 1)]
    words = sum(len(text.split()) for text in texts[1:])
    bare = seconds(partial(spacy.load(locate(), exclude=["ner"]).pipe, batch_size=8), texts)
    print(f"{words:,} words; spaCy without NER parses {words / bare:,.0f} a second")
    for method in options.method or METHODS:
        taken = seconds(partial(Compressor(method=method).pipe, rate=0.6), texts)
        print(f"{method:16}{words / taken:8,.0f} words/s{bare / taken:7.2f} of the parser", flush=True)


if __name__ == "__main__":
    main()
