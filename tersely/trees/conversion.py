"""Convert a dependency parse to a tree in the style of the Penn Treebank.

Each word projects the phrases that it heads, from the inside out. A verb gives VP, a VP for each auxiliary,
S and SBAR. A noun gives a base NP, and another around it for what follows. Conjuncts are sisters.
"""

from typing import NamedTuple

from tersely.syntax.sentence import ROOT, Sentence
from tersely.syntax.units import Kind
from tersely.trees.tree import Tree, leaf, phrase

_SUBJECTS = frozenset("nsubj nsubjpass csubj csubjpass expl".split())
_AUXILIARIES = frozenset("aux auxpass".split())
_NOMINAL = frozenset("nsubj nsubjpass expl dobj pobj attr appos npadvmod".split())
_BEFORE_NOUN = frozenset("amod compound det nmod nummod predet quantmod".split())
# A word with one of these relations and no dependent heads no phrase.
_BARE = _BEFORE_NOUN | _AUXILIARIES | frozenset("case cc mark neg preconj punct".split())
_BY_TAG = {"JJ": "ADJP", "RB": "ADVP", "RP": "ADVP", "IN": "ADVP", "UH": "INTJ", "WR": "WHADVP"}


class _Dependent(NamedTuple):
    relation: str
    tree: Tree
    spliced: bool = False  # its children join its parent's: a compound, or the tail of a coordination


def from_dependencies(sentence: Sentence) -> Tree:
    """The closing mark hangs under ROOT, so that it can stay when an embedded clause is all that does."""
    end = _body_end(sentence)
    root = sentence.top_down[0]
    heads = _projective([root if head >= end else head for head in sentence.heads[:end]])
    children: list[list[int]] = [[] for _ in heads]
    for at, head in enumerate(heads):
        if head != ROOT:
            children[head].append(at)
    order = [root]
    for at in order:
        order += children[at]
    built: dict[int, _Dependent] = {}
    for at in reversed(order):
        left = [built[child] for child in children[at] if child < at]
        right = [built[child] for child in children[at] if child > at]
        word = leaf(sentence.tags[at], sentence.words[at], at)
        built[at] = _project(word, sentence.relations[at], left, right, follows_head=heads[at] < at)
    marks = [leaf(sentence.tags[at], sentence.words[at], at) for at in range(end, len(sentence))]
    return phrase("ROOT", [built[root].tree, *marks], 0)


def _body_end(sentence: Sentence) -> int:
    marks = [at for at in sentence.closing_marks if sentence.units[at].kind is not Kind.WORD]
    return marks[0] if marks and sentence.top_down[0] < marks[0] else len(sentence)


def _projective(heads: list[int]) -> list[int]:
    """Lift arcs to the grandparent until every subtree is unbroken (Nivre and Nilsson's transformation)."""
    while True:
        below = [0] * len(heads)  # a bit for each unit of the subtree
        for at in range(len(heads)):
            above = at
            while above != ROOT:
                below[above] |= 1 << at
                above = heads[above]
        crossing = [
            (abs(head - at), at)
            for at, head in enumerate(heads)
            if head != ROOT and ((1 << max(at, head)) - (1 << min(at, head))) & ~below[head]
        ]
        if not crossing:
            return heads
        at = min(crossing)[1]
        heads[at] = heads[heads[at]]


def _project(
    word: Tree, relation: str, left: list[_Dependent], right: list[_Dependent], follows_head: bool
) -> _Dependent:
    if not left and not right and (relation in _BARE or word.tag == "PRP$"):
        return _Dependent(relation, word)
    right, conjuncts, shared = _split_coordination(right)
    is_verb = word.tag.startswith(("VB", "MD")) and relation not in _BEFORE_NOUN and relation != "prep"
    if is_verb or any(one.relation in _SUBJECTS for one in left):
        tree, coordinated = _clause(word, relation, left, right, conjuncts, shared, follows_head)
        return _Dependent(relation, tree, coordinated and relation == "conj")
    label = _label(word, relation, right)
    if label == "NP" and relation not in _BEFORE_NOUN:
        tree = _noun_phrase(word, left, right)
    else:
        tree = _around(label, left, word, right)
    if conjuncts:
        tree = _around(tree.label, [], tree, conjuncts)
    if shared:
        tree = _around(tree.label, [], tree, shared)
    if relation == "conj":
        return _Dependent(relation, tree, bool(conjuncts) and not shared)
    return _Dependent(relation, tree, relation == "compound" and not conjuncts)


