"""Read GUM's documents as raw text, with their gold coreference. The other benchmarks of discourse use it."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tersely.discourse.mentions import Mention
from tersely.syntax.sentence import Sentence

# The genres whose licences let a shipped model learn from them.
OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")


class Token(NamedTuple):
    start: int
    word: str
    tag: str
    head: int  # in the document; -1 for a root
    relation: str


class GoldMention(NamedTuple):
    entity: int
    head: Token  # of a name, its last word
    conjoined: bool
    names: list[Token]  # the head, and the other words of a name


class GoldDocument(NamedTuple):
    name: str
    text: str
    mentions: list[GoldMention]  # in the order of their heads


def read_split(gum: Path, split: str, genres: Sequence[str] | None = None) -> Iterator[GoldDocument]:
    listing = (gum / "splits.md").read_text(encoding="utf-8").split(f"## {split}\n")[1].split("##")[0]
    for name in re.findall(r"GUM_\w+", listing):
        layers = gum / "dep" / f"{name}.conllu", gum / "coref" / f"{name}.conll"
        if layers[1].is_file() and (genres is None or name.split("_")[1] in genres):
            text, tokens = _read_tokens(layers[0])
            mentions = sorted(_read_mentions(layers[1], tokens), key=lambda mention: mention.head.start)
            yield GoldDocument(name, text, mentions)


def _read_tokens(file: Path) -> tuple[str, list[Token]]:
    text, tokens = "", list[Token]()
    offset, joined, space = 0, range(0), ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if line == "# newpar" and text:
            text = text.rstrip() + "\n\n"
        if not line[:1].isdigit():
            offset, joined = len(tokens) - 1, range(0)
            continue
        number, word, _, _, tag, _, head, relation, _, notes = line.split("\t")
        if "." in number:
            continue
        if "-" in number or int(number) not in joined:
            space = "" if "SpaceAfter=No" in notes else " "
        if "-" in number:  # a contraction, whose parts follow
            first, last = map(int, number.split("-"))
            joined = range(first, last + 1)
            continue
        tokens.append(Token(len(text), word, tag, offset + int(head) if head != "0" else -1, relation))
        text += word + ("" if int(number) in joined[:-1] else space)
    return text, tokens


def _read_mentions(file: Path, tokens: list[Token]) -> Iterator[GoldMention]:
    lines = [line for line in file.read_text(encoding="utf-8").splitlines() if line[:1].isdigit()]
    assert len(lines) == len(tokens), f"The layers of {file.stem} differ."
    opened: dict[str, list[int]] = {}
    for at, line in enumerate(lines):
        for opens, entity, closes in re.findall(r"(\(?)(\d+)(\)?)", line.rpartition("\t")[2]):
            if opens:
                opened.setdefault(entity, []).append(at)
            if closes and opened.get(entity):
                span = range(opened[entity].pop(), at + 1)
                tops = [one for one in span if tokens[one].head not in span]
                top = min(tops, key=lambda one: tokens[one].relation == "punct")
                below = [tokens[one] for one in span if tokens[one].head == top]
                names = [tokens[top], *(token for token in below if token.relation == "flat")]
                conjoined = any(token.relation == "conj" for token in below)
                yield GoldMention(int(entity), names[-1], conjoined, names)


def match(document: GoldDocument, sentences: list[Sentence], mentions: list[Mention]) -> list[int | None]:
    """For each mention, the number of the gold one with the same head."""
    starts = [unit.start for sentence in sentences for unit in sentence.units]
    gold = {
        (starts[bisect(starts, one.head.start) - 1], one.conjoined): number
        for number, one in enumerate(document.mentions)
    }
    return [gold.get((sentences[one.sentence].units[one.head].start, len(one.units) > 1)) for one in mentions]
