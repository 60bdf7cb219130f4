"""Build the shipped trigram model from the open-text folder: what `tersely lm` does, stored smaller."""

import argparse
import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from tersely.language_model.arpa import write_arpa
from tersely.language_model.counting import count_ngrams, split_words, sum_counts
from tersely.language_model.kneser_ney import estimate
from tersely.language_model.loading import SHIPPED_ARPA, SHIPPED_FOLDER, SHIPPED_FREQUENCIES
from tersely.methods.model_folder import describe_model

ORDER, PRUNE, MIN_COUNT = 3, 1, 2


def read_texts(folder: Path) -> Iterator[str]:
    for file in sorted(folder.rglob("*.txt")):
        text = file.read_text(encoding="utf-8", errors="replace")
        if "wikitext2" in file.parts:  # its headings, and its marks inside words and numbers
            text = re.sub(r" @(\S)@ ", r"\1", re.sub(r"(?m)^ = .* = $", "", text))
            text = re.sub(r"\S*<unk>\S*(?: 's\b)?", "<unk>", text)
        yield text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("open_text", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED_FOLDER)
    arguments = parser.parse_args()
    sentences = [words for text in read_texts(arguments.open_text) for words in split_words(text)]
    made = estimate(sum_counts([count_ngrams(sentences, ORDER)], ORDER), prune=PRUNE, min_count=MIN_COUNT)
    folder = arguments.output
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SHIPPED_ARPA).write_bytes(gzip.compress(b"".join(write_arpa(made.ngrams, decimals=5)), mtime=0))
    pq.write_table(made.frequencies, folder / SHIPPED_FREQUENCIES, compression="zstd", use_dictionary=False)
    training = {
        "order": ORDER,
        "prune": PRUNE,
        "min_count": MIN_COUNT,
        "sentences": len(sentences),
        "words": sum(map(len, sentences)),
        "ngrams": [len(level.keys) for level in made.ngrams.levels],
        "discounts": [[round(discount, 4) for discount in three] for three in made.discounts],
    }
    describe_model(folder, "language-model", [SHIPPED_ARPA, SHIPPED_FREQUENCIES], training)


if __name__ == "__main__":
    main()
