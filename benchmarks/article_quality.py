"""How budgets are shared over news articles: the rate met, stumps, and the highlights' words kept.

python benchmarks/article_quality.py ../shared/data/cnndm/cased-1000.csv --rate 0.4
"""

import argparse
import math
import re
from collections import Counter

import numpy as np
import pandas as pd

import tersely


def recall(text: str, highlights: str) -> float:
    """The share of the highlights' words that the text has, with counts clipped."""
    kept, wanted = (Counter(re.findall(r"\w+", one.lower())) for one in (text, highlights))
    return (kept & wanted).total() / wanted.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", help="a CSV file with `article` and `highlights`")
    parser.add_argument("--rate", type=float, default=0.4)
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.articles, nrows=arguments.rows)
    counts: Counter[str] = Counter()
    recalls = []
    results = tersely.Compressor().pipe(table["article"], rate=arguments.rate)
    for result, highlights in zip(results, table["highlights"], strict=True):
        words = result.source.split()
        truncated = " ".join(words[: math.ceil(arguments.rate * len(words))])
        recalls.append((recall(result.compressed, highlights), recall(truncated, highlights)))
        counts.update(source=len(words), kept=result.kept_words, over=not result.budget_met)
        for sentence in result.sentences:
            if sentence.spans and len(result.source[sentence.start : sentence.end].split()) >= 10:
                kept = " ".join(result.source[start:end] for start, end in sentence.spans).split()
                counts.update(long=1, stumps=sum(any(map(str.isalnum, word)) for word in kept) <= 5)
    ours, truncation = np.array(recalls).T
    error = (ours - truncation).std() / math.sqrt(len(table))
    rate = counts["kept"] / counts["source"]
    print(f"Articles: {len(table):,}; over budget: {counts['over']}; rate: {rate:.4f}")
    print(
        f"Kept sentences of ten words or more: {counts['long']:,}; cut to five or fewer: {counts['stumps']}"
    )
    print(f"Highlights' words kept: {ours.mean():.4f}; by truncation: {truncation.mean():.4f}")
    print(f"Standard error of the difference: {error:.4f}")


if __name__ == "__main__":
    main()
