"""Score the trees converted from spaCy's parse against a treebank, by their brackets.

    python benchmarks/tree_accuracy.py gum [--split dev]

As in EVALB, punctuation and the ROOT bracket don't count. Both trees are over Tersely's units.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate
from tersely.trees.brackets import count_brackets
from tersely.trees.treebank import read_bracketed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gum", type=Path, help="the folder with const/ and splits.md")
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    listing = (options.gum / "splits.md").read_text(encoding="utf-8").split(f"## {options.split}\n")[1]
    files = [options.gum / "const" / f"{name}.ptb" for name in re.findall(r"GUM_\w+", listing.split("##")[0])]
    trees = [tree for file in files if file.exists() for tree in read_bracketed(str(file))]
    counts: Counter[str] = count_brackets(trees, load_parser(locate(None)))
    print(f"{counts['sentences']:,} sentences")
    for kind in ("labelled", "unlabelled"):
        precision, recall = counts[kind] / counts["ours"], counts[kind] / counts["theirs"]
        f1 = 2 * precision * recall / (precision + recall)
        print(f"{kind:11} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")
    print(f"Of the matched phrases, {counts['same_head'] / counts['labelled']:.3f} have the same head word.")


if __name__ == "__main__":
    main()
