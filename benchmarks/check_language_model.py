"""Measure the language model: perplexity, agreement with KenLM, and speed beside the parser.

    python benchmarks/language_model.py OPEN_TEXT

Every tenth file is held out as dev text. All the models are trigram models with one vocabulary.
"""

import argparse
import math
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import kenlm
import numpy as np
import spacy
from build_language_model import MIN_COUNT, ORDER, PRUNE, read_texts

from tersely.language_model import LanguageModel, load_language_model
from tersely.language_model.arpa import read_arpa, write_arpa
from tersely.language_model.counting import count_ngrams, split_words, sum_counts
from tersely.language_model.kneser_ney import estimate
from tersely.language_model.ngrams import END, START, UNKNOWN
from tersely.syntax import spacy_model

Sentences = list[list[str]]


class SimpleBackoff:
    """Absolute discounting with Katz's back-off, on plain counts. D = n1 / (n1 + 2 * n2) for each order."""

    def __init__(self, sentences: Sentences) -> None:
        seen = Counter(word for words in sentences for word in words)
        self._known = {word for word, count in seen.items() if count >= MIN_COUNT}
        self._after: dict[tuple[str, ...], dict[str, int]] = {}
        for words in sentences:
            for context, word in self._events(words):
                for start in range(len(context) + 1):
                    counts = self._after.setdefault(context[start:], {})
                    counts[word] = counts.get(word, 0) + 1
        n = Counter((len(key), count) for key, counts in self._after.items() for count in counts.values())
        self._discounts = [0, *(n[size, 1] / (n[size, 1] + 2 * n[size, 2]) for size in range(1, ORDER))]
        self._totals = {context: sum(counts.values()) for context, counts in self._after.items()}
        self._weights: dict[tuple[str, ...], float] = {}

    def score(self, words: list[str]) -> float:
        return sum(math.log(self._probability(*event)) for event in self._events(words))

    def _events(self, words: list[str]) -> list[tuple[tuple[str, ...], str]]:
        padded = (START, *(word if word in self._known else UNKNOWN for word in words), END)
        return [(padded[max(at - ORDER + 1, 0) : at], padded[at]) for at in range(1, len(padded))]

    def _probability(self, context: tuple[str, ...], word: str) -> float:
        if context not in self._after:
            return self._probability(context[1:], word)
        counts, discount, total = self._after[context], self._discounts[len(context)], self._totals[context]
        if word in counts:
            return (counts[word] - discount) / total
        if context not in self._weights:
            unseen = 1 - sum(self._probability(context[1:], seen) for seen in counts)
            self._weights[context] = discount * len(counts) / total / unseen
        return self._weights[context] * self._probability(context[1:], word)


def perplexity(scores: list[float], dev: Sentences) -> float:
    return math.exp(-sum(scores) / sum(len(words) + 1 for words in dev))


def check_file(path: Path, dev: Sentences) -> None:
    ours, reference = load_language_model(str(path)), kenlm.Model(str(path))
    scores = [ours.score(words) for words in dev]
    # KenLM's own `score` adds in single precision.
    theirs = [sum(score for score, _, _ in reference.full_scores(" ".join(words))) for words in dev]
    model = read_arpa(path.read_bytes())
    every = np.arange(len(model.vocabulary))[:, None]
    contexts = model.spell_out(2, np.array(random.Random(0).sample(range(len(model.levels[1].keys)), 200)))
    sums = [(10 ** model.score(np.hstack([np.tile(one, (len(every), 1)), every]))).sum() for one in contexts]
    print(f"{path.stem}: perplexity {perplexity(scores, dev):.1f}")
    gaps = abs(np.array(scores) / math.log(10) - theirs)
    print(f"  largest gap to KenLM in a sentence's log10: {gaps.max():.1e}")
    print(f"  largest gap to 1 in the sums after {len(sums)} contexts: {abs(np.array(sums) - 1).max():.1e}")


def compare_speed(model: LanguageModel, sentences: Sentences) -> None:
    nlp = spacy.load(spacy_model.locate(), exclude=["ner"])
    model.trigrams(sentences[0])  # compiles
    start = time.process_time()
    for words in sentences:
        model.trigrams(words)
    middle = time.process_time()
    for _ in nlp.pipe(map(" ".join, sentences)):
        pass
    ours, theirs, size = middle - start, time.process_time() - middle, sum(map(len, sentences))
    print(
        f"Trigram tables: {size / ours:,.0f} words/s, {theirs / ours:.0f} times spaCy's {size / theirs:,.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("open_text", type=Path)
    files = [list(split_words(text)) for text in read_texts(parser.parse_args().open_text)]
    train = [words for number, file in enumerate(files) if number % 10 for words in file]
    dev = [words for file in files[::10] for words in file]
    print(f"{sum(map(len, train)):,} words to train on; {sum(map(len, dev)):,} in {len(dev):,} dev sentences")
    print(f"Simple back-off: perplexity {perplexity([*map(SimpleBackoff(train).score, dev)], dev):.1f}")
    counts = sum_counts([count_ngrams(train, ORDER)], ORDER)
    with tempfile.TemporaryDirectory() as folder:
        for name, prune in [("Kneser-Ney", 0), ("Kneser-Ney, pruned", PRUNE)]:
            path = Path(folder, f"{name}.arpa")
            path.write_bytes(b"".join(write_arpa(estimate(counts, prune=prune, min_count=MIN_COUNT).ngrams)))
            check_file(path, dev)
    compare_speed(
        load_language_model(None), random.Random(0).sample([one for one in dev if len(one) <= 150], 1000)
    )


if __name__ == "__main__":
    main()
