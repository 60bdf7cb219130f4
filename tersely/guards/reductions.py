"""Where a head may go and leave its dependent, the tree is turned so that the other guards allow it."""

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
    """In "a lot of people" the parser's head is *lot*, but it is *people* that can stand alone."""
    for phrase in list(tree.find(_PARTITIVES)):
        amount, of = phrase[-2:]
        nouns = tree.dependents(of, ("pobj",))
        whole = all(at in phrase for at in tree.children[amount]) and tree.heads[of] == amount != tree.root
        if not whole or len(nouns) != 1 or not tree.is_noun(nouns[0]) or tree.children[of] != nouns:
            continue
        if tree.relations[amount] in SUBJECTS and tree.words[amount] not in _AGREEING:
            continue
        # "Not a lot of money" doesn't mean "not money".
        if any(map(is_negation, tree.words[:of])) or any(cue[0] < of for cue in find_conditions(tree)):
            return
        if tree.relations[amount] in SUBJECTS and any(map(is_negation, tree.words)):
            continue
        tree.swap(amount, nouns[0], "predet")
        constraints.tie(phrase, "partitive")


def free_relatives(tree: WordTree, constraints: Constraints) -> None:
    """The two words *who was* may go from "the man who was held there", or "Lee, who is a nurse"."""
    for pronoun in tree.positions:
        be, verb = pronoun + 1, tree.heads[pronoun]
        if tree.words[pronoun] not in ("who", "which", "that") or tree.word(be) not in (
            "is",
            "are",
            "was",
            "were",
        ):
            continue
        if tree.relations[pronoun] not in SUBJECTS or tree.relations[verb] != "relcl":
            continue
        if not tree.is_noun(tree.heads[verb]) or tree.dependents(verb, ("neg", "conj")):
            continue
        following = [at for at in tree.children[verb] if at > verb]
        if verb != be and tree.dependents(verb, ("aux", "auxpass")) == [be] and following:
            tree.relations[be] = "reduced"
        elif verb == be and tree.words[be] in ("is", "are") and tree.word(pronoun - 1) == ",":
            # Without "was", a former nurse would be one still.
            if tree.children[be] != [pronoun, *following[:1]] or not tree.dependents(be, ("attr",)):
                continue
            tree.swap(be, following[0], "reduced")
        else:
            continue
        tree.relations[pronoun] = "reduced"
        constraints.tie((pronoun, be), "relative")
