"""Paragraphs whose kind is known, for pass_through.py. Each source is halved into dev and test."""

import gettext
import gzip
import json
import re
import sysconfig
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

LANGUAGES = "de fr es it pt nl sv da pl cs ro hu fi tr id vi ru uk el ja zh_CN ko".split()
_BLANK_LINE = re.compile(r"\n\s*\n")


def english(data: Path) -> dict[str, Iterable[str]]:
    masc, open_text = data / "open-text/masc", data / "open-text"
    with gzip.open(data / "cnndm/lower/train_000.jsonl.gz", "rt") as lines:
        lower = [json.loads(line) for line in lines]
    google = [line.split("\t")[0] for line in _lines(data / "google/train-cased.tsv")[1:]]
    news = pd.read_csv(data / "cnndm/cased-1000.csv")
    return {
        "news articles": news["article"],
        "news highlights": [line for text in news["highlights"] for line in text.splitlines()],
        "news sentences": google,
        "news sentences in capitals": [text.upper() for text in google[:2000]],
        "news, lower case, tokenized": [line for row in lower for line in row["highlights"]],
        "broadcast, tokenized": _field(data / "clarke-lapata/broadcast-train.jsonl", "text"),
        "written news, tokenized": _field(data / "clarke-lapata/written-train.jsonl", "text"),
        "paper abstracts": [" ".join(own) for own in _field(data / "scitldr/train.jsonl", "source")],
        "Wikipedia": [line for line in _lines(open_text / "wikitext2/valid.txt") if line[:2] != " ="],
        "speeches": _paragraphs(sorted((open_text / "state-of-the-union").glob("*0_*.txt"))),
        "MASC, spoken": _paragraphs(sorted((masc / "spoken").rglob("*.txt"))),
        "MASC, written": _paragraphs(sorted((masc / "written").rglob("*.txt"))),
        "GUM, all genres": _gum_paragraphs(data / "gum/dep"),
    }


def translations(locales: Path, language: str) -> Iterator[str]:
    """Installed programs' translations of plain English sentences."""
    for file in sorted((locales / language / "LC_MESSAGES").glob("*.mo")):
        with file.open("rb") as stream:
            try:
                catalog = gettext.GNUTranslations(stream)._catalog  # type: ignore[attr-defined]
            except (OSError, ValueError, IndexError):
                continue
        for source, text in catalog.items():
            is_sentence = isinstance(source, str) and re.fullmatch(r"[A-Z][\w\s,.']+\.\s*", source)
            if is_sentence and len(source.split()) >= 5 and source.split() != text.split():
                yield " ".join(text.split())


def python_code() -> Iterator[str]:
    """Paragraphs of the standard library, less its docstrings."""
    for file in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))[::3]:
        code = re.sub(r'(?s)""".*?"""', "", file.read_text(errors="replace"))
        yield from (text for text in _BLANK_LINE.split(code) if re.search(r"(?m)^\s*[^#\s]", text))


def half(texts: Iterable[str], split: str) -> list[str]:
    distinct = (text for text in dict.fromkeys(texts) if text.strip())
    return [text for text in distinct if zlib.crc32(text.encode()) % 2 == (split == "test")]


def _lines(file: Path) -> list[str]:
    return file.read_text(errors="replace").splitlines()


def _field(file: Path, name: str) -> list:
    return [json.loads(line)[name] for line in _lines(file)]


def _paragraphs(files: list[Path]) -> Iterator[str]:
    for file in files:
        yield from _BLANK_LINE.split(file.read_text(errors="replace"))


def _gum_paragraphs(folder: Path) -> Iterator[str]:
    for file in sorted(folder.glob("*.conllu")):
        for paragraph in file.read_text().split("# newpar\n"):
            yield " ".join(re.findall(r"(?m)^# text = (.*)", paragraph))
