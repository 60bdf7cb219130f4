"""Words whose full stop is their own."""

import re

# These come before a name or an example, so they never end a sentence.
_LEADING = frozenset(
    "mr mrs ms messrs dr prof rev fr st mt ft gen gov sen rep pres lt col sgt cpl capt cmdr maj adm brig pvt "
    "pfc spc det supt insp hon atty e.g i.e cf vs v viz approx".split()
)
_TRAILING = frozenset(
    "inc corp co ltd bros jr sr etc al dept univ ave blvd rd ph.d oz lbs ibid "
    "jan feb apr aug sept oct nov dec".split()
)
# Ordinary words too, unless they have a capital.
_CAPITALIZED = frozenset(
    "Mar Jun Jul Sep Ala Ariz Calif Colo Conn Fla Ga Ill Ind Kan Ky La Md Mich Minn Mo Neb Nev Okla Ore Pa "
    "Tenn Va Vt Wis Wyo".split()
)
_BEFORE_NUMBERS = frozenset("no nos fig figs eq eqs vol p pp ch sec art tab ca ref est".split())
_INITIALS = re.compile(r"(?:^|-)(?:(?:[A-Za-z]\.){2,}|[A-HJ-Z]\.)$")


def is_abbreviation(word: str) -> bool:
    stem = word[:-1]
    lower = stem.lower()
    return (
        lower in _LEADING or lower in _TRAILING or stem in _CAPITALIZED or bool(_INITIALS.search(word[-16:]))
    )


def leads_on(abbreviation: str) -> bool:
    return abbreviation[:-1].lower() in _LEADING


def labels_number(word: str) -> bool:
    """As in "No. 10" or "Fig. 3"."""
    return word != "no" and word != "art" and word.lower() in _BEFORE_NUMBERS
