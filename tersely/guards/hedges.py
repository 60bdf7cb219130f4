"""A hedge stays with what it weakens, and a claim with the verb that doesn't vouch for it."""

from tersely.constraints import Constraints
from tersely.guards.names import is_title
from tersely.guards.negation import is_negation
from tersely.guards.scope import hold_restrictors, lift
from tersely.guards.tree import SUBJECTS, Phrases, WordTree

ADVERBS = frozenset(
    "allegedly almost essentially evidently ideally marginally questionably quasi somewhat "
    "speculatively apparently arguably conceivably erroneously falsely formerly generally half "
    "hopefully hypothetically incorrectly jokingly largely least less likely mainly maybe "
    "mistakenly mostly nearly nominally normally occasionally often once only ostensibly partially "
    "partly perhaps possibly potentially practically presumably previously probably provisionally "
    "purportedly reportedly reputedly seemingly sometimes supposedly temporarily tentatively "
    "theoretically too typically unlikely unsuccessfully usually virtually wrongly".split()
)
ADJECTIVES = frozenset(
    "hoax insignificant negligible preliminary satirical unverified aborted accused acting alleged "
    "apparent artificial aspiring assistant attempted bogus counterfeit deputy erstwhile estimated "
    "ex expected failed fake false fictional fictitious forged former future hypothetical imaginary "
    "interim likely mock one-time outgoing planned possible potential predicted presumed probable "
    "projected proposed prospective purported putative replica reported reputed retired rumored "
    "rumoured self-described self-proclaimed wannabe self-styled simulated so-called supposed "
    "suspected toy unconfirmed unlikely unproven vice would-be".split()
)
# "Few voters agree" doesn't mean "Voters agree".
QUANTIFIERS = frozenset("certain few fewer half less little many most only other several some".split())
_EXISTENTIALS = frozenset("many several some".split())
_PHRASES = Phrases(
    "in theory, in principle, in part, in vain, on average, on paper, at most, at best, at worst, "
    "by mistake, in my opinion, in my view, in his view, in her view, in their view, in our view, "
    "as far as, so far as, in many cases, in many ways, in some ways, in a sense, to some extent, "
    "in some cases, in most cases, in rare cases, all but, in all likelihood, in all probability, "
    "to my knowledge, to our knowledge, to the best of, in fiction"
)
NON_FACTIVES = frozenset(
    "accuse accused accuses accusing allege alleged alleges alleging appear appeared appears argue "
    "argued argues assume assumed assumes attempt attempted attempts believe believed believes "
    "claim claimed claiming claims contend contended contends declined declines denied denies deny "
    "denying dispute disputed disputes doubt doubted doubts estimate estimated estimates expect "
    "expected expects fail failed failing fails fear feared fears guess hope hoped hopes imagine "
    "imagined imagines insist insisted insists joked predict predicted predicts pretend pretended "
    "pretending pretends reckon reckons refuse refused refuses refusing seem seemed seems speculate "
    "speculated suggest suggested suggests suppose suspect suspected suspects think thinks thought "
    "threaten threatened threatens tried tries warn warned warns wish wished wonder wondered".split()
)
_PENALTY = 1.5
_FICTIONS = frozenset(
    "ad advert book cartoon commercial dream episode film movie novel scenario story".split()
)
_MODALS = frozenset("could may might must ought should would".split())
_BEFORE_NOUN = ("amod", "compound", "nmod", "det", "predet", "nummod", "advmod", "quantmod")


