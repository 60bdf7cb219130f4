"""Each mention's candidate antecedents, and the features by which a ranking model chooses among them.

Candidates are the latest mentions, and the latest that share a word. So their number grows in step with the
document. A mention is also its own candidate, which stands for a new entity.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tersely.discourse.mentions import Form, Mention, Sort
from tersely.discourse.wordnet import ancestors, load_wordnet
from tersely.syntax.sentence import ROOT, Sentence

Integers = NDArray[np.int64]

_LATEST = {Form.DEFINITE: 12, Form.NAME: 3} | dict.fromkeys(list(Form)[: Form.NAME], 40)
_SHARING_A_WORD = 5
_RELATIONS = {
    name: number
    for number, name in enumerate(
        "nsubj nsubjpass dobj pobj poss attr appos conj compound npadvmod ROOT".split(), 1
    )
}
_BITS = 62
_FORMS, _SORTS, _FUNCTIONS = len(Form), len(Sort), len(_RELATIONS) + 1


class Candidates(NamedTuple):
    """Pairs, sorted by anaphor. Both hold numbers of mentions."""

    anaphors: Integers
    antecedents: Integers


class Feature(NamedTuple):
    values: Integers  # for each pair; 0 where it doesn't apply
    size: int


def find_candidates(mentions: Sequence[Mention]) -> Candidates:
    sharing: dict[str | Form, deque[int]] = defaultdict(lambda: deque(maxlen=_SHARING_A_WORD))
    counts, antecedents = [], []
    for number, mention in enumerate(mentions):
        key = mention.form if mention.is_pronoun else mention.lemma
        own = {*range(max(number - _LATEST.get(mention.form, 2), 0), number + 1), *sharing.get(key, ())}
        counts.append(len(own))
        antecedents += sorted(own)
        keys = {key, *mention.modifiers, _initials(mention)} if mention.form is Form.NAME else {key}
        for one in keys:
            sharing[one].append(number)
    return Candidates(np.repeat(np.arange(len(mentions)), counts), np.array(antecedents, np.int64))


def _initials(mention: Mention) -> str:
    return "".join(word[0] for word in (*mention.modifiers, mention.lemma)) if mention.modifiers else ""


def _bits(words: Sequence[str]) -> int:
    """A set of words as a Bloom filter, so that arrays of them can be compared."""
    return sum({1 << crc32(word.encode()) % _BITS for word in words})


def _number(key: str) -> int:
    return crc32(key.encode())


def tabulate(mentions: Sequence[Mention], sentences: Sequence[Sentence]) -> dict[str, Integers]:
    """What is known of each mention on its own."""
    seen: Counter[str] = Counter()
    blocks = np.cumsum([sentence.starts_block for sentence in sentences]).tolist()
    rows = []
    for mention in mentions:
        sentence, at = sentences[mention.sentence], mention.head
        relation, governor = sentence.relations[at], sentence.heads[at]
        first, last = sentence.extents[at]
        rows.append(
            (
                *(mention.sentence, blocks[mention.sentence], at, first, last, governor),
                *(mention.form, mention.sort, mention.role, mention.plural, len(mention.units) > 1),
                *(mention.quoted, mention.bracketed, _RELATIONS.get(relation, 0), _depth(sentence, at)),
                *(_number(mention.lemma), _number(_initials(mention))),
                *(_bits(mention.modifiers), _bits([mention.lemma]), min(seen[mention.lemma], 20)),
                mention.lemma.endswith(("self", "selves")),
                mention.speaks,
                _predicate(sentence, at) if mention.form is Form.IT else 0,
                sentence.words[first] in ("the", "this", "these") if mention.form is Form.NAME else 0,
            )
        )
        seen[mention.lemma] += 1
    names = (
        "sentence block at first last governor form sort role plural conjoined quoted bracketed function "
        "depth lemma initials modifiers head seen reflexive speaks predicate article"
    ).split()
    return dict(zip(names, np.array(rows, np.int64).reshape(-1, len(names)).T.copy(), strict=True))


def _depth(sentence: Sentence, at: int) -> int:
    depth = 0
    while depth < 5 and (at := sentence.heads[at]) != ROOT:
        depth += 1
    return depth


def _predicate(sentence: Sentence, at: int) -> int:
    """What follows "it": an adjective and a clause, as in "it is hard to say", mark it as empty."""
    verb = at if "'" in sentence.words[at] or sentence.heads[at] == ROOT else sentence.heads[at]
    after = {sentence.relations[child] for child in sentence.children[verb] if child > at}
    return 2 * bool(after & {"ccomp", "xcomp"}) + bool(after & {"acomp", "attr"})


def describe(
    mentions: Sequence[Mention], table: dict[str, Integers], pairs: Candidates
) -> dict[str, Feature]:
    """The model has a weight for each value of each feature, for each form of the anaphor."""
    this = {name: column[pairs.anaphors] for name, column in table.items()}
    that = {name: column[pairs.antecedents] for name, column in table.items()}
    new = pairs.anaphors == pairs.antecedents
    sentences = this["sentence"] - that["sentence"]
    near, apart = sentences == 0, np.digitize(sentences, [1, 2, 3, 5, 10])
    match = _match(this, that)
    within = near & (that["first"] <= this["at"]) & (this["at"] <= that["last"])
    around = near & (this["first"] <= that["at"]) & (that["at"] <= this["last"])
    sisters = near & (this["governor"] == that["governor"])
    governed = near & (this["governor"] == that["at"])
    bond = np.select([governed, within, around, sisters, near], [1, 2, 3, 4, 5])
    same_head = this["lemma"] == that["lemma"]
    linked = {
        "sentences": (apart, 6),
        "mentions": (np.digitize(pairs.anaphors - pairs.antecedents, [2, 3, 4, 6, 9, 13, 20, 30, 41]), 10),
        "blocks": (np.minimum(this["block"] - that["block"], 2), 3),
        "form": (that["form"] * 2 + near, 2 * _FORMS),
        "sort": (that["sort"] * 2 + (that["form"] == Form.NAME), 2 * _SORTS),
        "sorts": (np.where(same_head, _SORTS**2, this["sort"] * _SORTS + that["sort"]), _SORTS**2 + 1),
        "number": ((this["plural"] * 2 + that["plural"]) * 2 + that["conjoined"], 8),
        "group": (that["plural"] * _SORTS + that["sort"], 2 * _SORTS),
        "function": (that["function"] * 3 + np.minimum(sentences, 2), 3 * _FUNCTIONS),
        "roles": (this["role"] * 3 + that["role"], 9),
        "depth": (that["depth"], 6),
        "bond": (bond * _FUNCTIONS + this["function"], 6 * _FUNCTIONS),
        "reflexive": (bond * 2 + this["reflexive"], 12),
        "match": (match, 9),
        "match_form": (np.minimum(match, 5) * _FORMS + that["form"], 6 * _FORMS),
        "match_sentences": (np.minimum(match, 5) * 6 + apart, 36),
        "match_tails": (np.where(same_head, 1 + _has_tail(this) * 2 + _has_tail(that), 0), 5),
        "kind_of": (_kinds(mentions, pairs, (this["form"] == Form.DEFINITE) & ~same_head & ~new), 2),
        "seen": (np.digitize(that["seen"], [1, 2, 4, 8]) * 2 + (that["form"] < Form.NAME), 10),
        "speech": (((this["quoted"] * 2 + that["quoted"]) * 2 + that["speaks"]) * 2 + this["speaks"], 16),
        "aside": (that["bracketed"] * 2 + that["article"], 4),
    }
    alone = {
        "new_function": (this["function"], _FUNCTIONS),
        "new_shape": (((this["modifiers"] > 0) * 2 + _has_tail(this)) * 2 + this["plural"], 8),
        "new_sort": (this["sort"] * 2 + this["conjoined"], 2 * _SORTS),
        "new_seen": (np.digitize(this["seen"], [1, 2, 4, 8]), 5),
        "new_predicate": (this["predicate"], 4),
    }
    return {
        name: Feature((values + 1) * applies, size + 1)
        for features, applies in ((linked, ~new), (alone, new))
        for name, (values, size) in features.items()
    }


def _has_tail(side: dict[str, Integers]) -> Integers:
    return (side["last"] > side["at"]).astype(np.int64)


def _match(this: dict[str, Integers], that: dict[str, Integers]) -> Integers:
    """How the two are spelt alike. 0 is not at all."""
    same = this["lemma"] == that["lemma"]
    own, other = this["modifiers"], that["modifiers"]
    names = (this["form"] == Form.NAME) & (that["form"] == Form.NAME)
    cases = [
        same & (own == other) & (own > 0),
        same & (own == other),
        same & (own & ~other == 0),
        same & (other & ~own == 0),
        same,
        names & (this["lemma"] == that["initials"]),
        names & ((own | this["head"]) & ~other == 0),
        own & other > 0,
    ]
    return np.select(cases, range(1, len(cases) + 1))


def _kinds(mentions: Sequence[Mention], pairs: Candidates, asked: NDArray[np.bool_]) -> Integers:
    """Whether the antecedent is a kind of the anaphor, as "Paris" is of "the city"."""
    nouns, kinds = load_wordnet(), np.zeros(len(asked), np.int64)
    anaphors, antecedents = pairs.anaphors[asked].tolist(), pairs.antecedents[asked].tolist()
    senses = {number: nouns.senses(mentions[number].lemma)[:3] for number in set(anaphors)}
    kinds[asked] = [
        not mentions[that].is_pronoun and not ancestors(mentions[that].lemma).isdisjoint(senses[this])
        for this, that in zip(anaphors, antecedents, strict=True)
    ]
    return kinds
