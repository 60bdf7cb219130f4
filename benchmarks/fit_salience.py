"""Fit the shipped salience model, which summaries use, on lower-cased articles with highlights.

python benchmarks/fit_salience.py ../shared/data/cnndm/lower/train_0{21,27,31}.jsonl.gz
"""

import argparse
import json
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from tersely.methods.model_folder import SHIPPED, describe_model
from tersely.records import Record, read_records
from tersely.summaries import salience

WIDTH, EPOCHS = 24, 3


def split_sentences(article: str) -> list[list[str]]:
    """Units as raw text would give them: the corpus has split contractions and hyphens off."""
    article = re.sub(r" (?=n't|'(?:s|re|ve|ll|d|m)\b)", "", article).replace(" - ", "-").replace("$ ", "$")
    article = re.sub(r"^.{0,60}\( cnn \) (-- )?", "", article)
    sentences: list[list[str]] = []
    is_quoted = has_ended = False
    for word in article.split():
        closes = word == '"' and is_quoted
        if not sentences or (has_ended and not closes):
            sentences.append([])
        sentences[-1].append(word)
        has_ended = word in (".", "?", "!") or (has_ended and closes)
        is_quoted ^= word == '"'
    return sentences


def targets(sentences: list[list[str]], highlights: list[str]) -> list[float]:
    """A content word is wanted if the highlights have it, and the more so beside the same neighbour, which
    tells one mention from another. Any other unit is as wanted as the pairs that it makes."""
    lines = [
        [word.removesuffix("'s") for word in sentence]
        for line in highlights
        for sentence in split_sentences(line)
    ]
    wanted = {word for line in lines for word in line}
    pairs = {pair for line in lines for pair in pairwise(line)}
    labels: list[float] = []
    for sentence in sentences:
        words = ["", *(word.removesuffix("'s") for word in sentence), ""]
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            paired = (before, word) in pairs or (word, after) in pairs
            is_wanted = word in wanted and word[:1].isalnum()
            labels.append(is_wanted * (1.0 if paired else 0.6 if salience.concept(word) else 0.15))
    return labels


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("files", nargs="+", type=Path)
    files = arguments.parse_args().files
    tables, labels = [], []
    for record in (record for file in files for record in read_records(file) if isinstance(record, Record)):
        if sentences := split_sentences(record.fields["article"]):
            tables.append(salience.describe(sentences))
            labels += targets(sentences, record.fields["highlights"])
    table = np.concatenate(tables)
    mean, spread = table.mean(0, dtype=float), table.std(0, dtype=float)
    table = ((table - mean) / spread).astype(np.float32)
    random = np.random.default_rng(0)
    network = MLPClassifier([WIDTH], batch_size=1024, learning_rate_init=0.003, random_state=0)
    for _ in range(EPOCHS):  # a fractional label is drawn anew each time
        network.partial_fit(table, random.random(len(labels)) < labels, classes=[False, True])
    (hidden, output), (bias, intercept) = network.coefs_, network.intercepts_
    rows = np.vstack([hidden / spread[:, None], bias - (mean / spread) @ hidden]).round(4).tolist()
    weights = {
        "hidden": dict(zip((*salience.FEATURES, "bias"), rows, strict=True)),
        "output": np.append(output, intercept).astype(float).round(4).tolist(),
    }
    folder = SHIPPED / "salience"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / salience.WEIGHTS).write_bytes(json.dumps(weights).encode() + b"\n")
    training = {"files": [file.name for file in files], "articles": len(tables), "units": len(table)}
    describe_model(folder, "salience", [salience.WEIGHTS], training)
    print(training, f"mean salience {np.mean(labels):.3f}, loss {network.loss_:.4f}")


if __name__ == "__main__":
    main()
