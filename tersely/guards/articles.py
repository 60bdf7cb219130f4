"""*A* and *an* still fit the next word."""

import re

from tersely.constraints import Constraints
from tersely.guards.tree import WordTree

_TAKES_AN = re.compile(
    r"hour|honest|hono|heir|8|1[18](?!\d)|[ai]|e(?!u|we)|o(?!ne\b|nce)|u[mp]|un(?!i|an)|u[^aeioun][^aeiou]"
)
_TAKES_A = re.compile(
    r"[bcdfgj-np-tvwyz]|h(?!our|onest|ono|eir|erb|isto)|eu|one\b|once|uni(?![dmn])|u[st][aeiu]|[2-79]|1(?![18])"
)
# Spelt out, these letters begin with a vowel. Read as a word, an acronym may not.
_DOUBTFUL_INITIALS = "FHLMNRSUX"


def article_for(word: str) -> str | None:
    """None where the spelling doesn't tell."""
    word = word.lstrip("$£€")
    if not word or (word[0] in _DOUBTFUL_INITIALS and not word[1:2].islower()):
        return None
    return "an" if _TAKES_AN.match(word.lower()) else "a" if _TAKES_A.match(word.lower()) else None


def guard_articles(tree: WordTree, constraints: Constraints) -> None:
    for at in tree.positions:
        article = tree.words[at]
        if article not in ("a", "an") or (not tree.tag(at + 1) and tree.tags[at] != "DT"):
            continue
        # The article needs its noun, so no later word can become its neighbour.
        following = tree.words_between(at, max(tree.heads[at], at + 1) + 1)
        if tree.heads[at] < at and following:
            constraints.need(at, following[0], "article")
        for count, later in enumerate(following[1:], 1):
            if article_for(tree.units[later].text) != article:
                constraints.need_any((at, later), following[:count], "article")
