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
_STREETS = frozenset("avenue ave. boulevard blvd. drive lane place road rd. square st. street way".split())
_WEEKDAYS = frozenset("monday tuesday wednesday thursday friday saturday sunday".split())


def is_title(word: str) -> bool:
    return word.removesuffix(".") in _TITLES


def guard_names(tree: WordTree, constraints: Constraints) -> None:
    parts = _name_words(tree)
    for at in sorted(parts):
        word, following = tree.words[at], tree.word(at + 1)
        if tree.word(at - 1) in _PARTICLES - {"of", "&", "upon"}:  # "de Gaulle"
            constraints.tie((at - 1, at), "name")
        if word in _STREETS and at - 1 in parts:
            _hold_address(tree, constraints, at, parts)
        # "Martha's Vineyard" is one name, and "CNN's Ann Lee" two.
        if word.endswith("'s") and at - 1 not in parts and at + 2 in parts:
            continue
        if at + 1 in parts:
            if not _leads_name(tree, at, parts):
                constraints.tie((at, at + 1), "name")
        elif following in _PARTICLES or (following in ("for", "with", "and") and _ends_name(tree, at, parts)):
            end = at + 2 + (tree.word(at + 2) in ("the", "der", "la", "den"))
            if end in parts and (following != "of" or not _is_person(tree, at, parts)):
                constraints.tie(range(at, end + 1), "name")
        elif following == "," and tree.word(at + 2).removesuffix(".") in _COMPANIES:
            constraints.tie((at, at + 1, at + 2), "name")
    for opener, closer in tree.sentence.pairs:
        inside = tree.words_between(opener, closer)
        if _is_title_of_work(tree, inside):
            constraints.tie(inside, "name")
    for at in tree.positions:
        if tree.words[at].endswith("-") and tree.word(at + 1) in ("and", "or") and tree.tag(at + 2):
            constraints.tie((at, at + 1, at + 2), "word")  # "pre- and post-war"
        if at and tree.units[at - 1].text == "`":
            for end in [end for end in tree.positions if end >= at and tree.units[end].text.endswith("`")][
                :1
            ]:
                constraints.tie(range(at - 1, end + 1), "code")
        # A hyphenated word in tokenized text.
        if tree.word(at + 1) == "-" and tree.tags[at + 1] == "HYPH" and tree.tag(at + 2):
            constraints.tie((at, at + 1, at + 2), "word")


def _is_title_of_work(tree: WordTree, words: list[int]) -> bool:
    """As "Claim to Fame" is, in its quotation marks."""
    capitals = [tree.units[at].text[0].isupper() for at in words]
    is_short = 1 < len(words) <= 8 and words[0] in tree.quoted
    return is_short and capitals[0] and capitals[-1] and 2 * sum(capitals) > len(words)


def _hold_address(tree: WordTree, constraints: Constraints, street: int, parts: set[int]) -> None:
    """From the house number through the town and the postcode."""

    def belongs(at: int) -> bool:
        return at in parts or (bool(tree.tag(at)) and any(map(str.isdigit, tree.words[at])))

    start = end = street
    while start - 1 in parts:
        start -= 1
    start -= belongs(start - 1)
    if tree.words[start][0].isdigit():
        while belongs(end + 1) or (tree.word(end + 1) == "," and belongs(end + 2)):
            end += 1
        constraints.tie(range(start, end + 1), "address")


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
        for at in tagged | {at for at in capitalized if _may_be_in_name(tree, at, tagged)}
        if tree.words[at] not in _WEEKDAYS
        or tree.word(at - 1) in ("black", "good", "super", "cyber", "bloody", "palm")
    }


def _may_be_in_name(tree: WordTree, at: int, tagged: set[int]) -> bool:
    """A small word has a capital in "Turgenev's A Month in the Country", but also where a quotation opens."""
    if tree.tags[at] in ("DT", "IN"):
        return at + 1 in tagged and tree.is_word[at - 1]
    return tree.tags[at] != "PRP"


def _leads_name(tree: WordTree, at: int, parts: set[int]) -> bool:
    """As "Minister" does in "Prime Minister Ann Lee", but not "General" in "General Motors"."""
    if not is_title(tree.words[at]) or is_title(tree.words[at + 1]):
        return False
    return at + 2 in parts or tree.words[at].removesuffix(".") in ("mr", "mrs", "ms", "dr", "president")


def _ends_name(tree: WordTree, at: int, parts: set[int]) -> bool:
    """As in "Centers for Disease Control" or "Food and Drug Administration"."""
    if tree.words[at + 1] != "and":
        return tree.heads[at + 1] == at
    if at - 1 not in parts and at + 3 not in parts and tree.word(at - 1) != ",":  # "Ernst and Young"
        return True
    return tree.relations[at] in ("nmod", "compound") and tree.heads[at] in parts


def _is_person(tree: WordTree, at: int, parts: set[int]) -> bool:
    """As in "Mr. Lee of Ohio", where the name ends before "of"."""
    start = at
    while start - 1 in parts:
        start -= 1
    return any(is_title(word) for word in tree.words[start:at]) and not is_title(tree.words[at])
