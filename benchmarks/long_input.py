"""Processor time and peak memory on long input. Each case runs in a process of its own, with models loaded.

python benchmarks/long_input.py ../shared/data/cnndm/cased-1000.csv --megabytes 0.1 1      # 2 minutes
python benchmarks/long_input.py ../shared/data/cnndm/cased-1000.csv --megabytes 1 10       # 10 minutes
python benchmarks/long_input.py ../shared/data/cnndm/cased-1000.csv --shape sentence --megabytes 0.03
python benchmarks/long_input.py ../shared/data/cnndm/cased-1000.csv --stream 1000          # a worker's memory
"""

import argparse
import csv
import itertools
import random
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil

import tersely

BUDGETS = ("rate", "max_words", "max_chars", "max_tokens", "sentence", "none")
_PIECES = re.compile(r"\w{1,5}|[^\w\s]")


def count_pieces(text: str) -> int:
    """A stand-in for a tokenizer, with about as many tokens to a word."""
    return sum(1 for _ in _PIECES.finditer(text))


def read_articles(path: str) -> list[str]:
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [row["article"] for row in csv.DictReader(file)]


def make_text(articles: list[str], shape: str, size: int) -> str:
    """The articles, over and over, to `size` bytes."""
    parts, total = [], 0
    for number, article in enumerate(itertools.cycle(articles)):
        if shape == "sentence":
            article = " ".join(re.findall(r"\w+", article)) + " "
        elif shape == "markdown":
            sentences = re.split(r"(?<=[a-z]\.) (?=[A-Z])", article)
            items = "".join(f"- {sentence}\n" for sentence in sentences[1:3])
            rest = "\n\n".join(" ".join(sentences[at : at + 4]) for at in range(3, len(sentences), 4))
            opening = f"## Part {number}\n\n{sentences[0]} [Source](a/{number})"
            article = f"{opening}\n\n{items}\n```\nx = 1\n```\n\n{rest}"
        parts.append(article if shape == "sentence" else article + "\n\n")
        if (total := total + len(parts[-1].encode())) >= size:
            break
    return "".join(parts).encode()[:size].decode(errors="ignore")


def make_budget(kind: str, text: str) -> dict:
    counts = {"max_words": lambda text: len(text.split()), "max_chars": len, "max_tokens": count_pieces}
    if kind in counts:
        return {kind: counts[kind](text) * 6 // 10}
    return {"rate": {"rate": 0.6}, "sentence": {"rate": 0.6, "scope": "sentence"}, "none": {}}[kind]


def run(arguments: argparse.Namespace, megabytes: float, kind: str) -> tuple[float, str]:
    articles = read_articles(arguments.articles)
    text = make_text(articles, arguments.shape, int(megabytes * 2**20))
    markup = "markdown" if arguments.shape == "markdown" else "text"
    compressor = tersely.Compressor(method=arguments.method, markup=markup, tokenizer=count_pieces)
    compressor.compress(articles[-1], **make_budget(kind, articles[-1]))
    budget, start = make_budget(kind, text), time.process_time()
    result = compressor.compress(text, **budget)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    kept = f"{result.kept_words:,} of {result.source_words:,} words, budget met: {result.budget_met}"
    return seconds, f"{megabytes:g} MB, {kind}: {seconds:.1f} s, {peak / 1e9:.2f} GB, {kept}"


def stream(arguments: argparse.Namespace) -> None:
    """One word in five is new, as names, numbers and misspellings are in a large collection."""
    chance = random.Random(0)

    def vary(word: re.Match[str]) -> str:
        return word[0] if chance.random() < 0.6 else "".join(chance.choices("abcdefghijklmnop", k=8))

    articles = itertools.islice(itertools.cycle(read_articles(arguments.articles)), arguments.stream)
    texts = (re.sub(r"\b[a-z]{4,}\b", vary, article) for article in articles)
    words = 0
    for done, result in enumerate(tersely.Compressor(method=arguments.method).pipe(texts, rate=0.6), 1):
        words += result.source_words
        if done % max(arguments.stream // 10, 1) == 0:
            print(f"{words:,} words: {psutil.Process().memory_info().rss / 1e6:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("articles", help="a CSV file with `article`")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[0.1, 1])
    parser.add_argument("--budgets", nargs="+", choices=BUDGETS, default=["rate"])
    parser.add_argument("--shape", choices=["text", "markdown", "sentence"], default="text")
    parser.add_argument("--method", default="neural")
    parser.add_argument("--stream", type=int, metavar="ARTICLES", help="compress these one by one instead")
    arguments = parser.parse_args()
    if arguments.stream:
        return stream(arguments)
    for kind in arguments.budgets:
        times = []
        for megabytes in arguments.megabytes:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                seconds, line = process.submit(run, arguments, megabytes, kind).result()
            times.append(seconds)
            print(line + (f"; {seconds / times[0]:.1f} times the first" if times[1:] else ""), flush=True)


if __name__ == "__main__":
    main()