def _around(label: str, left: list[_Dependent], head: Tree, right: list[_Dependent]) -> Tree:
    before, after = (
        [tree for one in side for tree in (one.tree.children if one.spliced else [one.tree])]
        for side in (left, right)
    )
    return phrase(label, [*before, head, *after], len(before))


def _split_coordination(
    right: list[_Dependent],
) -> tuple[list[_Dependent], list[_Dependent], list[_Dependent]]:
    """The first conjunct's own dependents, the other conjuncts with their commas, and what follows."""
    conjuncts = [at for at, one in enumerate(right) if one.relation == "conj"]
    if not conjuncts:
        return right, [], []
    start = conjuncts[0]
    while start and right[start - 1].relation in ("cc", "punct", "advmod"):
        start -= 1
    while right[start].relation == "advmod":  # before the conjunction, it is the first conjunct's
        start += 1
    return right[:start], right[start : conjuncts[-1] + 1], right[conjuncts[-1] + 1 :]


def _label(word: Tree, relation: str, right: list[_Dependent]) -> str:
    if relation in ("prep", "agent") or any(one.relation in ("pobj", "pcomp") for one in right):
        return "PP"
    if relation == "prt":
        return "PRT"
    if relation in ("nummod", "quantmod") or (relation == "compound" and word.tag == "CD"):
        return "QP"
    if relation == "amod":
        return "ADJP"
    if relation in _BEFORE_NOUN:
        return "NML"
    return "NP" if relation in _NOMINAL else _BY_TAG.get(word.tag[:2], "NP")


def _noun_phrase(noun: Tree, left: list[_Dependent], right: list[_Dependent]) -> Tree:
    close = 0
    while close < len(right) and right[close].relation in ("case", "nummod"):
        close += 1
    first = left[0].tree if left else noun
    base = _around("WHNP" if first.tag.startswith("W") else "NP", left, noun, right[:close])
    return _around(base.label, [], base, right[close:]) if right[close:] else base


def _clause(
    verb: Tree,
    relation: str,
    left: list[_Dependent],
    right: list[_Dependent],
    conjuncts: list[_Dependent],
    shared: list[_Dependent],
    follows_head: bool,
) -> tuple[Tree, bool]:
    """The verb's largest phrase, and whether that is a coordination."""
    relations = [one.relation for one in left]
    has_subject = not _SUBJECTS.isdisjoint(relations)
    joins_verbs = any(one.relation == "conj" and one.tree.label == "VP" for one in conjuncts)
    tree = _around("VP", [], verb, right)
    # Verbs of one form share their auxiliaries: "was tried and found guilty".
    if joins_verbs and all(one.tree.tag == verb.tag for one in conjuncts if one.relation == "conj"):
        tree, conjuncts, shared, joins_verbs = _around("VP", [], tree, conjuncts + shared), [], [], False
    end = len(left)
    for at in reversed(range(len(left))):
        if relations[at] in _SUBJECTS:
            break
        if relations[at] in _AUXILIARIES:
            tree, end = _around("VP", left[at:end], tree, []), at
    left = left[:end]
    if joins_verbs:
        tree, conjuncts, shared = _around("VP", [], tree, conjuncts + shared), [], []
    if not has_subject and (relation == "conj" or (relation == "acl" and "aux" not in relations)):
        tree = _around("VP", left, tree, []) if left else tree
        return _around("VP", [], tree, conjuncts + shared) if conjuncts else tree, False

    opening = _opening(left) if relation != "ROOT" else 0
    tree = _around("S", left[opening:], tree, [])
    if conjuncts:
        tree = _around("S", [], tree, conjuncts + shared)
    if opening or relation == "relcl" or (relation == "ccomp" and has_subject and follows_head):
        return _around("SBAR", left[:opening], tree, []), False
    return tree, bool(conjuncts)


def _opening(left: list[_Dependent]) -> int:
    """How many of a verb's dependents introduce its clause, as "that", "even if" and "in which" do."""
    for at, one in reversed(list(enumerate(left))):
        is_wh_phrase = at < 2 and any(word.tag.startswith("W") for word in one.tree.leaves()[:2])
        if one.relation == "mark" or (is_wh_phrase and one.tree.label not in ("S", "SBAR")):
            return at + 1
    return 0
