"""Speed against the bare parser, and the cost of a document ten times as long: discourse-tree and summaries.

    python benchmarks/discourse_scaling.py ../shared/data/cnndm/cased-1000.csv [--articles 3] [--memory]

Times are processor seconds after loading, parsing included. The long document is ten short ones end to end.
--memory adds the peak of Python's and NumPy's allocations, in a second and slower run.
"""

import argparse
import gc
import os
import time
import timeit
import tracemalloc
from collections.abc import Callable
from itertools import islice
from pathlib import Path


def seconds(run: Callable[[str], object], texts: list[str]) -> float:
    """The least of three runs: one pass of the garbage collector is a tenth of a run."""
    return min(
        timeit.repeat(lambda: [*map(run, texts)], gc.enable, timer=time.process_time, number=1, repeat=3)
    )


def peak(run: Callable[[str], object], text: str) -> int:
    tracemalloc.start()
    run(text)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path, help="a table with the column `article`")
    arguments.add_argument("--rows", type=int, default=10, help="articles for the speed")
    arguments.add_argument("--articles", type=int, default=3, help="in each short document")
    arguments.add_argument("--memory", action="store_true")
    options = arguments.parse_args()
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    import spacy

    from tersely import Compressor, Summarizer
    from tersely.records import Record, read_records
    from tersely.syntax.spacy_model import locate

    records = (record for record in read_records(options.data) if isinstance(record, Record))
    warming, *articles = (record.fields["article"] for record in islice(records, 500))
    size = options.articles
    shorts = ["\n\n".join(articles[start : start + size]) for start in range(0, 10 * size, size)]
    long = "\n\n".join(shorts)
    middling = sorted(shorts, key=len)[5]
    tree, summarizer = Compressor(method="discourse-tree"), Summarizer()
    runs: dict[str, Callable[[str], object]] = {
        "discourse-tree, rate 0.6": lambda text: tree.compress(text, rate=0.6),
        "summarize, 60 words": lambda text: summarizer.summarize(text, max_words=60),
        "summarize, a tenth": lambda text: summarizer.summarize(text, max_words=len(text.split()) // 10),
    }
    nlp = spacy.load(locate(), exclude=["ner"])
    nlp(warming)
    bare = seconds(lambda _: list(nlp.pipe(articles[: options.rows], batch_size=8)), [""])
    print(f"The long document has {len(long.split()):,} words")
    for name, run in runs.items():
        run(warming)
        line = f"{name:26}{bare / seconds(run, articles[: options.rows]):5.2f} of the parser;"
        line += f" time x{10 * seconds(run, [long]) / seconds(run, shorts):.1f}"
        print(
            line + (f", memory x{peak(run, long) / peak(run, middling):.1f}" if options.memory else ""),
            flush=True,
        )


if __name__ == "__main__":
    main()
