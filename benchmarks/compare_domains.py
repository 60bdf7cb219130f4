"""The experiment of Clarke and Lapata (ACL 2006): `decision-tree` against `word-based`, on mined and on
broadcast data.

    python benchmarks/compare_domains.py MINED DATA

MINED is a folder that `tersely align` wrote, and DATA holds clarke-lapata/. Each method is trained on each
corpus, and compresses both test sets with no budget. As in the paper, differences get a paired t-test.
"""

import argparse
import json
import tempfile
from itertools import product
from pathlib import Path
from statistics import fmean

import pandas as pd
from build_sentence_models import train
from scipy.stats import ttest_rel

from tersely import Compressor
from tersely.budget import Budget
from tersely.metrics.example import make_examples
from tersely.metrics.relation_f1 import measure_all as relation_f1
from tersely.metrics.ssa import measure as ssa

METHODS = ("decision-tree", "word-based")
MINED_TRAINING, MINED_TEST = 1035, 250  # as many to train on as the paper had of Ziff-Davis


def split_mined(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Exact deletions, as in Ziff-Davis. One pair from an article, so that no article is on both sides."""
    pairs = pd.read_parquet(folder / "pairs").query("substitutions == 0 and text != compression")
    pairs = (
        pairs.sort_values(["doc_id", "text", "compression"]).drop_duplicates("text").drop_duplicates("doc_id")
    )
    pairs = pairs.sample(MINED_TRAINING + MINED_TEST, random_state=0)
    pairs = pairs[["doc_id", "text"]].assign(compressions=[[one] for one in pairs.compression])
    return pairs[:MINED_TRAINING], pairs[MINED_TRAINING:]


def read_broadcast(data: Path, split: str) -> pd.DataFrame:
    lines = (data / "clarke-lapata" / f"broadcast-{split}.jsonl").read_bytes().splitlines()
    return pd.DataFrame(map(json.loads, lines))


def score(compressor: Compressor, test: pd.DataFrame) -> dict[str, list[float]]:
    documents = [rows for _, rows in test.groupby("doc_id")]
    results = compressor._compress_sentences(
        [list(rows.text) for rows in documents], [Budget()] * len(documents)
    )
    flat = [result for own in results for result in own]
    references = list(pd.concat(documents).compressions)
    examples = make_examples([one.compressed for one in flat], references=references, pretokenized=True)
    return {
        "rate": [one.kept_words / one.source_words for one in flat],
        "rebuilt": [one.source_words - one.kept_words <= 1 for one in flat],
        "ssa": [ssa(example).value for example in examples],
        "relation_f1": [statistic.value for statistic in relation_f1(examples, None)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mined", type=Path)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    corpora = {
        "mined": split_mined(options.mined),
        "broadcast": (read_broadcast(options.data, "train"), read_broadcast(options.data, "test")),
    }
    for name, (_, test) in corpora.items():
        rates = [
            fmean(len(one.split()) for one in row.compressions) / len(row.text.split())
            for row in test.itertuples()
        ]
        print(f"{name}: {len(test)} test sentences, whose references have a rate of {fmean(rates):.2f}")

    with tempfile.TemporaryDirectory() as scratch:
        for name, (training, _) in corpora.items():
            training.to_json(file := Path(scratch, f"{name}.jsonl"), orient="records", lines=True)
            for method in METHODS:
                train(method, [file], [], Path(scratch, name, method))

        print("\n| Guards | Test | Training | Method | Rate | Rebuilt | SSA | Relation F1 | p |")
        print("|---|---|---|---|---:|---:|---:|---:|---:|")
        for guards, tested, trained in product((True, False), corpora, corpora):
            settings = {"guards": guards, "pretokenized": True}
            scores = [
                score(
                    Compressor(method=method, model=Path(scratch, trained, method), **settings),
                    corpora[tested][1],
                )
                for method in METHODS
            ]
            p_value = ttest_rel(*(own["relation_f1"] for own in scores)).pvalue
            for method, own, note in zip(METHODS, scores, ("", f"{p_value:.3f}"), strict=True):
                means = " | ".join(f"{fmean(values):.2f}" for values in own.values())
                print(
                    f"| {'on' if guards else 'off'} | {tested} | {trained} | `{method}` | {means} | {note} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
