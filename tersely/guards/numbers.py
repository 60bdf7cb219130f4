"""A number stays whole, with its unit and its bounds."""

import unicodedata

from tersely.constraints import Constraints
from tersely.guards.scope import hold_restrictors
from tersely.guards.tree import Phrases, WordTree

_BOUNDS = Phrases(
    "more than, no more than, not more than, less than, no less than, fewer than, no fewer than, "
    "greater than, at least, at most, up to, as many as, as much as, as few as, as little as, as "
    "high as, as low as, close to, about, around, approximately, roughly, nearly, almost, over, "
    "under, above, below, just over, just under, well over, some, only, estimated, circa, top, "
    "past, minimum, maximum, minus, negative, plus, within, every, upwards of, in excess of, "
    "maximum of, minimum of, average of, no later than, <, >, ≤, ≥, ~, ±"
)
_AFTERWORDS = Phrases(
    "or more, or less, or fewer, or so, or older, or younger, or over, or under, or above, or "
    "below, or higher, or lower, and over, and under, and older, and above, and up, and a half, "
    "each, apiece, ago, old, daily, weekly, monthly, annually, a second, a minute, an hour, a day, "
    "a night, a week, a month, a year, a share, a barrel, a gallon, a head"
)
_UNITS = frozenset(
    "% ‰ ° percent per cent percentage point points pc bn m k hundred thousand million billion "
    "trillion dozen fold times mg mcg µg μg g kg lb lbs oz ml l iu mm cm km ft mph kph km/h kb mb gb tb "
    "kw mw gw kwh hz khz mhz ghz v ms s sec min h hr hrs am pm a.m. p.m. a.m p.m gmt utc et pt est "
    "edt bc ad bce ce °c °f c f degrees celsius fahrenheit square cubic metric fluid nautical usd "
    "eur gbp dollars euros pounds cents yen crore lakh seconds minutes hours days weeks months "
    "years feet inches miles meters metres tons tonnes acres".split()
)
_MONTHS = frozenset(
    "january february march april may june july august september october november december jan. "
    "feb. mar. apr. jun. jul. aug. sep. sept. oct. nov. dec.".split()
)
_RANGES = Phrases("to, and, or, of, out of, in, by, x, ×, through, /, +, =, -")
_COMPARATORS = frozenset("< > = ≤ ≥ <= >= ≈".split())
_PENALTY = 2.0
_COUNTS = frozenset("once twice half dozens hundreds thousands millions billions".split())


