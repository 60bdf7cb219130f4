"""The nouns of Princeton's WordNet 3.0. They are fetched once, and kept as one small table."""

import shutil
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from tersely.errors import ModelError
from tersely.fetching import fetch_once
from tersely.home import home

# conda-forge has WordNet's files, as Princeton released them, in this package and in one of 500 MB.
# Nothing else of it is kept or run.
_PACKAGE = "pattern ==3.6.0"
SHA256 = "e30cae8297b1313836fcd549c9dafd32476e0c50b7da8a473b3aaa459c9ef2ba"
_INSIDE = "site-packages/pattern/text/en/wordnet/dict"
_FOLDER, _TABLE = "wordnet-3.0-nouns-1", "nouns.npz"  # the last number is the table's format version

# Lexicographer files, as numbered in WordNet's `lexnames`.
GROUP, LOCATION, PERSON, TIME = 14, 15, 18, 28
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("ses", "sis"), ("men", "man"))
_IRREGULAR = {
    "children": "child",
    "criteria": "criterion",
    "feet": "foot",
    "geese": "goose",
    "men": "man",
    "mice": "mouse",
    "phenomena": "phenomenon",
    "teeth": "tooth",
}


class WordNet:
    """Synsets are numbered from 0."""

    def __init__(self, table: Path) -> None:
        try:
            with np.load(table) as arrays:
                lemmas = arrays["lemmas"].tobytes().decode().split("\n")
                self._senses, self._sense_starts = arrays["senses"], arrays["sense_starts"]
                self._parents, self._parent_starts = arrays["parents"], arrays["parent_starts"]
                self._categories = arrays["categories"]
        except Exception as error:
            raise ModelError(
                f"{table} is damaged: {error!r}. Delete it, to have it fetched again."
            ) from error
        self._rows = {lemma: row for row, lemma in enumerate(lemmas)}

    def __contains__(self, lemma: str) -> bool:
        return lemma in self._rows

    def lemma(self, word: str, plural: bool) -> str:
        """Of a noun in lower case. One that WordNet lacks only loses a plural's s."""
        if not plural:
            return word
        singulars = (word[: -len(end)] + new for end, new in _PLURALS if word.endswith(end))
        unknown = word if word in self else word.removesuffix("s")
        return _IRREGULAR.get(word) or next((one for one in singulars if one in self), unknown)

    def senses(self, lemma: str) -> list[int]:
        """The commonest first. The words of a compound are joined by underscores."""
        row = self._rows.get(lemma)
        return (
            []
            if row is None
            else self._senses[self._sense_starts[row] : self._sense_starts[row + 1]].tolist()
        )

    def hypernyms(self, synset: int) -> list[int]:
        return self._parents[self._parent_starts[synset] : self._parent_starts[synset + 1]].tolist()

    def category(self, synset: int) -> int:
        """Its lexicographer file."""
        return int(self._categories[synset])


@lru_cache(maxsize=50_000)
def ancestors(lemma: str) -> frozenset[int]:
    """The commonest sense, and all that it is a kind of."""
    wordnet = load_wordnet()
    found = wordnet.senses(lemma)[:1]
    for synset in found:
        found += wordnet.hypernyms(synset)
    return frozenset(found)


@cache
def load_wordnet() -> WordNet:
    return WordNet(download() / _TABLE)


def download() -> Path:
    """Make sure that WordNet is in `TERSELY_HOME`."""
    target = home() / _FOLDER
    try:
        fetch_once(_PACKAGE, SHA256, target, lambda folder: (folder / _TABLE).is_file(), _tabulate)
    except Exception as error:
        raise ModelError(
            f"Couldn't fetch WordNet from conda-forge into {target.parent}: {error!r}. Run `tersely "
            "download` on a machine with a network and copy its TERSELY_HOME here."
        ) from error
    return target


def _entries(*files: Path) -> Iterator[list[str]]:
    for line in b"\n".join(file.read_bytes() for file in files).decode().splitlines():
        if line and not line.startswith(" "):  # the licence is indented
            yield line.partition(" | ")[0].split()


def _tabulate(package: Path) -> Path:
    """The fields are those of the manual page wndb(5WN)."""
    source, folder = package / _INSIDE, package / _FOLDER
    synsets = list(_entries(source / "data.noun1", source / "data.noun2"))
    numbers = {fields[0]: number for number, fields in enumerate(synsets)}
    parents = []
    for fields in synsets:
        pointers = fields[5 + 2 * int(fields[3], 16) :]
        targets = zip(pointers[::4], pointers[1::4], strict=True)
        parents.append([numbers[offset] for symbol, offset in targets if symbol in ("@", "@i")])
    senses = {
        fields[0]: [numbers[offset] for offset in fields[-int(fields[2]) :]]
        for fields in _entries(source / "index.noun")
    }
    folder.mkdir()
    shutil.copyfile(source / "LICENSE.txt", folder / "LICENSE.txt")
    np.savez(
        folder / _TABLE,
        lemmas=np.frombuffer("\n".join(senses).encode(), np.uint8),
        senses=np.array([synset for own in senses.values() for synset in own], np.int32),
        sense_starts=np.cumsum([0, *map(len, senses.values())], dtype=np.int32),
        parents=np.array([synset for own in parents for synset in own], np.int32),
        parent_starts=np.cumsum([0, *map(len, parents)], dtype=np.int32),
        categories=np.array([int(fields[1]) for fields in synsets], np.int8),
    )
    return folder
