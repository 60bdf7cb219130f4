"""Fit the shipped coreference model on the open genres of GUM's training split. It takes about a minute.

python benchmarks/fit_coreference.py ../shared/data/gum
"""

import argparse
import json
from pathlib import Path

import numpy as np
from gum_coreference import OPEN_GENRES, GoldDocument, match, read_split
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

from tersely.discourse.antecedents import describe, find_candidates, tabulate
from tersely.discourse.coreference import WEIGHTS, Weights
from tersely.discourse.mentions import Form, find_mentions
from tersely.methods.model_folder import SHIPPED, describe_model
from tersely.syntax.parser import load_parser
from tersely.syntax.sentence import Sentence
from tersely.syntax.spacy_model import locate

Reals = NDArray[np.float64]

REGULARIZATION = 8.0  # chosen on the dev split
# A form's weights are the sum of its own and those of each family that it is in. There is too little data for
# "she" to learn on its own what "he" has learnt.
FAMILIES = [
    *([form] for form in Form),
    [Form.HE, Form.SHE],
    [Form.HE, Form.SHE, Form.IT, Form.THEY],
    [Form.SPEAKER, Form.WE, Form.YOU],
    [form for form in Form if form >= Form.NAME],
]
SHARING = np.array([[form in family for family in FAMILIES] for form in Form], float)


def fit(documents: list[GoldDocument], parses: list[list[Sentence]], strength: float) -> Weights:
    columns, forms, right, firsts = [], [], [], []
    for document, sentences in zip(documents, parses, strict=True):
        mentions = find_mentions(sentences)
        table, pairs = tabulate(mentions, sentences), find_candidates(mentions)
        features = describe(mentions, table, pairs)
        matched = enumerate(match(document, sentences, mentions))
        gold = np.array([-1 - at if one is None else document.mentions[one].entity for at, one in matched])
        new = pairs.anaphors == pairs.antecedents
        corefers = (gold[pairs.anaphors] == gold[pairs.antecedents]) & ~new
        right.append(corefers | (new & (np.bincount(pairs.anaphors, corefers) == 0)[pairs.anaphors]))
        columns.append(np.stack([feature.values for feature in features.values()], 1))
        forms.append(table["form"][pairs.anaphors])
        firsts.append(np.diff(pairs.anaphors, prepend=-1) > 0)

    offsets = np.cumsum([0, *(feature.size for feature in features.values())])
    values, is_right, is_first = map(np.concatenate, (columns, right, firsts))
    rows, places = np.nonzero(values)
    cells = np.concatenate(forms)[rows] * offsets[-1] + offsets[places] + values[rows, places]
    design = sparse.csr_array((np.ones(len(rows)), (rows, cells)), (len(values), len(Form) * offsets[-1]))
    starts, anaphors = np.flatnonzero(is_first), np.cumsum(is_first) - 1

    def loss(point: Reals) -> tuple[float, Reals]:
        odds = np.exp(design @ (SHARING @ point.reshape(len(FAMILIES), -1)).ravel())
        total, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        slopes = design.T @ (odds / total[anaphors] - odds * is_right / wanted[anaphors])
        gradient = (SHARING.T @ slopes.reshape(len(Form), -1)).ravel() + strength * point
        return np.log(total / wanted).sum() + strength * point @ point / 2, gradient

    start = np.zeros(len(FAMILIES) * offsets[-1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 120}).x
    weights = (SHARING @ found.reshape(len(FAMILIES), -1)).round(2) + 0.0
    return dict(zip(features, np.split(weights, offsets[1:-1], axis=1), strict=True))


def save(weights: Weights, documents: list[GoldDocument]) -> None:
    folder = SHIPPED / "coreference"
    folder.mkdir(exist_ok=True)
    lines = [f'"{name}":{json.dumps(rows.tolist(), separators=(",", ":"))}' for name, rows in weights.items()]
    (folder / WEIGHTS).write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
    words = sum(len(document.text.split()) for document in documents)
    training = {"genres": OPEN_GENRES, "documents": len(documents), "words": words}
    describe_model(folder, "coreference", [WEIGHTS], training)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("gum", type=Path)
    documents = list(read_split(arguments.parse_args().gum, "train", OPEN_GENRES))
    parses = load_parser(locate()).parse([document.text for document in documents])
    save(fit(documents, parses, REGULARIZATION), documents)


if __name__ == "__main__":
    main()
