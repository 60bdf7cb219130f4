"""Fit the shipped importance model on articles with highlights.

python benchmarks/fit_importance.py ../shared/data/cnndm/lower/train_010.jsonl.gz
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from tersely import importance
from tersely.methods.model_folder import SHIPPED, describe_model
from tersely.records import Record, read_records
from tersely.syntax.parser import load_parser
from tersely.syntax.sentence import Sentence
from tersely.syntax.spacy_model import locate

# A mention that the highlights' count doesn't cover still marks a sentence as being on their subject.
REPEAT_CREDIT = 0.15


def targets(sentences: list[Sentence], highlights: list[str]) -> list[float]:
    """A content word is wanted if the highlights have it. A function word is as wanted as those around it."""
    wanted = Counter(word.removesuffix("'s") for line in highlights for word in line.split())
    seen: Counter[str] = Counter()
    labels: list[float] = []
    for sentence in sentences:
        own = {}
        for at in sentence.word_positions:
            word = sentence.words[at].removesuffix("'s")
            if importance.stem(sentence, at):
                seen[word] += 1
                own[at] = 1.0 if seen[word] <= wanted[word] else REPEAT_CREDIT * (word in wanted)
        around = 0.5 * sum(own.values()) / (len(own) + 1)
        labels += [own.get(at, around) for at in sentence.word_positions]
    return labels


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("files", nargs="+", type=Path)
    files = arguments.parse_args().files
    parser = load_parser(locate())
    tables, labels = [], []
    for record in (record for file in files for record in read_records(file) if isinstance(record, Record)):
        (sentences,) = parser.parse([record.fields["article"]])
        tables.append(importance.describe(sentences))
        labels += targets(sentences, record.fields["highlights"])
    table, shares = np.concatenate(tables).astype(float), np.array(labels)
    # A fractional label is one positive and one negative row, weighted.
    fitted = LogisticRegression(solver="newton-cholesky").fit(
        np.concatenate([table, table]), np.repeat([1, 0], len(table)), np.concatenate([shares, 1 - shares])
    )
    weights = dict(zip(importance.FEATURES, fitted.coef_[0].round(4).tolist(), strict=True))
    weights["intercept"] = round(float(fitted.intercept_[0]), 4)
    folder = SHIPPED / "importance"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / importance.WEIGHTS).write_bytes(json.dumps(weights, indent=2).encode() + b"\n")
    training = {"files": [file.name for file in files], "articles": len(tables), "words": len(table)}
    describe_model(folder, "importance", [importance.WEIGHTS], training)
    print(weights, f"mean importance {shares.mean():.3f}")


if __name__ == "__main__":
    main()
