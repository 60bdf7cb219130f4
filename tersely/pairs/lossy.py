"""Make the lossy copy of Google's training set look like text again.

It is in lower case, with `##` for numbers and `<unk>` for rare words. Trained on that, a model would
learn marks that real text lacks. The copy's tags say enough to put likely text back.
"""

import random
from dataclasses import replace

from tersely.pairs.pair import Pair

_NUMBERS = "2 3 5 8 12 15 20 24 30 45 100 250 1,200 4.5 0.7 2009 2011 2013".split()
_WITH_DIGITS = "25-year-old 10th 21st 3-1 two-day 1990s 12-month 4G".split()
_SYLLABLES = "ka lo mi ran dor ven ta shi bel mar no vi zen gu pre tol".split()
_ENDINGS = {"NNS": "s", "VBZ": "s", "VBD": "ed", "VBN": "ed", "VBG": "ing", "JJ": "al", "RB": "ly"}


def restore(pair: Pair) -> Pair:
    """Any other pair comes back as it is."""
    if pair.tags is None or pair.text != pair.text.lower():
        return pair
    chance = random.Random(pair.text)
    tokens = [_token(token, tag, chance) for token, tag in zip(pair.text.split(), pair.tags, strict=True)]
    first = next((index for index, token in enumerate(tokens) if token[0].isalnum()), 0)
    tokens[first] = tokens[first][0].upper() + tokens[first][1:]
    return replace(pair, text=" ".join(tokens))


def _token(token: str, tag: str, chance: random.Random) -> str:
    if token == "##":
        return chance.choice(_NUMBERS if tag == "CD" else _WITH_DIGITS)
    if token == "<unk>":
        token = "".join(chance.sample(_SYLLABLES, 2)) + _ENDINGS.get(tag, "")
    if token == "i" or tag.startswith("NNP"):
        return token.upper() if len(token) <= 2 or not set(token) & set("aeiouy") else token.title()
    return token
