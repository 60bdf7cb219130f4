"""A word needs its head. The exceptions are a clause that a neutral verb reports, and a second conjunct."""

from tersely.constraints import Constraints
from tersely.guards.conditions import find_conditions
from tersely.guards.hedges import ADJECTIVES, ADVERBS, NON_FACTIVES, QUANTIFIERS
from tersely.guards.negation import is_negation
from tersely.guards.tree import COMPLEMENTS, SUBJECTS, WordTree

NEUTRAL_VERBS = frozenset(
    "say says said tell tells told announce announces announced report reports reported confirm "
    "confirms confirmed state states stated add adds added note notes noted explain explains "
    "explained reveal reveals revealed disclose discloses disclosed inform informs informed write writes "
    "wrote show shows showed shown saying reporting".split()
)
# These take a hearer as their object, and report a clause as well.
ADDRESSING = ("advis", "ask", "assur", "convinc", "promis", "quot", "remind", "taught", "teach", "warn")
# "It was confirmed that" vouches for its clause, where "It was reported that" is a hedge.
_VOUCHING = frozenset("announced confirmed disclosed revealed".split())
_LONGEST_SPEAKER = 6
_EMBEDDING = ("ccomp", "mark", "parataxis", "csubj")
_SINGULAR = frozenset("he her him his it its she".split())
_PLURAL = frozenset("their them they".split())
_SPEAKERS = frozenset("i me my our us we you your".split())
# The parser makes these the main verb, but they say nothing of the clause that follows.
_FILLERS = (["i", "mean", ","], ["you", "know", ","], ["you", "see", ","])
_PARTISANS = frozenset(
    "allegation allegations complaint conspiracy gossip indictment lawsuit liar liars propaganda "
    "prosecution speculation critics cynics detractors legend myth opponents rumor rumors rumour "
    "rumours sceptics skeptics".split()
)
_DISCREDITING = ADJECTIVES - frozenset("acting assistant deputy former interim outgoing retired vice".split())


def guard_heads(tree: WordTree, constraints: Constraints) -> None:
    promoted = promotable_clause(tree)
    conjunct = independent_conjunct(tree) or spliced_clause(tree)
    # What the two conjuncts share needs either of them.
    shared = (
        tree.dependents(tree.root, SUBJECTS) if conjunct and not tree.dependents(conjunct, SUBJECTS) else []
    )
    for at in tree.positions:
        if at == tree.root:
            constraints.need_any(
                (), [at, conjunct] if conjunct else [at if promoted is None else promoted], "root"
            )
        elif at in shared and conjunct:
            constraints.need(conjunct, at, "argument")
        elif at not in (promoted, conjunct):
            constraints.need(at, _governor(tree, at), "head")
        if tree.relations[at] == "parataxis" and _must_attribute(tree, at):
            constraints.need(tree.heads[at], at, "attribution")
        if tree.words[at] == "according" and at != tree.root and _is_partisan(tree, at):
            constraints.need(tree.heads[at], at, "attribution")
    for opener, closer in tree.sentence.pairs:
        _hold_speaker(tree, constraints, opener, closer)
    if promoted is not None:
        for clause in (promoted, *tree.dependents(promoted, ("conj",))):
            for that in tree.dependents(clause, ("mark",)):
                constraints.need(that, tree.root, "promotion")
        for pronoun in _speakers_pronouns(tree, promoted):
            constraints.need(pronoun, tree.root, "promotion")


def _speakers_pronouns(tree: WordTree, clause: int) -> list[int]:
    """In "Acme said a rival stole its plans" the pronoun would pass to the rival."""
    speakers = tree.dependents(tree.root, SUBJECTS)
    if clause < tree.root or tree.words[tree.root] in ("say", "reports", "report"):
        return []
    is_named = any(tree.tags[at] == "NNP" for at in speakers)
    pronouns = ("him", "her", "his", "its") if is_named else ("him", "her")
    return [at for at in range(clause, tree.extents[clause][1] + 1) if tree.words[at] in pronouns]


def _is_partisan(tree: WordTree, according: int) -> bool:
    return not (_PARTISANS | _DISCREDITING).isdisjoint(tree.words[at] for at in tree.run_after(according))


