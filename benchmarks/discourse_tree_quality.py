"""What the discourse tree adds to the noisy channel: ROUGE recall of GUM's abstracts, at a tight budget.

    python benchmarks/discourse_tree_quality.py ../shared/data/gum [--split dev] [--rate 0.2]

"Bare satellites" is the share of relations between sentences, in the gold trees, whose satellite stays while
its nucleus goes; of those relations with a nucleus and a satellite that keep anything.
"""

import argparse
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from rst_accuracy import OPEN_GENRES, list_split, read_text

from tersely import Compressor
from tersely.budget import Budget
from tersely.discourse.rst.alignment import fit
from tersely.discourse.rst.files import read_annotation
from tersely.discourse.rst.tree import MULTINUCLEAR, NUCLEUS_FIRST, RstTree


def count_bare(tree: RstTree, kept: list[bool]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for join, (left, right) in zip(tree.joins, tree.children(), strict=True):
        kept.append(kept[left] or kept[right])
        if kept[-1] and join.nuclearity != MULTINUCLEAR:
            counts.update(relations=1, bare=not kept[left if join.nuclearity == NUCLEUS_FIRST else right])
    return counts


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("gum", type=Path)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--rate", type=float, default=0.2)
    options = arguments.parse_args()
    names = [name for name, genre in list_split(options.gum, options.split) if genre in OPEN_GENRES]
    conllus = [(options.gum / "dep" / f"{name}.conllu").read_text(encoding="utf-8") for name in names]
    abstracts = [re.findall(r"^# meta::summary\d = \(human\d\) (.*)", one, re.MULTILINE) for one in conllus]
    documents = Compressor()._parse([read_text(one) for one in conllus])
    scorer = RougeScorer(["rouge1", "rouge2"])
    with tempfile.TemporaryDirectory() as folder:
        golds = []
        for name, document in zip(names, documents, strict=True):
            annotation = read_annotation(Path(shutil.copy(options.gum / "rst" / f"{name}.dis", folder)))
            edus, tree = fit(annotation, [(document.text, document.sentences)])
            golds.append(tree.merge([edu.sentence for edu in edus]))
        systems = {
            "noisy-channel": Compressor(method="noisy-channel"),
            "discourse-tree": Compressor(method="discourse-tree"),
            "clauses as leaves": Compressor(method="discourse-tree", options={"leaves": "clauses"}),
            "gold trees": Compressor(method="discourse-tree", options={"rst": folder}),
            "no guards": Compressor(method="discourse-tree", guards=False),
        }
        print(f"| {len(names)} documents | ROUGE-1 recall | ROUGE-2 recall | Bare satellites | Rate |")
        for name, compressor in systems.items():
            recalls, counts, rates = [], Counter[str](), []
            for document, own, gold in zip(documents, abstracts, golds, strict=True):
                document.guards = compressor.settings["guards"]
                (result,) = compressor._compress([document], Budget(rate=options.rate))
                recalls += [
                    [one.recall for one in scorer.score(text, result.compressed).values()] for text in own
                ]
                spans = [span for one in result.sentences for span in one.spans]
                stays = [
                    any(one.start <= start < one.end for start, _ in spans) for one in document.sentences
                ]
                counts += count_bare(gold, stays)
                rates.append(result.kept_words / result.source_words)
            cells = [*np.mean(recalls, 0), counts["bare"] / counts["relations"], np.mean(rates)]
            print(f"| {name} | {' | '.join(f'{cell:.3f}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
