"""Draw shortened sentences to read: news, papers, speeches and Wikipedia, at rates 0.4 and 0.6.

python benchmarks/reading_sample.py ../shared/data [--seed 0] [--size 200]

Each passage gives two of the sentences that were shortened. Deleted words are in [brackets].
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd

import tersely

RATES = (0.4, 0.6)
FROM_A_DOCUMENT = 2
WORDS = 250


def genres(data: Path) -> dict[str, list[str]]:
    abstracts = (data / "scitldr/dev.jsonl").read_text(encoding="utf-8").splitlines()
    speeches = sorted((data / "open-text/state-of-the-union").glob("20*.txt"))
    # GUM's biographies are Wikipedia articles, as people typed them.
    lives = (path.read_text(encoding="utf-8") for path in sorted((data / "gum/dep").glob("GUM_bio_*")))
    wholes = {
        "news": pd.read_csv(data / "cnndm/cased-1000.csv")["article"].tolist(),
        "papers": [" ".join(json.loads(line)["source"]) for line in abstracts],
        "speeches": [path.read_text(encoding="utf-8") for path in speeches],
        "Wikipedia": [" ".join(re.findall(r"^# text = (.*[.\]])$", life, re.MULTILINE)) for life in lives],
    }
    return {genre: [part for text in texts for part in passages(text)] for genre, texts in wholes.items()}


def passages(text: str) -> Iterator[str]:
    """Runs of sentences, so that long texts don't take all the time."""
    run: list[str] = []
    for sentence in re.split(r"(?<=[a-z]{3}\.) +(?=[A-Z])", text):
        run.append(sentence)
        if sum(len(one.split()) for one in run) >= WORDS:
            yield " ".join(run)
            run = []
    if len(run) > 2:
        yield " ".join(run)


def marked(text: str, sentence: tersely.SentenceResult) -> str:
    pieces, done = [], sentence.start
    for start, end in [*sentence.spans, (sentence.end, sentence.end)]:
        gap = text[done:start]
        pieces += [f" [{gap.strip()}] " if gap.strip() else gap, text[start:end]]
        done = end
    return " ".join("".join(pieces).split())


def sample(texts: list[str], rate: float, size: int, chance: random.Random) -> list[str]:
    found: list[str] = []
    for text in chance.sample(texts, len(texts)):
        sentences = tersely.compress(text, rate=rate).sentences
        shortened = [one for one in sentences if one.spans not in ([], [(one.start, one.end)])]
        found += [marked(text, one) for one in chance.sample(shortened, min(FROM_A_DOCUMENT, len(shortened)))]
        if len(found) >= size:
            break
    return found[:size]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=200)
    arguments = parser.parse_args()
    groups, chance = genres(arguments.data), random.Random(arguments.seed)
    for (genre, texts), rate in product(groups.items(), RATES):
        print(f"# {genre}, rate {rate}")
        print(*sample(texts, rate, arguments.size // (len(groups) * len(RATES)), chance), sep="\n")
