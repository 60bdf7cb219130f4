"""Find the names, noun phrases and pronouns of a document, and what the parse and WordNet say of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from tersely.discourse import wordnet
from tersely.discourse.wordnet import load_wordnet
from tersely.syntax.enclosures import is_quotation_mark
from tersely.syntax.sentence import ROOT, Sentence


class Form(IntEnum):
    HE = 0
    SHE = 1
    IT = 2
    THEY = 3
    SPEAKER = 4
    WE = 5
    YOU = 6
    NAME = 7
    DEFINITE = 8
    POSSESSED = 9
    BARE = 10
    INDEFINITE = 11


class Role(IntEnum):
    """In the order of salience."""

    SUBJECT = 0
    OBJECT = 1
    OTHER = 2


class Sort(IntEnum):
    MALE = 0
    FEMALE = 1
    PERSON = 2
    GROUP = 3
    PLACE = 4
    TIME = 5
    THING = 6
    UNKNOWN = 7


@dataclass(eq=False, slots=True)
class Mention:
    sentence: int  # its number in the document
    units: tuple[int, ...]  # its head; for "A and B", the head of each
    form: Form
    role: Role
    lemma: str
    plural: bool
    sort: Sort
    modifiers: tuple[str, ...] = ()  # the names, nouns, adjectives and numbers before the head
    quoted: bool = False
    bracketed: bool = False
    speaks: bool = False  # the subject of "said" or the like

    @property
    def head(self) -> int:
        return self.units[0]

    @property
    def is_pronoun(self) -> bool:
        return self.form < Form.NAME


PRONOUNS = {
    word: form
    for form, words in (
        (Form.HE, "he him his himself"),
        (Form.SHE, "she her hers herself"),
        (Form.IT, "it its itself"),
        (Form.THEY, "they them their theirs themselves"),
        (Form.SPEAKER, "i me my mine myself"),
        (Form.WE, "we us our ours ourselves"),
        (Form.YOU, "you your yours yourself yourselves"),
    )
    for word in words.split()
}
_PRONOUN_SORTS = {Form.HE: Sort.MALE, Form.SHE: Sort.FEMALE, Form.IT: Sort.THING, Form.THEY: Sort.UNKNOWN}
_MALE = frozenset(
    "boy boyfriend brother chairman duke emperor father gentleman grandfather grandson guy husband king lord "
    "man mr mr. nephew pope prince sir son spokesman uncle".split()
)
_FEMALE = frozenset(
    "actress aunt chairwoman dame daughter duchess empress girl girlfriend granddaughter grandmother lady "
    "miss mother mrs mrs. ms ms. niece princess queen sister spokeswoman widow wife woman".split()
)
_CATEGORIES = {
    wordnet.PERSON: Sort.PERSON,
    wordnet.GROUP: Sort.GROUP,
    wordnet.LOCATION: Sort.PLACE,
    wordnet.TIME: Sort.TIME,
}
_ROLES = {
    **dict.fromkeys(["nsubj", "nsubjpass"], Role.SUBJECT),
    **dict.fromkeys(["dobj", "dative"], Role.OBJECT),
}
_SAYING = frozenset("added adds asked explained said say says stated told wrote".split())
_DEFINITE = frozenset("the this that these those both".split())
_PREMODIFIERS = frozenset("amod compound nmod nummod".split())
_CLITIC = re.compile(r"'(?:s|re|ve|ll|d|m)?$")


def bare_word(word: str) -> str:
    """Without the 's of "Byron's", or the 're of "they're"."""
    return (_CLITIC.sub("", word) or word) if "'" in word else word


def noun_lemma(sentence: Sentence, at: int) -> str:
    return _lemma(bare_word(sentence.words[at]), sentence.tags[at] == "NNS")


@lru_cache(maxsize=50_000)
def _lemma(word: str, plural: bool) -> str:
    return load_wordnet().lemma(word, plural)


def find_mentions(sentences: Sequence[Sentence]) -> list[Mention]:
    """In the order of their heads."""
    mentions: list[Mention] = []
    quotations = 0  # those that are open
    for number, sentence in enumerate(sentences):
        own = list(_find(sentence, number))
        for mention in own:
            verb = sentence.words[sentence.heads[mention.head]]
            mention.speaks = sentence.relations[mention.head] == "nsubj" and verb in _SAYING
        inherited = quotations
        for opener, closer in sentence.pairs:
            quotes = is_quotation_mark(sentence.units[opener if opener >= 0 else closer])
            quotations += quotes * ((closer == len(sentence)) - (opener < 0))
            inherited -= quotes and opener < 0
            for mention in own:
                if opener < mention.head < closer:
                    mention.quoted |= quotes
                    mention.bracketed |= not quotes
        for mention in own if inherited > 0 else ():
            mention.quoted = True
        mentions += own
    return mentions


