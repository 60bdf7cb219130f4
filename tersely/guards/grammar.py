"""A head needs its arguments, and the small words that make it a phrase."""

from tersely.constraints import HARD, Constraints
from tersely.guards.promotion import ADDRESSING, NEUTRAL_VERBS
from tersely.guards.tree import COMPLEMENTS, SUBJECTS, WordTree

_ALWAYS = (
    SUBJECTS | (COMPLEMENTS - {"ccomp"}) | {"aux", "auxpass", "prt", "neg", "pobj", "pcomp", "case", "dative"}
)
_BE = frozenset(
    "am are be been being is was were become became becomes seem seemed seems feel feels felt look "
    "looks looked sound sounds sounded remain remained remains".split()
)
_CONTRACTED_BE = ("'s", "'re", "'m")
# These nouns say little until "of" completes them.
_RELATIONAL = frozenset(
    "amount amounts array aspect basis batch bit bunch cause chance combination couple deal degree "
    "dozens edge end example favor favour form front group half handful head heart height hundreds "
    "idea kind kinds lack level levels list lot lots majority matter means member members middle "
    "midst millions billions minority mix need number numbers pair part parts percent percentage "
    "piece pieces plenty portion possibility process proportion quarter range rest result risk "
    "scores sense series set share side sign signs sort sorts source spite stream string terms "
    "third thousands top total type types use variety verge version wake way worth behalf drop fall "
    "increase rise charge case course loss length size suspicion symbol subject target victim".split()
)
_VERBS_WITH_PREPOSITIONS = frozenset(
    "accus bas compar conver convict depriv describ devot expos inform keep kept link owe plac "
    "prevent provid put refer regard rid see seen set stop suspect treat turn view".split()
)
_TIME_WORDS = frozenset(
    "monday tuesday wednesday thursday friday saturday sunday january february march april may june "
    "july august september october november december today yesterday tomorrow morning afternoon "
    "evening night week weekend month year".split()
)
_ORDINALS = frozenset("first second third fourth fifth last only next same no. top".split())
_PARTICLES = frozenset(
    "aboard abroad ahead alone apart around aside away back behind down far forward here home off "
    "offline online out there together up well wrong".split()
)
# These nouns say little without the clause that follows them.
_LIGHT = frozenset("fact idea moment one ones people place point reason thing things time way ways".split())
_FREE_PREPOSITIONS = frozenset("according after amid before despite during following since until".split())


def guard_grammar(tree: WordTree, constraints: Constraints) -> None:
    if not tree.is_verb(tree.root) and (verbs := [at for at in tree.positions if tree.is_verb(at)]):
        # The parser has likely taken the main verb for a modifier.
        enclosed = {at for pair in tree.sentence.pairs for at in range(*pair)}
        verbs = [at for at in verbs if at not in enclosed] or verbs
        constraints.need_any((), [at for at in verbs if tree.heads[at] == tree.root] or verbs, "verb")
    for at in tree.positions:
        if at != tree.root and (penalty := _price_of_dropping(tree, at, tree.heads[at])):
            constraints.need(tree.heads[at], at, "argument", penalty)
        tag = tree.tags[at]
        if (
            tag == "IN"
            and not tree.sentence.children[at]
            and tree.relations[at] != "mark"
            and tree.tag(at + 1)[:2] in ("NN", "DT")
        ):
            constraints.tie((at, at + 1), "argument")  # a preposition whose object the parser gave away
        if tag.startswith("W") and tree.relations[at] != "reduced":
            _hold_wh_word(tree, constraints, at)
        elif tag in ("JJS", "RBS") or tree.words[at] in _ORDINALS:
            _hold_superlative(tree, constraints, at)
        elif tree.words[at] in ("than", "as"):
            _hold_comparison(tree, constraints, at)


def _price_of_dropping(tree: WordTree, at: int, head: int) -> float:
    """What it costs to keep `head` without its dependent `at`."""
    relation, word = tree.relations[at], tree.words[at]
    if relation in _ALWAYS:
        return HARD
    if relation == "ccomp":
        return 0 if _is_spliced(tree, at, head) else HARD
    if relation == "mark":
        governor = tree.heads[head]
        reported = word == "that" and tree.word(at + 1) != "," and tree.relations[head] == "ccomp"
        return 0 if reported and (governor == tree.root or at - 2 <= governor < at) else HARD
    if relation in ("det", "poss"):
        above = tree.heads[head]
        if tree.word(above) == "of" and tree.tag(tree.heads[above]) in ("CD", "DT", "JJS", "JJ", "PDT"):
            return 2.0  # "two of its arches"
        if relation == "poss" and not tree.tags[at].startswith("PRP"):
            return 2.0 if tree.tags[head] == "NN" else 0
        return {"NNP": 1.0, "NNPS": 0.5, "NNS": 0.2}.get(tree.tags[head], 2.0)
    if relation in ("prep", "agent"):
        return _price_of_preposition(tree, at, head)
    if relation in ("advmod", "npadvmod", "advcl", "dep"):
        return _price_of_adverbial(tree, at, head)
    if relation == "amod" and at == head + 1:  # "something wrong"
        return HARD if tree.words[head].endswith("thing") else 1.0
    if relation in ("relcl", "acl") and not tree.is_set_off(at):
        light = tree.tags[head] in ("DT", "PRP") or tree.words[head].endswith(("thing", "one", "body"))
        light |= tree.words[head] in _LIGHT or any(tree.words[det] == "those" for det in tree.children[head])
        return HARD if light else 1.0 if relation == "acl" and tree.dependents(at, ("mark", "aux")) else 0.3
    return 0


