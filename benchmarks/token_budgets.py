"""How closely `max_tokens` is met, with a BPE and a WordPiece tokenizer.

python benchmarks/token_budgets.py cased-1000.csv [--rows 200]

The articles take turns at four budgets: 40% and 60% of their tokens, and 128 and 256 tokens.
"""

import argparse

import numpy as np
import pandas as pd
from tokenizers import Tokenizer

import tersely

TOKENIZERS = ["openai-community/gpt2", "google-bert/bert-base-uncased"]


def measure(name: str, texts: list[str]) -> str:
    tokenizer, compressor = Tokenizer.from_pretrained(name), tersely.Compressor(tokenizer=name)
    used = []
    for index, text in enumerate(texts):
        size = len(tokenizer.encode(text, add_special_tokens=False))
        limit = min([size * 4 // 10, size * 6 // 10, 128, 256][index % 4], size * 9 // 10)
        compressed = compressor.compress(text, max_tokens=limit).compressed
        used.append(len(tokenizer.encode(compressed, add_special_tokens=False)) / limit)
    shares = np.array(used)
    return f"| `{name}` | {(shares > 1).sum()} | {shares.mean():.2%} | {shares.min():.2%} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles")
    parser.add_argument("--rows", type=int, default=200)
    arguments = parser.parse_args()
    articles = pd.read_csv(arguments.articles, nrows=arguments.rows)["article"].tolist()
    print("| Tokenizer | Articles over budget | Budget used, mean | Least |\n|---|---:|---:|---:|")
    for name in TOKENIZERS:
        print(measure(name, articles), flush=True)
