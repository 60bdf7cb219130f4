"""In "a lot of people" the parser's head is *lot*, but it is *people* that can stand alone."""

from tersely.constraints import Constraints
from tersely.guards.conditions import find_conditions
from tersely.guards.negation import is_negation
from tersely.guards.tree import SUBJECTS, Phrases, WordTree

# A verb agrees with the noun after these, so they may also leave a subject.
_AGREEING = ("lot", "lots", "number", "couple", "plenty", "all", "handful", "total")
_PARTITIVES = Phrases(
    "a lot of, lots of, a number of, a couple of, plenty of, a handful of, a total of, all of, a "
    "series of, a variety of, a range of, a group of, a bunch of, a string of, a host of, a great "
    "deal of, a bit of"
)


def free_partitives(tree: WordTree, constraints: Constraints) -> None:
    for phrase in list(tree.find(_PARTITIVES)):
        amount, of = phrase[-2:]
        nouns = tree.dependents(of, ("pobj",))
        whole = all(at in phrase for at in tree.children[amount]) and tree.heads[of] == amount != tree.root
        if not whole or len(nouns) != 1 or not tree.is_noun(nouns[0]) or tree.children[of] != nouns:
            continue
        if tree.relations[amount] in SUBJECTS and tree.words[amount] not in _AGREEING:
            continue
        # "Not a lot of money" doesn't mean "not money".
        if any(map(is_negation, tree.words)) or any(find_conditions(tree)):
            return
        tree.swap(amount, nouns[0], "predet")
        constraints.tie(phrase, "partitive")
