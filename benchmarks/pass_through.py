"""How often paragraphs are passed through, rightly and wrongly, and what deciding costs. Under a minute.

python benchmarks/pass_through.py ../shared/data --split test --locales /usr/share/locale
"""

import argparse
import time
from pathlib import Path

from paragraph_samples import LANGUAGES, english, half, python_code, translations

import tersely
from tersely.markup.plain import read_plain


def share(hits: list[bool]) -> str:
    return f"{sum(hits):,} of {len(hits):,} ({sum(hits) / max(len(hits), 1):.2%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"), help="gettext catalogues")
    parser.add_argument("--show", action="store_true", help="print the English that was passed through")
    arguments = parser.parse_args()

    print("English paragraphs with any part passed through")
    genres = {genre: half(texts, arguments.split) for genre, texts in english(arguments.data).items()}
    every, short = [], []
    for genre, texts in genres.items():
        found = [read_plain(text, "tokenized" in genre).verbatim for text in texts]
        every += map(bool, found)
        short += [bool(own) for text, own in zip(texts, found, strict=True) if len(text.split()) <= 8]
        print(f"  {genre}: {share(list(map(bool, found)))}")
        for text, own in zip(texts, found, strict=True):
            if own and arguments.show:
                print(f"      {own[0].reason}: {text[own[0].start : own[0].end][:100]!r}")
    print(f"  all: {share(every)}; of eight words or fewer: {share(short)}")

    print("Passed through whole: one sentence alone; three sentences as a paragraph")
    alone, together = [], []
    for language in LANGUAGES:
        sentences = half(translations(arguments.locales, language), arguments.split)
        paragraphs = [" ".join(sentences[at : at + 3]) for at in range(0, len(sentences) - 2, 3)]
        own = [[not read_plain(text).blocks for text in texts] for texts in (sentences, paragraphs)]
        alone, together = alone + own[0], together + own[1]
        print(f"  {language}: {share(own[0])}; {share(own[1])}")
    print(f"  all: {share(alone)}; {share(together)}")
    print(
        f"  Python: {share([not read_plain(text).blocks for text in half(python_code(), arguments.split)])}"
    )

    compressor, articles = tersely.Compressor(), genres["news articles"][:40]
    compressor.compress(articles[-1], rate=0.6)
    seconds = []
    for work in (map(read_plain, articles), compressor.pipe(articles, rate=0.6)):
        start = time.process_time()
        list(work)
        seconds.append(time.process_time() - start)
    print(f"Deciding takes {seconds[0] / seconds[1]:.2%} of the time to compress news articles")


if __name__ == "__main__":
    main()
