"""ROUGE of summaries against highlights, beside the first words and pipelines that choose, then compress.

    python benchmarks/summary_quality.py ../shared/data/cnndm/cased-1000.csv [--half first] [--rows 500]

The first half of the file is for development, and the last for the reported figures.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from tersely import Compressor, Summarizer
from tersely.budget import Budget
from tersely.document import Document
from tersely.metrics.rouge import rouge_1, rouge_2, rouge_l
from tersely.records import Record, read_records
from tersely.summaries.drafting import Draft

JOINT = "summarize"


def choose(document: Document, words: int) -> Document:
    """Whole sentences, by the summarizer's own salience, search and rules of context."""
    choices = Draft(document, None, words).write(words)
    chosen = [sentence for sentence, choice in zip(document.sentences, choices, strict=True) if choice]
    return replace(document, sentences=chosen, verbatim=[])


def text_of(document: Document) -> str:
    return " ".join(document.text[sentence.start : sentence.end] for sentence in document.sentences)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path, help="a table with `article` and `highlights`")
    arguments.add_argument("--half", choices=["first", "last"], default="last")
    arguments.add_argument("--rows", type=int, default=500)
    arguments.add_argument("--max-words", type=int, default=60)
    options = arguments.parse_args()
    rows = [record.fields for record in read_records(options.data) if isinstance(record, Record)]
    rows = rows[len(rows) // 2 if options.half == "last" else 0 :][: options.rows]
    limit, summarizer, compressor = options.max_words, Summarizer(), Compressor()

    outputs: dict[str, list[str]] = {}
    start = time.process_time()
    for row in rows:
        (document,) = summarizer._parse([row["article"]])
        own = {
            JOINT: summarizer._compress([document], Budget(max_words=limit))[0].compressed,
            f"the first {limit} words": " ".join(row["article"].split()[:limit]),
            "choose only": text_of(choose(document, limit)),
        }
        for words in (limit * 4 // 3, limit * 2):
            (result,) = compressor._compress([choose(document, words)], Budget(max_words=limit))
            own[f"choose {words} words, then compress"] = result.compressed
        for name, output in own.items():
            outputs.setdefault(name, []).append(output)
    print(f"{len(rows)} articles, {time.process_time() - start:.0f} s of processor time")

    draws = np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))
    print("| System | Words | ROUGE-1 | ROUGE-2 | ROUGE-L | (95% interval of our lead)")
    scores = {}
    for name, texts in outputs.items():
        cells = [f"{np.mean([len(text.split()) for text in texts]):.1f}"]
        for rouge in (rouge_1, rouge_2, rouge_l):
            pairs = zip(texts, rows, strict=True)
            scores[name, rouge] = np.array([rouge([text], [[row["highlights"]]]) for text, row in pairs])
            low, high = np.quantile(
                (scores[JOINT, rouge] - scores[name, rouge])[draws].mean(1), [0.025, 0.975]
            )
            cells.append(
                f"{scores[name, rouge].mean():.4f}" + f" ({low:+.3f}, {high:+.3f})" * (name != JOINT)
            )
        print(f"| {name} | {' | '.join(cells)} |")
    print("Over the budget:", sum(len(text.split()) > limit for text in outputs[JOINT]))


if __name__ == "__main__":
    main()