def _hold_speaker(tree: WordTree, constraints: Constraints, opener: int, closer: int) -> None:
    """A quotation that a comma or colon parts from a verb needs that verb, whatever the tree says."""
    if tree.quoted.isdisjoint(range(opener, closer)):
        return
    if tree.word(opener - 1) in (",", ":") and tree.is_verb(opener - 2):
        constraints.need(opener, opener - 2, "attribution")
        constraints.need(opener, opener - 1, "attribution")
    elif closer < len(tree.units) and "," in (tree.word(closer - 1), tree.word(closer + 1)):
        following = tree.run_after(closer + (tree.word(closer + 1) == ","))
        for verb in [at for at in following if tree.words[at] in NEUTRAL_VERBS][:1]:
            constraints.need(closer, verb, "attribution")


def promotable_clause(tree: WordTree) -> int | None:
    clauses = tree.dependents(tree.root, ("ccomp",))
    if len(clauses) == 1 and tree.words[tree.root - 1 : tree.root + 2] in _FILLERS:
        return clauses[0] if clauses[0] > tree.root and tree.dependents(clauses[0], SUBJECTS) else None
    # The parser also hangs there what is joined to a leading clause, and a speaker who follows the verb.
    if not clauses or (len(clauses) > 1 and clauses[0] > tree.root):
        return None
    if not _is_neutral(tree, tree.root) or "?" in tree.words or tree.sentence.continues:
        return None
    if not {"false", "untrue", "lie"}.isdisjoint(tree.words):
        return None
    clause = clauses[0]
    first, last = tree.extents[clause]
    subjects = tree.dependents(clause, SUBJECTS)
    if (
        not subjects
        or not _has_tense(tree, clause)
        or clause in tree.quoted
        or tree.tags[first].startswith("W")
    ):
        return None
    if any(tree.words[at] != "that" for at in tree.dependents(clause, ("mark",))):
        return None
    if _leans_on_root(tree, subjects[0]) or _pronouns(tree, subjects[0]) & _SPEAKERS:
        return None
    if any(not first <= cue[0] <= last for cue in find_conditions(tree)):
        return None
    return clause


def independent_conjunct(tree: WordTree) -> int | None:
    """The second verb of "She rose and left", if the first is a plain statement that governs nothing."""
    root = tree.root
    conjuncts = tree.dependents(root, ("conj",))
    joins = " ".join(tree.words[at] for at in tree.dependents(root, ("cc",)))
    speakers = tree.dependents(root, SUBJECTS)
    if len(conjuncts) != 1 or joins not in ("and", "but") or not speakers:
        return None
    (conjunct,) = conjuncts
    if not _has_tense(tree, root) or not _has_tense(tree, conjunct) or is_middle_conjunct(tree, conjunct):
        return None
    if (
        "?" in tree.words
        or tree.sentence.continues
        or any(cue[0] < conjunct for cue in find_conditions(tree))
    ):
        return None
    first = tree.words_between(-1, tree.extents[conjunct][0])
    if any(tree.relations[at] in _EMBEDDING or tree.words[at] in NON_FACTIVES for at in first):
        return None
    if subjects := tree.dependents(conjunct, SUBJECTS):
        # Only what opens the sentence, as "Perhaps" does, can reach over into a second clause.
        opens = any(_weakens(tree, at) for at in first if at <= speakers[0])
        return None if opens or _leans_on_root(tree, subjects[0]) else conjunct
    # "Was caught and jailed" shares its auxiliary.
    shares = tree.dependents(root, ("aux", "auxpass", "expl")) or tree.tags[root] != tree.tags[conjunct]
    return None if shares or any(_weakens(tree, at) for at in first) else conjunct


