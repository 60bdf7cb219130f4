"""Compare Tersely with its peers, and write the tables into docs/peers.md. Linux only.

python -m benchmarks.peers ../shared/data
"""

import argparse
import sys
from itertools import islice
from pathlib import Path

from benchmarks.peers import page
from benchmarks.peers.environment import LINGUA, ROOT, Environment
from benchmarks.peers.quality import CASE_RATES, RATE
from benchmarks.peers.running import find_outputs, run
from benchmarks.peers.sizes import install_size
from benchmarks.peers.systems import SYSTEMS
from tersely.errors import InputError, TerselyError
from tersely.evaluation.question_files import Paragraph, read_paragraphs
from tersely.records import Record, read_records
from tests.guards.test_cases import read as read_cases

WARM_CALLS = 3
SAMPLE_ARTICLES = 3
MORE_ARTICLES = 60


def read_questions(path: Path) -> list[Paragraph]:
    with path.open("rb") as stream:
        rows = list(read_paragraphs(stream, str(path)))
    if bad := [row for row in rows if not isinstance(row, Paragraph)]:
        raise InputError(f"{path} has a row that can't be read: {bad[0]}")
    return [row for row in rows if isinstance(row, Paragraph)]


def read_articles(path: Path) -> list[str]:
    records = (record for record in read_records(path) if isinstance(record, Record))
    return [record.fields["article"] for record in islice(records, SAMPLE_ARTICLES + MORE_ARTICLES)]


def pick_typical(paragraphs: list[Paragraph]) -> list[str]:
    """Those of middling length: one for the cold call, and the rest for the warm ones."""
    texts = sorted((one.text for one in paragraphs), key=lambda text: len(text.split()))
    return texts[(len(texts) - WARM_CALLS) // 2 :][: 1 + WARM_CALLS]


def compare(options: argparse.Namespace) -> None:
    paragraphs = read_questions(options.data / "xquad/en.jsonl")
    articles = read_articles(options.data / "cnndm/cased-1000.csv")
    cases = read_cases(options.cases or options.data.resolve().parent / "cases/faithfulness.jsonl")
    environment = Environment(options.folder.absolute())
    environment.build()

    texts = [(one.text, RATE) for one in paragraphs]
    texts += [(case["text"], rate) for case in cases for rate in CASE_RATES]
    scored = [name for name in SYSTEMS if name != "lingua" or LINGUA in environment.revisions]
    outputs = {name: find_outputs(environment, name, texts) for name in scored}
    tables = {
        "budgets": page.budgets(paragraphs, outputs),
        "answers": page.answers(paragraphs, outputs),
        "cases": page.cases(cases, outputs),
    }
    print(*tables.values(), sep="\n\n", end="\n\n", flush=True)
    if options.no_timings:
        return

    typical, sample, more = pick_typical(paragraphs), articles[:SAMPLE_ARTICLES], articles[SAMPLE_ARTICLES:]
    timings = {}
    for name, entry in SYSTEMS.items():
        request = {"rate": RATE, "paragraphs": typical, "sample": sample, "more": [] if entry.slow else more}
        timings[name] = run(environment, name, "timings", **request)
        if name in outputs and timings[name]["outputs"] != [
            outputs[name][text, RATE]["asked"].text for text in typical
        ]:
            sys.exit(f"{entry.title} gave other outputs when it was timed than those that were scored.")
    sizes = {name: install_size(environment, name) for name in SYSTEMS}
    tables |= {"costs": page.costs(timings, sizes, typical, sample, more), "run": page.run(environment)}
    print(tables["costs"], tables["run"], sep="\n\n")
    page.write(options.page, tables)
    print(f"Wrote {options.page}. Check its last section against the new figures.", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds xquad/ and cnndm/")
    parser.add_argument("--cases", type=Path, help="by default, cases/faithfulness.jsonl beside that folder")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/peers", help="for the peers' files")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/peers.md", help="the page to update")
    parser.add_argument("--no-timings", action="store_true", help="print the scores, and write no page")
    options = parser.parse_args()
    if sys.platform != "linux":
        sys.exit("This benchmark needs Linux, to hold a process to one core and read its peak memory.")
    try:
        compare(options)
    except (TerselyError, FileNotFoundError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
