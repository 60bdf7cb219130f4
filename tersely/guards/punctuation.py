"""A comma belongs to the phrase that it sets off. Brackets and quotation marks stay paired."""

from bisect import bisect

from tersely.constraints import HARD, Constraints
from tersely.guards.negation import is_negation
from tersely.guards.promotion import is_middle_conjunct, promotable_clause, spliced_clause
from tersely.guards.tree import COMPLEMENTS, SUBJECTS, WordTree
from tersely.syntax.units import Kind

_STYLE_PENALTY = 0.3
_ARGUMENTS = SUBJECTS | COMPLEMENTS | {"pobj", "pcomp"}
_BEFORE_VERB = ("aux", "auxpass", "neg", "mark", "cc")
_BEFORE_NOUN = ("amod", "compound", "nmod", "det", "poss", "nummod")


def guard_punctuation(tree: WordTree, constraints: Constraints) -> None:
    for opener, closer in tree.sentence.pairs:
        _hold_pair(tree, constraints, opener, closer)
    for at, unit in enumerate(tree.units):
        if unit.kind in (Kind.WORD, Kind.BULLET) or unit.partner or at in tree.sentence.closing_marks:
            continue
        index = bisect(tree.positions, at)
        neighbours = tree.positions[max(index - 1, 0) : index + 1]
        if unit.kind is Kind.OPENER and index == 0:
            constraints.keep(at, "pairing")  # a quotation that runs on over paragraphs
        elif len(neighbours) == 1 or unit.kind in (Kind.CLOSER, Kind.CITATION):
            constraints.tie((at, neighbours[0]), "punctuation")
        elif unit.kind is Kind.OPENER:
            constraints.tie((at, neighbours[1]), "punctuation")
        else:
            _hold_separator(tree, constraints, at, *neighbours)


def _hold_pair(tree: WordTree, constraints: Constraints, opener: int, closer: int) -> None:
    marks = [at for at in (opener, closer) if 0 <= at < len(tree.units)]
    inside = tree.words_between(opener, closer)
    if len(marks) == 1:
        constraints.keep(marks[0], "pairing")
    else:
        constraints.tie(marks, "pairing")
        for at in inside:
            constraints.need(at, opener, "pairing")
    if inside:
        constraints.need_any(marks[:1], inside, "pairing")
    # Without their comma, the names in "Ann Lee (Leeds), Bo Chen" would read as one.
    if tree.word(closer + 1) == "," and tree.tag(opener - 1) == tree.tag(closer + 2) == "NNP":
        constraints.need_any((opener - 1, closer + 2), (closer + 1,), "punctuation")


def _hold_separator(tree: WordTree, constraints: Constraints, mark: int, before: int, after: int) -> None:
    extents = tree.extents
    ending = [at for at in (before, *tree.ancestors(before)) if extents[at][1] == before and at != tree.root]
    starting = [at for at in (after, *tree.ancestors(after)) if extents[at][0] == after and at != tree.root]
    # Each owner is some words. The mark stays exactly when all the words of one owner do.
    owners: list[tuple[int, ...]] = []
    for phrase in ending:
        relation, head = tree.relations[phrase], tree.heads[phrase]
        if head > phrase:
            if relation not in SUBJECTS and relation not in _BEFORE_NOUN and relation not in _BEFORE_VERB:
                spliced = relation == "ccomp" and phrase == spliced_clause(tree)
                owners.append((phrase, head) if spliced else (_owner(tree, phrase),))
        elif tree.is_set_off(phrase) and tree.units[extents[phrase][0] - 1].kind is Kind.SEPARATOR:
            # The mark closes an aside, if anything is left to follow it.
            more_follows = any(above > mark for above in tree.ancestors(phrase))
            owners.append((phrase,) if more_follows or not starting else (phrase, starting[-1]))
    if starting:
        phrase = starting[-1]
        # In "He said, despite the rain, it was fun" the mark opens the aside, and not the clause.
        if tree.relations[phrase] in _ARGUMENTS and len(starting) > 1 and _is_aside(tree, starting[-2]):
            phrase = starting[-2]
        relation = tree.relations[phrase]
        if tree.heads[phrase] < phrase:
            if relation == "cc" and is_middle_conjunct(tree, tree.heads[phrase]):
                owners.append((tree.heads[phrase],))  # the serial comma
            elif not owners or (relation != "cc" and relation not in _ARGUMENTS):
                owners.append((_owner(tree, phrase),))
        elif _is_aside(tree, phrase):
            owners.append((phrase,))
    if tree.words[mark] == ":" and tree.units[mark + 1].kind is Kind.OPENER:  # Lee: "No."
        owners = [(mark + 1,)]
    elif not owners and (opening := _opens_name(tree, before, after)):
        owners = [(opening,)]
    if tree.words[mark] in (":", ";"):
        _hold_break(tree, constraints, mark)
    owners = owners or [(before, after)]
    is_optional = (
        tree.words[mark] == ","
        and len(owners) == len(owners[0]) == 1
        and _reads_without_comma(tree, owners[0][0], mark)
    )
    for owner in owners:
        constraints.need_any(owner, (mark,), "punctuation", _STYLE_PENALTY if is_optional else HARD)
    for choice in {tuple(owner[end] for owner in owners) for end in (0, -1)}:
        constraints.need_any((mark,), choice, "punctuation")


def _opens_name(tree: WordTree, last: int, verb: int) -> int | None:
    """In "The regulator, Ofcom, said" the commas are a pair, even if the name is parsed as the subject."""
    first = last
    while tree.tag(first).startswith("NNP"):
        first -= 1
    return first if first < last and tree.word(first) == "," and tree.is_verb(verb) else None


def _hold_break(tree: WordTree, constraints: Constraints, mark: int) -> None:
    """Words on the two sides of a colon or semicolon never meet without it."""
    for at in tree.positions:
        head = tree.heads[at]
        if at != tree.root and (at < mark) != (head < mark):
            constraints.need_any((at, head), (mark,), "punctuation")


def _is_aside(tree: WordTree, phrase: int) -> bool:
    relation = tree.relations[phrase]
    return (
        tree.heads[phrase] > phrase
        and relation not in SUBJECTS
        and relation not in _BEFORE_NOUN
        and tree.is_set_off(phrase)
    )


def _reads_without_comma(tree: WordTree, phrase: int, mark: int) -> bool:
    """As do "On Monday, it rained" and "It rained, but we went". Under a negation the comma may matter."""
    first, last = tree.extents[phrase]
    relation = tree.relations[phrase]
    if any(map(is_negation, tree.words)):
        return False
    if last < mark:
        is_short = first == tree.positions[0] and last - first < 4
        return is_short and (relation in ("prep", "npadvmod") or tree.words[phrase] in ("now", "so", "then"))
    trails = last == tree.positions[-1] and relation in ("prep", "advcl") and tree.tags[first] == "IN"
    return relation == "cc" or trails


def _owner(tree: WordTree, phrase: int) -> int:
    """The comma of "It is over, police said" goes when the police do."""
    return tree.root if tree.relations[phrase] == "ccomp" and phrase == promotable_clause(tree) else phrase
