"""Train the RST parser, and count discourse expansions, on annotated documents."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from tersely.discourse.rst import channel
from tersely.discourse.rst.alignment import Analysis, fit, start_of_edu
from tersely.discourse.rst.features import Subtree, boundary_features, describe_leaves, pair_features
from tersely.discourse.rst.files import read_annotation
from tersely.discourse.rst.parser import (
    CLASSIFIERS,
    FORMAT_VERSION,
    SHIFT,
    STARTS,
    WEIGHTS,
    allowed,
    find_parser,
    reduce,
)
from tersely.errors import InputError
from tersely.methods.training import Trained
from tersely.methods.trees.store import encode_table
from tersely.syntax.parser import Parser
from tersely.syntax.sentence import Sentence

TEXT_SUFFIX, ABSTRACT_SUFFIX = ".txt", ".abstract"
# The inverse strength of the L2 penalty. Chosen on GUM's dev split.
STRENGTHS = {"boundaries": 1.0, "actions": 0.15, "relations": 0.5}
_LEAST_COUNT = 2
_LEAST_WEIGHT = 0.04

Example = tuple[list[str], str]


@dataclass(frozen=True)
class Annotated:
    sentences: Sequence[Sentence]
    analysis: Analysis
    abstract: Sequence[Sentence]


def read_annotated(path: Path, parser: Parser) -> Annotated:
    """A tree, with the text and the abstract beside it where they exist. Trees don't mark paragraphs."""
    annotation = read_annotation(path)
    text = _read_text(path.with_suffix(TEXT_SUFFIX)) or " ".join(" ".join(annotation.segments).split())
    sentences, abstract = parser.parse([text, _read_text(path.with_suffix(ABSTRACT_SUFFIX))])
    return Annotated(sentences, fit(annotation, [(text, sentences)]), abstract)


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, at byte {error.start:,}. Convert it first.") from None


def train(documents: Sequence[Annotated]) -> Trained:
    examples: dict[str, list[Example]] = {name: [] for name in CLASSIFIERS}
    for document in documents:
        examples["boundaries"] += _boundaries(document)
        for name, example in _decisions(document):
            examples[name].append(example)
    if not examples["relations"] or not examples["boundaries"]:
        raise InputError("The trees have nothing to learn from. One needs two segments of a few words each.")
    arrays: dict[str, Any] = {"format_version": np.array(FORMAT_VERSION)}
    for name, own in examples.items():
        features, labels, arrays[f"{name}_weights"] = _fit(own, STRENGTHS[name])
        for kind, lines in (("features", features), ("labels", labels)):
            arrays[f"{name}_{kind}"] = np.frombuffer(
                "".join(f"{line}\n" for line in lines).encode(), np.uint8
            )
    np.savez_compressed(weights := io.BytesIO(), **arrays)

    extracts = [
        (one.analysis, channel.extract(one.sentences, one.analysis, one.abstract))
        for one in documents
        if one.abstract
    ]
    expansions = (
        encode_table(channel.count_expansions(extracts))
        if extracts
        else find_parser().read(channel.EXPANSIONS)
    )
    record = {
        "documents": len(documents),
        "edus": sum(len(document.analysis.edus) for document in documents),
        "abstracts": len(extracts),
    }
    return Trained({WEIGHTS: weights.getvalue(), channel.EXPANSIONS: expansions}, record)


def _boundaries(document: Annotated) -> Iterator[Example]:
    starts = {(edu.sentence, edu.start) for edu in document.analysis.edus}
    for number, sentence in enumerate(document.sentences):
        for at, features in zip(sentence.word_positions[1:], boundary_features(sentence), strict=True):
            yield features, STARTS if (number, start_of_edu(sentence, at)) in starts else "continues"


def _decisions(document: Annotated) -> Iterator[tuple[str, Example]]:
    """The actions that build the gold tree, and its relations."""
    leaves = describe_leaves(document.sentences, document.analysis.edus)
    joins = {(join.start, join.end): join for join in document.analysis.tree.joins}
    stack: list[Subtree] = []
    for at in range(len(leaves)):
        stack.append(Subtree(at, at + 1, at))
        while len(stack) > 1:
            left, right = stack[-2:]
            features, join = pair_features(leaves, left, right), joins.get((left.start, right.end))
            if join is None:
                if all(allowed(leaves, right)):
                    yield "actions", (features, SHIFT)
                break
            yield "actions", (features, join.nuclearity)
            yield "relations", (features, f"{join.nuclearity} {join.relation}")
            stack[-2:] = [reduce(left, right, join.nuclearity)]


def _fit(examples: Sequence[Example], strength: float) -> tuple[list[str], list[str], NDArray[np.float16]]:
    """Logistic regression: the features that matter, the labels, and the weights with the bias last."""
    counts = Counter(feature for features, _ in examples for feature in features)
    names = sorted(name for name, count in counts.items() if count >= _LEAST_COUNT and "\n" not in name)
    labels = sorted({label for _, label in examples})
    if len(labels) == 1 or not names:
        return [], labels, np.zeros((1, len(labels)), np.float16)
    columns = {name: column for column, name in enumerate(names)}
    rows = [[columns[feature] for feature in features if feature in columns] for features, _ in examples]
    indices = [column for row in rows for column in row]
    table = csr_matrix(
        (np.ones(len(indices)), indices, np.cumsum([0, *map(len, rows)])), (len(rows), len(names))
    )
    fitted = LogisticRegression(C=strength, max_iter=1000).fit(table, [label for _, label in examples])
    weights = np.vstack([fitted.coef_.T, fitted.intercept_])
    if len(labels) == 2:
        weights = np.hstack([np.zeros_like(weights), weights])
    matter = np.flatnonzero(np.abs(weights[:-1]).max(1) >= _LEAST_WEIGHT)
    # Rounded weights compress far better.
    return (
        [names[at] for at in matter],
        labels,
        (np.round(weights[[*matter, -1]] * 64) / 64).astype(np.float16),
    )