def _is_spliced(tree: WordTree, clause: int, head: int) -> bool:
    """Two clauses joined by a comma or semicolon are parsed as one reporting the other."""
    verb = tree.words[head]
    reports = verb in NEUTRAL_VERBS or verb.startswith(ADDRESSING)
    if reports or (clause in tree.quoted and head not in tree.quoted) or not tree.is_set_off(clause):
        return False
    if clause > head and tree.words[clause] not in NEUTRAL_VERBS and _lacks_complement(tree, clause):
        return False  # it may be a comment on the first, as in "..., she fibbed"
    return any(other > head and other != clause for other in tree.dependents(head, COMPLEMENTS))


def _lacks_complement(tree: WordTree, verb: int) -> bool:
    return not tree.dependents(verb, COMPLEMENTS)


def _is_copula(tree: WordTree, at: int) -> bool:
    return tree.words[at] in _BE or (tree.is_verb(at) and tree.words[at].endswith(_CONTRACTED_BE))


def _comes_first(tree: WordTree, at: int, head: int) -> bool:
    """Whether this is the first phrase after its head, particles and adverbs apart."""
    earlier = (other for other in tree.children[head] if head < other < at)
    return at > head and all(tree.relations[other] in ("prt", "neg", "advmod") for other in earlier)


def _price_of_preposition(tree: WordTree, at: int, head: int) -> float:
    word = tree.words[at]
    if at < head or tree.is_set_off(at):
        return 0
    first = _comes_first(tree, at, head)
    if tree.is_verb(head):
        if first and _is_copula(tree, head) and _lacks_complement(tree, head):
            return HARD
        if word in _FREE_PREPOSITIONS or any(tree.words[noun] in _TIME_WORDS for noun in tree.children[at]):
            return 0
        if word == "of":
            return HARD
        stem = tree.words[head].removesuffix("ing").removesuffix("ed").removesuffix("s")
        if {stem, stem[:-1]} & _VERBS_WITH_PREPOSITIONS and at == tree.dependents(head, ("prep", "agent"))[0]:
            return 2.0
        if first:
            place = word in ("in", "at", "near", "by") and tree.tags[head] == "VBN"
            if tree.relations[head] == "acl":
                return 2.0
            return 0.3 if place else 1.2
        return 0.5 if word in ("as", "into") else 0
    if not tree.is_noun(head):  # "aware of", "out of", "some of"
        return HARD if at == head + 1 else 0
    if word == "of" and first:
        noun = tree.words[head]
        return HARD if {noun, noun.removesuffix("s")} & _RELATIONAL else 0.4
    return 0


def _price_of_adverbial(tree: WordTree, at: int, head: int) -> float:
    if at == head + 1 and tree.tags[head] in ("IN", "TO"):  # "at all", "from abroad"
        return HARD
    if tree.is_verb(head) and tree.words[at] in _PARTICLES and at == head + 1:
        return HARD if _lacks_complement(tree, head) else 1.0
    if (
        at == head - 1
        and tree.is_verb(head)
        and tree.relations[head] in ("amod", "conj")
        and tree.is_noun(head + 1)
    ):
        return 2.0  # "naturally occurring arsenic"
    if tree.words[head] in ("ago", "old", "later", "earlier", "away", "apart") and at < head:
        return HARD
    if tree.is_verb(head) and at > head and not tree.is_set_off(at) and _lacks_complement(tree, head):
        others = [other for other in tree.children[head] if other > head and other != at]
        if not any(tree.relations[other] in ("prep", "agent") for other in others) and _comes_first(
            tree, at, head
        ):
            return HARD if _is_copula(tree, head) else 0 if tree.words[at] in _TIME_WORDS else 0.7
    return 0


def _hold_wh_word(tree: WordTree, constraints: Constraints, at: int) -> None:
    """A clause needs its "which" or "where", and the "in" of "in which"."""
    for head in tree.ancestors(at):
        if tree.is_verb(at):
            break
        constraints.need(head, at, "relative")
        at = head


def _hold_superlative(tree: WordTree, constraints: Constraints, at: int) -> None:
    """The tallest tower in Ohio, or the second tallest, is not the tallest tower."""
    if tree.word(at - 1) in _ORDINALS:
        constraints.tie((at - 1, at), "superlative")
    noun = next((head for head in tree.ancestors(at) if tree.is_noun(head) or tree.is_verb(head)), None)
    if noun is None or noun < at or not tree.is_noun(noun) or tree.word(at - 1) == "at":
        return
    if tree.words[noun] in _TIME_WORDS or (
        tree.tags[noun] == "NNS" and tree.word(tree.heads[noun]) in ("of", "among")
    ):
        for head in tree.ancestors(at):  # "last week", "one of the most costly wars"
            constraints.need(head, at, "superlative")
            if head == noun:
                break
    for limit in tree.dependents(noun, ("prep", "relcl", "acl", "poss", "amod"))[:4]:
        if limit != at and not tree.is_set_off(limit) and (limit > at or tree.relations[limit] == "poss"):
            constraints.need(at, limit, "superlative")


def _hold_comparison(tree: WordTree, constraints: Constraints, at: int) -> None:
    """ "Than" needs its comparative, and the two words of "as ... as" need each other."""
    for earlier in reversed(tree.words_between(at - 9, at)):
        if tree.words[at] == "as":
            if (tree.words[earlier] == "as" and tree.tags[earlier] == "RB") or (
                earlier == at - 1 and tree.words[earlier] == "such"
            ):
                constraints.tie((earlier, at), "comparison")
                return
        elif tree.tags[earlier] in ("JJR", "RBR") or tree.words[earlier] in ("rather", "other"):
            constraints.need(at, earlier, "comparison")
            constraints.need(earlier, at, "comparison", 1.0)
            return
