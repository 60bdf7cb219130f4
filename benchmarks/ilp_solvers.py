"""Compare the two solvers of `ilp` on real sentences: their objectives, and their processor time.

    python benchmarks/ilp_solvers.py clarke-lapata/written-test.jsonl

Each sentence is solved under the guards and the paper's constraints, once with no length and once at the
allowed length nearest to 60%. Both clocks run from the scores and clauses to the answer.
"""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tersely import Compressor
from tersely.budget import Measure
from tersely.decoders import warm_up
from tersely.decoders.sequence import decode_sequence
from tersely.document import Document, unit_costs
from tersely.methods.ilp.linear import length_row
from tersely.methods.ilp.program import solve_program
from tersely.methods.ilp.scoring import Ilp
from tersely.methods.trigram import best_row
from tersely.pairs.files import read_pairs
from tersely.pairs.pair import Pair

RATE, TOLERANCE = 0.6, 1e-6


class Trial(NamedTuple):
    difference: float
    compiled_seconds: float
    pulp_seconds: float


def compare(method: Ilp, document: Document, fixed: bool) -> Trial:
    sentence = document.sentences[0]
    costs, objective = unit_costs(sentence, Measure.WORDS), method.objective(sentence)
    clauses = method.constrain(sentence, document.constrain(sentence))

    start = time.process_time()
    frontier, _ = decode_sequence(objective.scorer(method.weights), costs, clauses)
    least = min(method.least_cost(costs), frontier.costs[-1])
    row = abs(frontier.costs - RATE * costs.sum()).argmin() if fixed else best_row(frontier, least)
    middle = time.process_time()
    bounds = (frontier.costs[row],) * 2 if fixed else (least, math.inf)
    answer = solve_program(
        objective, method.weights, clauses, [length_row(costs, *map(float, bounds))], math.inf
    )
    end = time.process_time()

    # Both answers are scored again from the definition, not by either solver.
    ours, theirs = (
        objective.value(keep, clauses, method.weights) for keep in (frontier.masks[row], answer.keep)
    )
    return Trial(abs(ours - theirs), middle - start, end - middle)


def read_texts(path: Path, most_words: int) -> Iterator[str]:
    for pair in read_pairs(path):
        if isinstance(pair, Pair) and 8 <= len(pair.text.split()) <= most_words:
            yield pair.text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", type=Path, help="a table of tokenized pairs")
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--most-words", type=int, default=40)
    options = parser.parse_args()
    compressor = Compressor(method="ilp", pretokenized=True)
    documents = compressor._parse(
        list(islice(read_texts(options.pairs, options.most_words), options.sentences))
    )
    method = compressor._load()[1]
    warm_up()
    compare(method, documents[0], fixed=False)

    print("| Length | Same objective | Largest difference | Compiled, ms | PuLP, ms | Ratio | Median ratio |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    agreed = True
    for name, fixed in (("none", False), ("60%", True)):
        trials = [compare(method.within([document]), document, fixed) for document in documents]
        differences, ours, theirs = zip(*trials, strict=True)
        same = sum(difference < TOLERANCE for difference in differences)
        agreed &= same == len(trials)
        print(
            f"| {name} | {same} of {len(trials)} | {max(differences):.0e} "
            f"| {1e3 * statistics.mean(ours):.2f} "
            f"| {1e3 * statistics.mean(theirs):,.0f} | {sum(theirs) / sum(ours):,.0f} "
            f"| {statistics.median(one.pulp_seconds / one.compiled_seconds for one in trials):,.0f} |",
            flush=True,
        )
    if not agreed:
        sys.exit("The solvers disagree.")


if __name__ == "__main__":
    main()
