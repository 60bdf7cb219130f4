"""Galley and McKeown's ablation: substitutions, siblings, ancestors and lexicalization.

    tersely align ARTICLES --max-substitutions 10 --min-overlap 0.5 --split 90,10,0 -o MINED
    python benchmarks/markov_ablation.py MINED PAIRS

Each grammar is counted on MINED/train, and the table is printed as Markdown. It has word accuracy on
MINED/dev, decoded as in the paper, and token F1 on the human PAIRS at the first reference's length.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from tersely.budget import Measure
from tersely.decoders.forest import decode_forest
from tersely.document import Document, unit_costs
from tersely.methods.trees.markov_grammar import SCALE, Grammar
from tersely.methods.trees.markov_rules import Markovization, count_rules
from tersely.methods.trees.store import BOTH_STYLES
from tersely.metrics import token_f1
from tersely.pairs.files import read_pairs
from tersely.pairs.labels import label_pairs
from tersely.pairs.pair import Pair, parse_pair
from tersely.syntax.parser import Parser, load_parser
from tersely.syntax.spacy_model import locate
from tersely.trees.conversion import from_dependencies
from tersely.trees.pairs import as_texts, derive_pairs
from tersely.trees.treebank import Treebank

PAPERS_LIMIT = 6
DEV_PAIRS = 300


def runs(most_substitutions: int) -> Iterator[tuple[str, int, Markovization]]:
    best = Markovization()
    for limit in (*range(PAPERS_LIMIT + 1), *range(PAPERS_LIMIT + 2, most_substitutions + 1, 2)):
        yield "substitutions" if limit <= PAPERS_LIMIT else "**more than six**", limit, best
    for siblings in (0, 2, 3):
        yield "siblings", PAPERS_LIMIT, replace(best, siblings=siblings)
    yield "**no Markov assumption**", PAPERS_LIMIT, replace(best, siblings="all")
    for ancestors in (0, 2, 3):
        yield "ancestors", PAPERS_LIMIT, replace(best, ancestors=ancestors)
    for head, modifier in (
        *product(["none"], ["none", "tag", "word", "full"]),
        ("tag", "full"),
        ("word", "full"),
    ):
        yield "lexicalization", PAPERS_LIMIT, Markovization(1, 1, head, modifier)
    yield "**plain direct model**", 0, Markovization("all", 1, "none", "none")


class Cases:
    """Sentences that are parsed and constrained once, and decoded with each grammar."""

    def __init__(self, pairs: list[Pair], parser: Parser) -> None:
        self.cases = []
        for labelled in label_pairs(pairs, parser):
            if len(labelled) == 1:
                sentence, (gold, *_) = labelled[0]
                clauses = {
                    guards: Document("", [sentence], guards, False).constrain(sentence)
                    for guards in (False, True)
                }
                self.cases.append((sentence, from_dependencies(sentence), np.array(gold), clauses))

    def accuracy(self, grammar: Grammar) -> tuple[float, float]:
        """The share of words rightly kept or dropped, and the share kept."""
        right, kept = [], []
        for sentence, tree, gold, clauses in self.cases:
            frontier = decode_forest(*grammar.forest(tree), np.zeros(len(gold), np.int64), clauses[False])
            right += (frontier.masks[0] == gold)[sentence.word_positions].tolist()
            kept += frontier.masks[0, sentence.word_positions].tolist()
        return float(np.mean(right)), float(np.mean(kept))

    def f1(self, grammar: Grammar, guards: bool) -> float:
        outputs, references = [], []
        for sentence, tree, gold, clauses in self.cases:
            forest, scores = grammar.forest(tree)
            costs, words = unit_costs(sentence, Measure.WORDS), np.array(sentence.words)
            frontier = decode_forest(forest, SCALE * scores, costs, clauses[guards])
            row = max(int(np.searchsorted(frontier.costs, costs @ gold, "right")), 1) - 1
            outputs.append(" ".join(words[frontier.masks[row]]))
            references.append([" ".join(words[gold])])
        return token_f1(outputs, references)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("mined", type=Path, help="what `tersely align --split` wrote")
    arguments.add_argument("pairs", type=Path, help="a file of human compressions: a dev set")
    options = arguments.parse_args()
    for path in (options.mined / "train", options.mined / "dev", options.pairs):
        if not path.exists():
            arguments.error(f"There is no {path}.")
    parser, no_trees = load_parser(locate(None)), Treebank()
    train, dev = (pq.read_table(options.mined / name).to_pylist() for name in ("train", "dev"))
    most = max((row["substitutions"] for row in train), default=0)
    if most < PAPERS_LIMIT + 2:
        print(
            "No pair has over seven substitutions. Mine with a higher limit and a lower overlap.",
            file=sys.stderr,
        )
    derivations, tallies = [], []
    for substitutions in range(max(most, PAPERS_LIMIT) + 1):
        pairs = [
            as_texts(parse_pair(row), no_trees) for row in train if row["substitutions"] == substitutions
        ]
        tallies.append(Counter[str]())
        derivations.append([(BOTH_STYLES, one) for one in derive_pairs(pairs, parser, tallies[-1])])
    mined = Cases(
        [parse_pair(row) for row in dev if row["substitutions"] <= PAPERS_LIMIT][:DEV_PAIRS], parser
    )
    human = Cases([pair for pair in read_pairs(options.pairs) if isinstance(pair, Pair)], parser)

    print(f"{len(mined.cases)} mined and {len(human.cases)} human pairs are scored.\n")
    columns = "Varied, Subst., Pairs, No derivation, Siblings, Ancestors, Head, Modifier, Accuracy, Kept"
    print(f"| {columns.replace(',', ' |')} | F1 | F1, guards |\n{'|---' * 12}|")
    for varied, limit, settings in runs(most):
        rules = count_rules((one for own in derivations[: limit + 1] for one in own), settings)
        grammar, tally = Grammar(rules, settings, "edit"), sum(tallies[: limit + 1], Counter[str]())
        underived = tally["pairs_without_derivation"] / max(tally["pairs"], 1)
        scores = (*mined.accuracy(grammar), human.f1(grammar, False), human.f1(grammar, True))
        cells = [varied, limit, f"{tally['pairs']:,}", f"{underived:.0%}", *vars(settings).values()]
        print(f"| {' | '.join(map(str, cells))} | {' | '.join(f'{one:.3f}' for one in scores)} |", flush=True)


if __name__ == "__main__":
    main()