def guard_numbers(tree: WordTree, constraints: Constraints) -> None:
    numbers = {at for at in tree.positions if _is_number(tree, at)}
    if not numbers:
        return
    ends = {}
    for at in sorted(numbers):
        ends[at] = end = _quantity_end(tree, at)
        constraints.tie(range(at, end + 1), "number")
        if (
            at - 1 in numbers
            or _is_currency(tree.word(at - 1))
            or (at > 0 and tree.is_word[at - 1] and _names(tree, at - 1))
        ):
            constraints.tie((at - 1, at), "number")
        if tree.relations[at] in ("nummod", "quantmod") and not _is_year(tree.words[at]):
            constraints.need(tree.heads[at], at, "number")
            if (
                tree.words[tree.heads[at]] in _UNITS and 0 < tree.heads[at] - at <= 3
            ):  # "500 Canadian dollars"
                constraints.tie(range(at, tree.heads[at] + 1), "number")
        if tree.word(at - 1) in _COMPARATORS and tree.tag(at - 2):
            constraints.tie((at - 2, at - 1, at), "number")
        if tree.word(at - 1) == ":" and tree.is_noun(at - 2):  # "recall: 98%"
            constraints.need(at, at - 2, "number")
        if tree.word(at - 1) == "(" and tree.word(at + 1) == ")" and at + 2 in numbers:  # a telephone number
            constraints.tie((at, at + 2), "number")
        for modifier in tree.dependents(at, ("quantmod",)):
            constraints.need(at, modifier, "number")
        # A range or a score in tokenized text: "3 - 1".
        if tree.word(at + 1) in ("-", "--", ":") and at + 2 in numbers:
            constraints.tie((at, at + 1, at + 2), "number")
    starts = numbers | {
        at - 1 for at in numbers if _is_currency(tree.word(at - 1)) or tree.word(at - 1) == "a"
    }
    last_words = {*ends.values(), *(tree.heads[at] for at in numbers if tree.relations[at] == "nummod")}
    for bound in tree.find(_BOUNDS):
        if bound.stop in starts:
            constraints.tie((*bound, bound.stop), "bound")
    for link in tree.find(_RANGES):
        if link.start - 1 in last_words and link.stop in starts:
            constraints.tie((link.start - 1, *link, link.stop), "range")
            # "One in four factory jobs" is a share of those jobs alone.
            if tree.words[link[0]] in ("in", "out") and tree.is_noun(whole := tree.heads[link.stop]):
                hold_restrictors(tree, constraints, whole, "number", _PENALTY)
    for phrase in tree.find(_AFTERWORDS):
        if phrase.start - 1 in last_words:
            constraints.tie((phrase.start - 1, *phrase), "bound")
        elif tree.words[phrase.start] in ("a", "an") and tree.relations[phrase[-1]] == "npadvmod":
            for at in numbers.intersection(range(phrase.start - 5, phrase.start)):  # "50 new cases a day"
                constraints.need(at, phrase[-1], "bound")
                constraints.tie(phrase, "bound")
    for last in last_words:
        if tree.word(last + 1) in ("once", "twice", "every"):
            constraints.tie((last, last + 1), "number")
        for of in tree.dependents(last, ("prep",)):  # "60% of the youth vote"
            if tree.words[of] == "of" and tree.words[last].endswith(("%", "cent", "half")):
                constraints.need(last, of, "number")
                hold_restrictors(tree, constraints, of, "number", _PENALTY)
        while tree.word(last + 1) == "per" and tree.tag(last + 2):
            constraints.tie((last, last + 1, last + 2), "number")
            last += 2


def _is_number(tree: WordTree, at: int) -> bool:
    word = tree.words[at]
    if word.isalpha():
        return tree.tags[at] == "CD" or word in _COUNTS
    # "25-year-old" and "21st" are adjectives.
    return any(map(str.isnumeric, word)) and (tree.tags[at] == "CD" or not word[-1].isalpha())


def _quantity_end(tree: WordTree, at: int) -> int:
    """The last word of the number's unit, or of its date."""
    end = at
    while tree.tag(end + 1) and (tree.words[end + 1] in _UNITS or _is_currency(tree.words[end + 1])):
        if tree.words[end + 1] == "per" and tree.word(end + 2) != "cent":
            break
        end += 1
    if end == at and tree.tag(at + 1) and not _is_year(tree.words[at]):
        follows = tree.words[at + 1] in _MONTHS or "/" in tree.words[at + 1]
        # The parser may take an unknown unit for a modifier of the next noun: "5 mmol doses".
        return at + (
            follows or (tree.is_noun(at + 1) and (len(tree.words[at + 1]) <= 4 or tree.tags[at + 1] == "NNS"))
        )
    return end


def _names(tree: WordTree, at: int) -> bool:
    """Whether this word and the number after it name one thing: "May 5", "Route 66", "page 12"."""
    return (
        tree.words[at] in _MONTHS
        or tree.words[at] in ("no.", "#")
        or (tree.is_noun(at) and tree.heads[at + 1] == at)
    )


def _is_currency(word: str) -> bool:
    return 0 < len(word) <= 3 and (
        unicodedata.category(word[-1]) == "Sc" or word in ("usd", "eur", "gbp", "rs", "rs.")
    )


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdigit() and word[:2] in ("18", "19", "20")
