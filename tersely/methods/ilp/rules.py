"""Clarke and Lapata's linguistic constraints, as clauses. Numbers are those of the equations in P06-2019."""

from collections.abc import Callable, Iterator

from tersely.constraints import Clause, Constraints
from tersely.guards.negation import is_negation
from tersely.guards.tree import SUBJECTS, WordTree
from tersely.syntax.enclosures import is_quotation_mark
from tersely.syntax.sentence import Sentence

# Clauses that are imposed or given up together. They have one reason.
Rule = list[Clause]

# RASP's ncmod and detmod, in spaCy's labels.
_MODIFIERS = frozenset(
    "advmod agent amod appos compound det nmod npadvmod nummod preconj predet prep prt quantmod".split()
)
_ARGUMENTS = SUBJECTS | {"dobj", "dative", "attr"}
_SUBORDINATE = frozenset("acl advcl ccomp csubj pcomp relcl xcomp".split())


def find_rules(sentence: Sentence) -> list[Rule]:
    """The strongest first."""
    if not sentence.word_positions:
        return []
    tree = WordTree(sentence)
    rules: list[Rule] = []
    for add in _GRAMMAR:
        add(tree, rule := Constraints())
        rules.append(rule)
    return [rule for rule in (*rules, *_brackets(tree), *_pronouns(tree)) if rule]


def _dependents(tree: WordTree) -> Iterator[tuple[int, int, str]]:
    return ((at, tree.heads[at], tree.relations[at]) for at in tree.positions if at != tree.root)


def _negation(tree: WordTree, rule: Constraints) -> None:
    """(10) A negation and its head stay or go together."""
    for at, head, relation in _dependents(tree):
        contracted = relation in ("aux", "auxpass") and is_negation(tree.words[at])
        if relation == "neg" or contracted:
            rule.tie((at, head), "negation")


def _modifiers(tree: WordTree, rule: Constraints) -> None:
    """(8, 9) A non-clausal modifier or a determiner needs its head."""
    for at, head, relation in _dependents(tree):
        if relation in _MODIFIERS:
            rule.need(at, head, "modifier")


def _verb(tree: WordTree, rule: Constraints) -> None:
    """(14) One verb stays, if there was one."""
    if verbs := [at for at in tree.positions if tree.tags[at].startswith("VB")]:
        rule.need_any((), verbs, "verb")


def _arguments(tree: WordTree, rule: Constraints) -> None:
    """(13) A verb, its subject and its object stay or go together."""
    for at, head, relation in _dependents(tree):
        if relation in _ARGUMENTS and tree.is_verb(head):
            rule.tie((at, head), "argument")


def _phrases(tree: WordTree, rule: Constraints) -> None:
    """(15, 16) The words of a prepositional phrase or subordinate clause need its first, which needs one."""
    for at, _, relation in _dependents(tree):
        if relation not in _SUBORDINATE and relation not in ("prep", "agent"):
            continue
        phrase = [at]
        for word in phrase:
            phrase += tree.children[word]
        is_clause = relation in _SUBORDINATE
        first = min(phrase) if is_clause else at
        introduces = tree.relations[first] == "mark" or tree.tags[first].startswith(("W", "TO"))
        if (others := [word for word in phrase if word != first]) and (introduces or not is_clause):
            for word in others:
                rule.need(word, first, "phrase")
            rule.need_any((first,), others, "phrase")


def _coordination(tree: WordTree, rule: Constraints) -> None:
    """(17 to 19) A conjunction stays exactly when the heads of both its conjuncts do."""
    for at, head, relation in _dependents(tree):
        later = (
            [other for other in tree.dependents(head, ("conj",)) if other > at] if relation == "cc" else []
        )
        if later and head < at:
            rule.need(at, head, "coordination")
            rule.need(at, later[0], "coordination")
            rule.need_any((head, later[0]), (at,), "coordination")


def _possessives(tree: WordTree, rule: Constraints) -> None:
    """(11, 12) A possessive and its head stay or go together."""
    for at, head, relation in _dependents(tree):
        if relation in ("poss", "case"):
            rule.tie((at, head), "possessive")


def _brackets(tree: WordTree) -> Iterator[Rule]:
    """(20) What stands in brackets goes."""
    for opener, closer in tree.sentence.pairs:
        if opener >= 0 and closer < len(tree.units) and not is_quotation_mark(tree.units[opener]):
            yield [Clause((at,), (), "brackets") for at in range(opener, closer + 1)]


def _pronouns(tree: WordTree) -> Iterator[Rule]:
    """(21) Personal pronouns stay."""
    return ([Clause((), (at,), "pronoun")] for at in tree.positions if tree.tags[at] == "PRP")


_GRAMMAR: tuple[Callable[[WordTree, Constraints], None], ...] = (
    _negation,
    _modifiers,
    _verb,
    _arguments,
    _phrases,
    _coordination,
    _possessives,
)
