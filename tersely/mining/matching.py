"""Find the sentence that yields another by any deletions, no insertions and few substitutions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import extract, extractOne

from tersely.errors import UsageError
from tersely.mining import MAX_SUBSTITUTIONS, MIN_OVERLAP


@dataclass(frozen=True, slots=True)
class Match:
    sentence: int
    substitutions: int


@dataclass(frozen=True, kw_only=True)
class Matcher:
    max_substitutions: int = MAX_SUBSTITUTIONS
    min_overlap: float = MIN_OVERLAP

    def __post_init__(self) -> None:
        if self.max_substitutions < 0:
            raise UsageError(f"max_substitutions is {self.max_substitutions}. It must be 0 or more.")
        if not 0 <= self.min_overlap <= 1:
            raise UsageError(f"min_overlap is {self.min_overlap}. Give a share from 0 to 1, such as 0.8.")

    def match(self, article: Sequence[list[str]], abstract: Sequence[list[str]]) -> Iterator[Match | None]:
        """For each abstract sentence: the fewest substitutions win, then the shortest, then the earliest."""
        # RapidFuzz is fastest on strings, so a word becomes a character. Those not in the abstract share one.
        words = dict.fromkeys(word for sentence in abstract for word in sentence)
        codes = {word: chr(code) for code, word in enumerate(words, 1)}
        places: dict[str, int] = {}
        for place in sorted(range(len(article)), key=lambda at: len(article[at])):
            places.setdefault("".join(map(codes.get, article[place], repeat("\0"))), place)
        sentences = list(places)
        for sentence in abstract:
            found = _closest(
                "".join(map(codes.__getitem__, sentence)), sentences, self.allowed(len(sentence))
            )
            yield found and Match(places[found[0]], found[1])

    def allowed(self, words: int) -> int:
        """The substitutions that a sentence of this length may have."""
        # Without the margin, 10 * (1 - 0.8) would round down to 1.
        return min(self.max_substitutions, int(words * (1 - self.min_overlap) + 1e-9))


def _closest(short: str, sentences: list[str], allowed: int) -> tuple[str, int] | None:
    # The words that are not substituted form a common subsequence, so this filter loses no match.
    near = extract(short, sentences, scorer=LCSseq.similarity, score_cutoff=len(short) - allowed, limit=None)
    candidates = [long for long, _, _ in sorted(near, key=lambda found: found[2]) if len(long) >= len(short)]
    # From the short sentence to the long one, insertions are free and deletions are priced out.
    weights = {"weights": (0, allowed + 1, 1)}
    best = extractOne(short, candidates, scorer=Levenshtein.distance, scorer_kwargs=weights)
    return (best[0], int(best[1])) if best and best[1] <= allowed else None