def _find(sentence: Sentence, number: int) -> Iterator[Mention]:
    for at in sentence.word_positions:
        word, tag = bare_word(sentence.words[at]), sentence.tags[at]
        # "US", "IT" and "a mine" are nouns.
        if word in PRONOUNS and not tag.startswith("NN"):
            form = PRONOUNS[word]
            # A contraction has the relation of its verb.
            role = Role.SUBJECT if word != sentence.words[at] else _role(sentence, at)
            plural = form in (Form.THEY, Form.WE)
            yield Mention(number, (at,), form, role, word, plural, _PRONOUN_SORTS.get(form, Sort.PERSON))
        elif _heads_phrase(sentence, at):
            mention = _describe(sentence, number, at)
            if len(conjuncts := _conjuncts(sentence, at)) > 1:
                lemma = " and ".join(noun_lemma(sentence, one) for one in conjuncts)
                yield Mention(number, conjuncts, mention.form, mention.role, lemma, True, mention.sort)
            yield mention


def _heads_phrase(sentence: Sentence, at: int) -> bool:
    tag, relation = sentence.tags[at], sentence.relations[at]
    if tag == "CD":
        return relation in ("pobj", "npadvmod", "nsubj", "dobj")
    if relation == "compound":  # "Harrow" in "Harrow boys", but not "Mary" in "Mary Chaworth"
        return tag.startswith("NNP") and not sentence.tags[sentence.heads[at]].startswith("NNP")
    return tag.startswith("NN")


def _conjuncts(sentence: Sentence, at: int) -> tuple[int, ...]:
    found = [at]
    for one in found if sentence.relations[at] != "conj" else ():
        found += [child for child in sentence.children[one] if sentence.relations[child] == "conj"]
    return tuple(found)


def _role(sentence: Sentence, at: int) -> Role:
    while sentence.relations[at] in ("conj", "appos") and sentence.heads[at] != ROOT:
        at = sentence.heads[at]
    return _ROLES.get(sentence.relations[at], Role.OTHER)


def _describe(sentence: Sentence, number: int, at: int) -> Mention:
    tag, lemma = sentence.tags[at], noun_lemma(sentence, at)
    form, before = Form.BARE, []
    for child in sentence.children[at]:
        relation = sentence.relations[child]
        if relation == "det":
            form = Form.DEFINITE if sentence.words[child] in _DEFINITE else Form.INDEFINITE
        elif relation == "poss":
            form = Form.POSSESSED
        elif relation in _PREMODIFIERS and child < at:
            before.append(child)
    for one in before:
        before += [child for child in sentence.children[one] if sentence.relations[child] == "compound"]
    modifiers = tuple(sentence.words[one] for one in sorted(before))
    named = tag.startswith("NNP")
    sort = _sort(lemma, modifiers if named else (), named and form is Form.BARE)
    form = Form.NAME if named else form
    lemma = lemma.upper() if lemma in PRONOUNS else lemma  # "US" must not match "us"
    return Mention(number, (at,), form, _role(sentence, at), lemma, tag in ("NNS", "NNPS"), sort, modifiers)


@lru_cache(maxsize=50_000)
def _sort(lemma: str, titles: tuple[str, ...], may_be_surname: bool) -> Sort:
    for words, sort in ((_MALE, Sort.MALE), (_FEMALE, Sort.FEMALE)):
        if lemma in words or (may_be_surname and not words.isdisjoint(titles)):
            return sort
    nouns = load_wordnet()
    if may_be_surname and titles and "_".join([*titles, lemma]) not in nouns:
        # A title is a kind of person, and WordNet has many first names as those of saints and kings.
        firsts = nouns.senses(titles[0].removesuffix("."))[:2]
        if any(nouns.category(sense) == wordnet.PERSON for sense in firsts):
            return Sort.PERSON
    senses = nouns.senses("_".join([*titles, lemma])) or nouns.senses(lemma)
    return _CATEGORIES.get(nouns.category(senses[0]), Sort.THING) if senses else Sort.UNKNOWN
