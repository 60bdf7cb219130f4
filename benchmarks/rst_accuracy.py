"""Score the RST parser on GUM against right-branching trees, or rebuild the shipped model.

    python benchmarks/rst_accuracy.py ../shared/data/gum [--split dev] [--rebuild]

Sentences and syntax come from our own parser, run on the raw text.
"""

import argparse
import re
import shutil
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from tersely.discourse.rst.alignment import Analysis
from tersely.discourse.rst.parser import NAME, RstParser, find_parser, load_rst_parser
from tersely.discourse.rst.scoring import MEASURES, parseval
from tersely.discourse.rst.training import ABSTRACT_SUFFIX, TEXT_SUFFIX, Annotated, read_annotated, train
from tersely.discourse.rst.tree import NUCLEUS_FIRST, Join, from_joins, list_joins
from tersely.methods.model_folder import SHIPPED, describe_model
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate

OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")


def list_split(gum: Path, split: str) -> list[tuple[str, str]]:
    """Each document's name and genre."""
    listed = (gum / "splits.md").read_text(encoding="utf-8").split(f"## {split}\n")[1].split("##")[0]
    found = re.findall(r"(GUM_([a-z]+)_\w+)", listed)
    return [(name, genre) for name, genre in found if (gum / "rst" / f"{name}.dis").exists()]


def read_text(conllu: str) -> str:
    lines = re.findall(r"^# (?:newpar$|text = (.*))", conllu, re.MULTILINE)
    return "".join(f"{line} " if line else "\n\n" for line in lines)


def read_split(gum: Path, split: str) -> Iterator[tuple[str, Annotated]]:
    """Each document's genre, and the document. Training takes only the open genres."""
    with tempfile.TemporaryDirectory() as folder:
        for name, genre in list_split(gum, split):
            if split == "train" and genre not in OPEN_GENRES:
                continue
            tree = Path(shutil.copy(gum / "rst" / f"{name}.dis", folder))
            conllu = (gum / "dep" / f"{name}.conllu").read_text(encoding="utf-8")
            abstract = re.search(r"^# meta::summary1 = \(human1\) (.*)", conllu, re.MULTILINE)
            tree.with_suffix(TEXT_SUFFIX).write_text(read_text(conllu), encoding="utf-8")
            tree.with_suffix(ABSTRACT_SUFFIX).write_text(abstract[1] if abstract else "", encoding="utf-8")
            yield genre, read_annotated(tree, load_parser(locate()))


def right_branching(gold: Analysis, by_sentence: bool, multinuclear: bool) -> Analysis:
    """Over the gold EDUs. Every relation is one of the two commonest: joint, or elaboration."""
    edges, joins = [0], []
    for _, own in groupby(gold.edus, lambda edu: edu.sentence if by_sentence else edu):
        edges.append(edges[-1] + len(list(own)))
        joins += list_joins(range(edges[-2], edges[-1] + 1))
    joins += list_joins(edges)
    if not multinuclear:
        joins = [Join(*join[:3], NUCLEUS_FIRST, "elaboration") for join in joins]
    return Analysis(gold.edus, from_joins(len(gold.edus), joins))


def report(documents: list[Annotated], parser: RstParser) -> None:
    golds = [document.analysis for document in documents]

    def baseline(by_sentence: bool) -> dict[str, float]:
        """With whichever labelling scores better."""
        both = [
            parseval((right_branching(gold, by_sentence, kind), gold) for gold in golds)
            for kind in (False, True)
        ]
        return {measure: max(scores[measure] for scores in both) for measure in MEASURES}

    systems = {
        "Right-branching, gold EDUs": baseline(False),
        "Right-branching by sentence, gold EDUs": baseline(True),
        "Parser, gold EDUs": parseval(
            (Analysis(gold.edus, parser.relate(one.sentences, gold.edus)), gold)
            for one, gold in zip(documents, golds, strict=True)
        ),
        "Parser, from raw text": parseval((parser.parse(one.sentences), one.analysis) for one in documents),
    }
    print(f"| {len(documents)} documents | {' | '.join(MEASURES)} |")
    for name, scores in systems.items():
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in scores.values())} |")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("gum", type=Path)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--rebuild", action="store_true", help="first train the shipped model anew")
    options = arguments.parse_args()
    if options.rebuild:
        trained = train([document for _, document in read_split(options.gum, "train")])
        (SHIPPED / NAME).mkdir(exist_ok=True)
        for name, content in trained.files.items():
            (SHIPPED / NAME / name).write_bytes(content)
        describe_model(SHIPPED / NAME, NAME, list(trained.files), trained.record | {"genres": OPEN_GENRES})
    documents = list(read_split(options.gum, options.split))
    parser = load_rst_parser(find_parser())
    report([document for _, document in documents], parser)
    print("\nThe genres that it was trained on:")
    report([document for genre, document in documents if genre in OPEN_GENRES], parser)


if __name__ == "__main__":
    main()
