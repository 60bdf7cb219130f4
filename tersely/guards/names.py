"""A name stays whole. A title before it is no part of it."""

from tersely.constraints import Constraints
from tersely.guards.tree import WordTree

_TITLES = frozenset(
    "mr mrs ms miss dr doctor prof professor sir dame lady lord rev reverend father president "
    "premier minister secretary chancellor senator sen rep representative congressman congresswoman "
    "governor gov mayor judge justice attorney prosecutor sheriff chief chairman chairwoman "
    "director ceo commissioner ambassador general gen colonel col lt lieutenant sgt sergeant capt "
    "captain maj cpl adm officer detective inspector superintendent coach manager spokesman "
    "spokeswoman speaker reporter correspondent analyst author actor actress singer designer editor "
    "producer writer activist candidate owner founder lawyer leader councillor mp".split()
)
_PARTICLES = frozenset("& of de del della di da du van von der den bin ibn al el la le upon v. vs.".split())
_COMPANIES = frozenset("inc ltd llc plc corp co jr sr".split())
_WEEKDAYS = frozenset("monday tuesday wednesday thursday friday saturday sunday".split())


def is_title(word: str) -> bool:
    return word.removesuffix(".") in _TITLES


def guard_names(tree: WordTree, constraints: Constraints) -> None:
    parts = _name_words(tree)
    for at in sorted(parts):
        word, following = tree.words[at], tree.word(at + 1)
        if word.endswith("'s") and not (at + 1 in parts and at - 1 in parts):
            continue
        if at + 1 in parts:
            if not _leads_name(tree, at, parts):
                constraints.tie((at, at + 1), "name")
        elif following in _PARTICLES or (following in ("for", "and") and _ends_name(tree, at, parts)):
            end = at + 2 + (tree.word(at + 2) in ("the", "der", "la", "den"))
            if end in parts and (following != "of" or not _is_person(tree, at, parts)):
                constraints.tie(range(at, end + 1), "name")
        elif following == "," and tree.word(at + 2).removesuffix(".") in _COMPANIES:
            constraints.tie((at, at + 1, at + 2), "name")
    for at in tree.positions:
        # A hyphenated word in tokenized text.
        if tree.word(at + 1) == "-" and tree.tags[at + 1] == "HYPH" and tree.tag(at + 2):
            constraints.tie((at, at + 1, at + 2), "word")


def _name_words(tree: WordTree) -> set[int]:
    capitalized = {at for at in tree.positions[1:] if tree.units[at].text[0].isupper()}
    # In a heading every word has a capital.
    if len(capitalized) >= max(4, 0.75 * len(tree.positions)):
        capitalized = set()
    tagged = {at for at in tree.positions if tree.tags[at].startswith("NNP")}
    first = tree.positions[0]
    if (
        first + 1 in capitalized
        and tree.relations[first] in ("compound", "nmod")
        and tree.heads[first] > first
    ):
        tagged.add(first)
    return {
        at
        for at in tagged | {at for at in capitalized if tree.tags[at] not in ("PRP", "DT", "IN")}
        if tree.words[at] not in _WEEKDAYS
    }


def _leads_name(tree: WordTree, at: int, parts: set[int]) -> bool:
    """As "Minister" does in "Prime Minister Ann Lee", but not "General" in "General Motors"."""
    if not is_title(tree.words[at]) or is_title(tree.words[at + 1]):
        return False
    return at + 2 in parts or tree.words[at].removesuffix(".") in ("mr", "mrs", "ms", "dr", "president")


def _ends_name(tree: WordTree, at: int, parts: set[int]) -> bool:
    """As in "Centers for Disease Control" or "Food and Drug Administration"."""
    if tree.words[at + 1] == "for":
        return tree.heads[at + 1] == at
    return tree.relations[at] in ("nmod", "compound") and tree.heads[at] in parts


def _is_person(tree: WordTree, at: int, parts: set[int]) -> bool:
    """As in "Mr. Lee of Ohio", where the name ends before "of"."""
    start = at
    while start - 1 in parts:
        start -= 1
    return any(is_title(word) for word in tree.words[start:at]) and not is_title(tree.words[at])