def guard_hedges(tree: WordTree, constraints: Constraints) -> None:
    for cue in tree.positions:
        word, relation = tree.words[cue], tree.relations[cue]
        if word in ADJECTIVES and relation in ("amod", "compound", "nmod") and tree.heads[cue] > cue:
            _hold_adjective(tree, constraints, cue)
        elif word in QUANTIFIERS and relation in _BEFORE_NOUN and tree.is_noun(tree.heads[cue]):
            if word not in _EXISTENTIALS or not _only_asserts_some(tree, tree.heads[cue]):
                constraints.need(tree.heads[cue], cue, "hedge")
            if word in ("few", "little", "only", "most") and tree.word(cue - 1) != "a":
                hold_restrictors(tree, constraints, tree.heads[cue], "hedge", _PENALTY)
        elif word in ADVERBS and cue != tree.root:
            if relation != "conj" and not (word == "too" and tree.heads[cue] < cue):
                constraints.need(tree.heads[cue], cue, "hedge")
            _hold_next(tree, constraints, cue)
        elif word in _MODALS or word in ADJECTIVES:
            _hold_next(tree, constraints, cue)
        if word in _FICTIONS and tree.word(tree.heads[cue]) == "in" and cue < tree.heads[tree.heads[cue]]:
            lift(tree, constraints, cue, "hedge")
        if word in NON_FACTIVES and relation != "amod":
            _hold_claim(tree, constraints, cue)
    for at in tree.positions:  # "It is kind of safe."
        if (
            tree.words[at : at + 2] in (["kind", "of"], ["sort", "of"])
            and tree.tag(at + 2)[:2] in ("JJ", "VB", "RB")
            and not tree.dependents(at, ("det", "amod"))
        ):
            constraints.tie((at, at + 1, at + 2), "hedge")
    for phrase in tree.find(_PHRASES):
        constraints.tie(phrase, "hedge")
        if tree.words[phrase[-1]] == "as" and tree.heads[phrase[-1]] > phrase[-1]:  # "as far as she knew"
            constraints.need(phrase[-1], tree.heads[phrase[-1]], "hedge")
        if phrase[0] != tree.root:
            lift(tree, constraints, next(at for at in phrase if tree.heads[at] not in phrase), "hedge")


def _only_asserts_some(tree: WordTree, noun: int) -> bool:
    """*Some* may go from "She found some errors", but not from "It cures some cancers"."""
    verb = tree.heads[noun]
    if tree.relations[noun] == "attr":
        return bool(tree.dependents(verb, ("expl",)))
    return (
        tree.relations[noun] == "dobj"
        and tree.tags[verb] in ("VBD", "VBN", "VBG")
        and not any(map(is_negation, tree.words))
    )


def _hold_next(tree: WordTree, constraints: Constraints, cue: int) -> None:
    if tree.tag(cue + 1) and tree.tag(cue) != "NNP":
        constraints.need(cue + 1, cue, "hedge")


def _hold_adjective(tree: WordTree, constraints: Constraints, cue: int) -> None:
    """In "former mayor Ann Lee" it is the mayor that is former."""
    noun = tree.heads[cue]
    between = tree.words_between(cue, noun)
    if tree.tag(noun) == "NNP":
        roles = [at for at in between if tree.tag(at) == "NN" or is_title(tree.words[at])]
        noun = roles[-1] if roles else noun
    constraints.tie((cue, noun), "hedge")
    for at in between:
        if at < noun:
            constraints.need(at, cue, "hedge")


def _hold_claim(tree: WordTree, constraints: Constraints, verb: int) -> None:
    """The tree does this already, where it is right."""
    following = tree.run_after(verb)
    if tree.is_verb(verb) or tree.word(verb + 1) in ("that", "to"):
        for at in following:
            if tree.words[at] in ("and", "but") or (
                at in tree.ancestors(verb) and tree.relations[verb] == "relcl"
            ):
                break
            if tree.is_verb(at) and verb not in tree.ancestors(at):
                constraints.need(at, verb, "non-factive")
    # As in "The fire was set, police believe."
    is_comment = tree.relations[verb] in ("parataxis", "advcl", "dep", "ccomp", "conj", "relcl")
    has_claim = tree.dependents(verb, ("ccomp", "xcomp", "dobj", "acomp", "oprd", "prep"))
    if tree.is_verb(verb) and is_comment and not has_claim and tree.dependents(verb, SUBJECTS):
        constraints.need(tree.heads[verb], verb, "non-factive")
