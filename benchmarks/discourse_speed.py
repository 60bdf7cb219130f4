"""Time compression in context against the bare parser, and on a document ten times as long.

    python benchmarks/discourse_speed.py cased-1000.csv [--rows 40] [--words 1000]

Times are CPU seconds after loading, so other work on the machine matters little. Memory is the peak that a
call allocates, by tracemalloc. It takes about two minutes.
"""

import argparse
import os
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from tree_speed import seconds

SYSTEMS: dict[str, dict[str, Any]] = {
    "neural --discourse": {"discourse": True},
    "discourse-ilp": {"method": "discourse-ilp"},
}


def cost(compress: Callable[[str], object], texts: list[str]) -> tuple[float, int]:
    """The mean time for a text, and the peak memory for the first."""
    start = time.process_time()
    for text in texts:
        compress(text)
    taken = time.process_time() - start
    tracemalloc.start()
    compress(texts[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return taken / len(texts), peak


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path, help="a table with the column `article`")
    arguments.add_argument("--rows", type=int, default=40)
    arguments.add_argument("--words", type=int, default=1000, help="in the shorter document")
    options = arguments.parse_args()
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    import spacy

    from tersely import Compressor
    from tersely.records import Record, read_records
    from tersely.syntax.spacy_model import locate

    articles = [one.fields["article"] for one in read_records(options.data) if isinstance(one, Record)]
    texts = articles[: options.rows + 1]
    words = (word for article in reversed(articles) for word in article.split())
    # The long document is the ten short ones, so that only its length differs.
    short = [" ".join(islice(words, options.words)) for _ in range(10)]
    bare = seconds(partial(spacy.load(locate(), exclude=["ner"]).pipe, batch_size=8), texts)
    print(f"| System | Speed, of the parser's | Time at ten times the length | Memory |\n{'|---' * 4}|")
    for name, settings in SYSTEMS.items():
        compressor = Compressor(**settings)
        speed = bare / seconds(partial(compressor.pipe, rate=0.6), texts)
        compress = partial(compressor.compress, rate=0.6)
        small, large = cost(compress, short), cost(compress, [" ".join(short)])
        print(f"| {name} | {speed:.2f} | {large[0] / small[0]:.1f} | {large[1] / small[1]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
