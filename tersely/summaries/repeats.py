"""Where a text fits its summary's budget, a sentence goes only if an earlier one says all that it says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tersely.guards.tree import SUBJECTS
from tersely.syntax.sentence import ROOT, Sentence

# A sentence can be put another way, in the passive for one, and differ only by these.
_EMPTY = frozenset("a an are by had has have is of that the was were".split())
_THIRD_PERSON = frozenset("he her him his it its she their them they".split())
_COMPARED = 100  # of the earlier sentences that have its rarest word

Statement = frozenset[tuple[str, str]]  # words, each with its part in the sentence


def find_new(sentences: Sequence[Sentence]) -> Iterator[int]:
    """The sentences that are no repeats."""
    having: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    previous: Statement = frozenset()
    for number, sentence in enumerate(sentences):
        statement = _statement(sentence)
        # Further on, the same pronoun may mean somebody else.
        if any(word.partition("'")[0] in _THIRD_PERSON for word, _ in statement):
            earlier = [previous]
        else:
            earlier = min((having[one] for one in statement), key=len, default=[])[-_COMPARED:]
        if not any(statement <= other for other in earlier):
            yield number
            for one in statement:
                having[one].append(statement)
        previous = statement


def _statement(sentence: Sentence) -> Statement:
    relations, heads = sentence.relations, sentence.heads
    words = set()
    for at in sentence.word_positions:
        word = sentence.words[at]
        if heads[at] == ROOT:
            has_subject = any(relations[child] in SUBJECTS for child in sentence.children[at])
            words.add((word, "statement" if has_subject else "order"))
        elif relations[at] == "nsubj" or relations[heads[at]] == "agent":
            words.add((word, "agent"))
        elif word not in _EMPTY:
            words.add((word.removesuffix("'s"), ""))
    return frozenset(words)
