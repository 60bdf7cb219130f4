"""A sentence's tree as the guards see it: over words alone, since the parser may hang a word on a mark."""

from collections.abc import Collection, Iterator
from functools import cached_property

from tersely.syntax.enclosures import is_quotation_mark
from tersely.syntax.sentence import ROOT, Sentence
from tersely.syntax.units import Kind

SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
COMPLEMENTS = frozenset({"dobj", "attr", "acomp", "oprd", "xcomp", "ccomp"})
# What hangs by one of these can go, whatever is inside it, and leave its head as true as before.
ASIDES = frozenset({"relcl", "acl", "appos", "parataxis"})


class Phrases:
    """A list of words and phrases, written with commas between them."""

    def __init__(self, listing: str) -> None:
        self.by_first_word: dict[str, list[list[str]]] = {}
        for phrase in sorted((entry.split() for entry in listing.split(",")), key=len, reverse=True):
            self.by_first_word.setdefault(phrase[0], []).append(phrase)


class WordTree:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.units, self.words, self.tags = sentence.units, sentence.words, sentence.tags
        self.positions = sentence.word_positions
        self.is_word = [unit.kind is Kind.WORD for unit in self.units]
        self.relations, self.heads = sentence.relations.copy(), sentence.heads.copy()
        self.extents = sentence.extents.copy()
        self.children: list[list[int]] = [[] for _ in self.units]
        self.root = next(at for at in sentence.top_down if self.is_word[at])
        for at in self.positions:
            head = sentence.heads[at]
            while head != ROOT and not self.is_word[head]:
                head = sentence.heads[head]
            if at == self.root:
                self.heads[at], self.relations[at] = ROOT, "ROOT"
            else:
                self.heads[at] = self.root if head == ROOT else head
                self.children[self.heads[at]].append(at)

    def swap(self, head: int, descendant: int, relation: str) -> None:
        """Put the descendant in the head's place, and hang the head on it."""
        above = self.heads[head]
        self.children[self.heads[descendant]].remove(descendant)
        self.children[above] = sorted({*self.children[above], descendant} - {head})
        self.children[descendant].insert(0, head)
        self.heads[descendant], self.relations[descendant] = above, self.relations[head]
        self.heads[head], self.relations[head] = descendant, relation
        first, last = self.extents[head]
        self.extents[head], self.extents[descendant] = (first, self.extents[descendant][0] - 1), (first, last)

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def tag(self, at: int) -> str:
        """Empty for a mark, and outside the sentence."""
        return self.tags[at] if 0 <= at < len(self.words) and self.is_word[at] else ""

    def is_verb(self, at: int) -> bool:
        return self.tag(at).startswith(("VB", "MD"))

    def is_finite(self, at: int) -> bool:
        return self.tags[at] in ("VBD", "VBZ", "VBP", "MD")

    def is_noun(self, at: int) -> bool:
        return self.tag(at).startswith("NN")

    def dependents(self, head: int, relations: Collection[str]) -> list[int]:
        return [at for at in self.children[head] if self.relations[at] in relations]

    def ancestors(self, at: int) -> Iterator[int]:
        while (at := self.heads[at]) != ROOT:
            yield at

    def words_between(self, left: int, right: int) -> list[int]:
        return [at for at in range(max(left + 1, 0), min(right, len(self.words))) if self.is_word[at]]

    def run_after(self, at: int) -> list[int]:
        """The words that follow, up to the next comma, stop or the like."""
        run = []
        for later in range(at + 1, len(self.units)):
            if self.is_word[later]:
                run.append(later)
            elif self.units[later].kind in (Kind.SEPARATOR, Kind.STOP):
                break
        return run

    def is_set_off(self, at: int) -> bool:
        """Whether a comma, dash or bracket stands between this word's phrase and its head."""
        first, last = self.extents[at]
        edge = first - 1 if self.heads[at] < at else last + 1
        return (
            0 <= edge < len(self.units) and not self.is_word[edge] and not is_quotation_mark(self.units[edge])
        )

    def find(self, phrases: Phrases) -> Iterator[range]:
        for at in self.positions:
            for phrase in phrases.by_first_word.get(self.words[at], ()):
                if self.words[at : at + len(phrase)] == phrase:
                    yield range(at, at + len(phrase))
                    break

    @cached_property
    def quoted(self) -> set[int]:
        return {
            at
            for opener, closer in self.sentence.pairs
            if is_quotation_mark(self.units[opener if opener >= 0 else closer])
            for at in self.words_between(opener, closer)
        }
