"""Where a sentence may end.

Left alone, spaCy's parser also cuts in mid-sentence, which would part a clause from its negation or
condition. So it is told of every plain boundary, and decides only the doubtful ones.
"""

import re

from tersely.syntax.abbreviations import labels_number, leads_on
from tersely.syntax.units import BRACKETS, Kind, Unit

# spaCy's values for Token.sent_start.
STARTS, PARSER_DECIDES, CONTINUES = 1, 0, -1

# Decoding is quadratic in a sentence's length, so a longer one is handled in pieces.
LONGEST_PIECE = 150
LONGEST_ASIDE = 400  # characters

# A cut must not part one of these from the next few words.
_BINDING = ("not", "n't", "n’t", "no", "never", "without", "if", "unless")

_SENTENCE_OPENERS = frozenset(
    "The A An It He She They We I You But And In On At This That These Those There His Her Their Its If When "
    "However After Then Now So As For While What Some Many No Do".split()
)
_DATED = re.compile(
    r"(?!(?:After|Before|By|From|In|On|Since|Until) )(?:[A-Z]\w+(?<!day) ){1,3}"
    r", (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d\d? (?=[A-Z]\w* \S)"
)


def mark_boundaries(units: list[Unit]) -> list[int]:
    """For each unit of a block, whether a sentence starts there."""
    marks = [CONTINUES] * len(units)
    marks[0] = STARTS
    seen_word = False
    aside_end = 0
    for index, unit in enumerate(units):
        # A full stop in a bracket that opened in mid-sentence doesn't end that sentence.
        if (
            unit.text in BRACKETS
            and unit.partner
            and marks[index] == CONTINUES
            and unit.partner.end - unit.start < LONGEST_ASIDE
        ):
            aside_end = max(aside_end, unit.partner.start)
        seen_word = seen_word or unit.kind is Kind.WORD
        if not seen_word or not (unit.kind is Kind.STOP or unit.text[-1] == "."):
            continue
        after = index + 1
        while after < len(units) and units[after].kind in (Kind.CLOSER, Kind.CITATION):
            after += 1
        word = after
        while word < len(units) and word < after + 4 and units[word].kind is not Kind.WORD:
            word += 1
        if after < len(units) and units[after].start < aside_end:
            continue
        if word == len(units) or units[word].kind is not Kind.WORD or units[after].joins_left:
            continue
        if units[after].kind in (Kind.WORD, Kind.OPENER) or units[after].text[0] in "-–—":
            marks[after] = _judge(units[index - 1], unit, units[after - 1], units[word].text)
    return marks


def _judge(before: Unit, stop: Unit, last: Unit, word: str) -> int:
    if stop.kind is Kind.WORD:
        if leads_on(stop.text) or not word[0].isupper():
            return CONTINUES
        if word in _SENTENCE_OPENERS:
            return STARTS
        return PARSER_DECIDES if stop.text in ("a.m.", "p.m.", "etc.", "Inc.", "Ltd.", "Jr.") else CONTINUES
    if word[0].isdigit() and labels_number(before.text):
        return CONTINUES
    if word.islower():
        # Text that is all in lower case has sentences too.
        if stop.text != "." or (last is not stop and last.joins_left):
            return CONTINUES
        plain = not stop.joins_left or (len(before.text) > 4 and before.text.islower())
        return STARTS if plain else PARSER_DECIDES
    if stop.text[0] in "!?" and last is not stop and word not in _SENTENCE_OPENERS:
        return CONTINUES  # "Why?" Smith asked.
    return STARTS if stop.text not in ("...", "…") or word in _SENTENCE_OPENERS else CONTINUES


def dateline_length(units: list[Unit]) -> int:
    """How many units open a block as "LONDON, England (Reuters) --", "(CNN)" and "Delhi, Feb 5" do."""
    if dated := _DATED.match(" ".join(unit.text for unit in units[:10])):
        return len(dated[0].split())
    for index, unit in enumerate(units[: min(12, len(units) - 3)]):
        if unit.kind is Kind.WORD and not unit.text[0].isupper():
            return 0
        if unit.text == ")" and units[index - 1].text.istitle() | units[index - 1].text.isupper():
            if units[index + 1].text[0] in "-–—":
                return index + 2
            return index + 1 if units[index + 1].text[0].isupper() and len(units[index - 1].text) > 1 else 0
    return 0


def cut_long_sentences(units: list[Unit], marks: list[int]) -> set[int]:
    """Start a new piece wherever a sentence grows too long. Returns the positions of these cuts."""
    cuts: set[int] = set()
    start = 0
    for index in range(len(units)):
        if marks[index] == STARTS:
            start = index
        elif index - start >= LONGEST_PIECE:
            start = max(range(start + LONGEST_PIECE // 3, index + 1), key=lambda at: (_pause(units, at), at))
            marks[start] = STARTS
            cuts.add(start)
    return cuts


def _pause(units: list[Unit], index: int) -> int:
    if units[index].joins_left or units[index].kind is not Kind.WORD:
        return -1
    if any(unit.text.lower().endswith(_BINDING) for unit in units[index - 3 : index]):
        return -1
    return {".": 3, ";": 2, ":": 2, ",": 1}.get(units[index - 1].text, 0)
