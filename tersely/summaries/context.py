"""What a sentence's words need from the sentences before them, and what they give to those after."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from tersely.discourse.analysis import Discourse
from tersely.discourse.mentions import Form
from tersely.document import Document
from tersely.guards.links import Link
from tersely.syntax.sentence import Sentence

# On the scale of an average word's salience.
UNNAMED_CHARGE = 20.0  # a pronoun whose entity the summary hasn't named
DISTANT_CHARGE = 2.0  # one whose entity the summary's last sentence doesn't mention
SEQUEL_CHARGE = 5.0  # an opening "But" or "That" without the sentence that it answers

_CONNECTIVES = frozenset(
    """also and besides but consequently furthermore hence however instead likewise meanwhile moreover
    nevertheless nonetheless nor or plus similarly so still then therefore thus yet""".split()
)
_POINTERS = frozenset("another both neither other others such that that's these this those".split())
_THIRD_PERSON = (Form.HE, Form.SHE, Form.THEY)
_MARKUP = re.compile(r"(?<!\\)(?:[*\[\]]|~~|(?<![^\W_])_|_(?![^\W_]))|</?\w+>")
_TIMES = frozenset("afternoon evening month morning season summer week weekend winter year".split())


class Fact(NamedTuple):
    """That the summary names or mentions an entity, or holds a sentence."""

    kind: str
    number: int


class Dependence(NamedTuple):
    """A unit that is hard to read unless the summary has a fact."""

    unit: int
    fact: Fact
    missing: float
    distant: float = 0.0


class Context:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.gives: dict[int, list[tuple[int, Hashable]]] = defaultdict(list)  # units, and their facts
        self.needs: dict[int, list[Dependence]] = defaultdict(list)
        self.introductions: dict[Fact, int] = {}  # the first sentence to name each entity
        for entity, mentions in enumerate(Discourse(sentences).entities):
            named, mentioned = Fact("named", entity), Fact("mentioned", entity)
            first = min((mention.sentence for mention in mentions if not mention.is_pronoun), default=None)
            if first is not None:
                self.introductions[named] = first
            has_pronoun = any(mention.is_pronoun for mention in mentions)
            for mention in mentions if has_pronoun else ():
                number, unit = mention.sentence, mention.head
                self.gives[number].append((unit, mentioned))
                if not mention.is_pronoun:
                    self.gives[number].append((unit, named))
                elif first is not None and first <= number:
                    self.needs[number].append(Dependence(unit, named, UNNAMED_CHARGE, DISTANT_CHARGE))
                elif mention.form in _THIRD_PERSON and number:
                    self.needs[number].append(_sequel(unit, number))
        for number, sentence in enumerate(sentences):
            if number and sentence.word_positions and _points_back(sentence, sentence.word_positions[0]):
                self.needs[number].append(_sequel(sentence.word_positions[0], number))


def _sequel(unit: int, number: int) -> Dependence:
    return Dependence(unit, Fact("sentence", number - 1), SEQUEL_CHARGE)


def _points_back(sentence: Sentence, first: int) -> bool:
    word, head = sentence.words[first], sentence.heads[first]
    return word in _CONNECTIVES or (word in _POINTERS and sentence.words[head] not in _TIMES)


def find_links(document: Document, introductions: Collection[int]) -> dict[int, list[int]]:
    """For each sentence, those that must stay if it does."""
    links: dict[int, list[int]] = defaultdict(list)
    # What such a sentence introduces is left out, so it is no header for the sentences after it.
    done = {number for number in introductions if not document.sentences[number].pairs}
    for needing, needed in [*filter(done.isdisjoint, document.links()), *_link_markup(document)]:
        links[needing].append(needed)
    return links


def _link_markup(document: Document) -> Iterator[Link]:
    """The sentences with the two ends of Markdown's emphasis, or of a link's text, stay together."""
    for paragraph in document.paragraphs if document.pinned else ():
        opened: dict[str, int] = {}
        for number in paragraph:
            marked = " ".join(unit.marked_up or "" for unit in document.sentences[number].units)
            # A run of asterisks is one mark, and so is each end of a pair.
            for mark in _MARKUP.findall(re.sub(r"([*_])\1+", r"\1", marked)):
                kind = mark.replace("]", "[").replace("/", "")
                if (start := opened.pop(kind, None)) is None:
                    opened[kind] = number
                elif start != number:
                    yield from ((start, number), (number, start))