def spliced_clause(tree: WordTree) -> int | None:
    """In "It rained; the match was short" the parser takes the first clause for a report by the second."""
    root = tree.root
    clauses = [at for at in tree.dependents(root, ("ccomp",)) if at < root]
    if len(clauses) != 1 or "?" in tree.words or tree.words[root].startswith(ADDRESSING):
        return None
    (clause,) = clauses
    last = tree.extents[clause][1]
    rest = tree.words_between(last, len(tree.units))
    if not tree.dependents(clause, SUBJECTS) or tree.dependents(clause, ("mark",)) or clause in tree.quoted:
        return None
    if any(tree.words[at] in NEUTRAL_VERBS | NON_FACTIVES or is_negation(tree.words[at]) for at in rest):
        return None
    if tree.tags[tree.extents[clause][0]].startswith("W") or not _has_tense(tree, clause):
        return None
    # A bare verb may be a comment, as in "; he lied". After a comma, so may one with a hearer as its object.
    mark = tree.word(last + 1)
    complements = COMPLEMENTS - {"ccomp"} if mark == ";" else ("attr", "acomp")
    joined = mark in (";", ",", "-", "--") and tree.dependents(root, complements)
    return clause if joined and not any(find_conditions(tree)) else None


def _pronouns(tree: WordTree, subject: int) -> set[str]:
    phrase = range(tree.extents[subject][0], subject + 1)
    return {tree.words[at].partition("'")[0] for at in phrase if tree.units[at].text != "US"}


def _leans_on_root(tree: WordTree, subject: int) -> bool:
    """Whether a pronoun in this subject may stand for a noun that would go with the root."""
    pronouns = _pronouns(tree, subject)
    nouns = [at for at in range(tree.extents[tree.heads[subject]][0]) if tree.is_noun(at)]
    singular = any(not tree.tags[at].endswith("S") for at in nouns)
    return bool((pronouns & _PLURAL and nouns) or (pronouns & _SINGULAR and singular))


def _has_tense(tree: WordTree, verb: int) -> bool:
    return any(map(tree.is_finite, (verb, *tree.dependents(verb, ("aux", "auxpass")))))


def _weakens(tree: WordTree, at: int) -> bool:
    word = tree.words[at]
    hedges = word in ADVERBS or word in QUANTIFIERS or word in _PARTISANS
    return hedges or is_negation(word) or tree.tags[at] == "MD" or word.endswith(("'d", "'ll"))


def _is_neutral(tree: WordTree, verb: int) -> bool:
    inverted = tree.word(verb - 1) == "," and tree.tags[verb] in ("VBD", "VBZ")  # "..., said Ann Lee"
    vouched = tree.words[verb] in _VOUCHING and "it" in map(tree.word, tree.dependents(verb, ("nsubjpass",)))
    if tree.words[verb] not in NEUTRAL_VERBS or not (
        tree.dependents(verb, ("nsubj",)) or inverted or vouched
    ):
        return False
    # Everything said of the saying itself: its auxiliaries, its speaker and their modifiers.
    frame = [at for at in tree.children[verb] if tree.relations[at] not in ("ccomp", "conj", "advcl")]
    frame += tree.run_after(verb)[:_LONGEST_SPEAKER] if inverted else []
    for at in frame:
        if _weakens(tree, at) or tree.words[at] in _DISCREDITING:
            return False
        frame += [child for child in tree.children[at] if tree.relations[child] not in ("relcl", "appos")]
    return True


def _must_attribute(tree: WordTree, verb: int) -> bool:
    """As in "The plan, critics claim, is dead"."""
    comments = (
        tree.is_verb(verb) and tree.dependents(verb, SUBJECTS) and not tree.dependents(verb, ("ccomp",))
    )
    if not comments or tree.words[verb] in ("know", "mean", "see"):
        return False
    return not _is_neutral(tree, verb) or (tree.heads[verb] in tree.quoted and verb not in tree.quoted)


def _governor(tree: WordTree, at: int) -> int:
    """Conjuncts come in a chain, but a middle one may go: "A, B and C" gives "A and C"."""
    head = tree.heads[at]
    if tree.relations[at] in ("conj", "cc") and is_middle_conjunct(tree, head):
        return _governor(tree, head)
    return head


def is_middle_conjunct(tree: WordTree, at: int) -> bool:
    if tree.relations[at] != "conj" or not tree.dependents(at, ("conj",)) or tree.dependents(at, SUBJECTS):
        return False
    return tree.word(tree.extents[at][0] - 1) in (",", ";")
