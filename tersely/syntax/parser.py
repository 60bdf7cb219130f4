"""Segment and parse texts with spaCy, in batches."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tersely.errors import ModelError
from tersely.limits import MOST_SENTENCE_UNITS, MOST_SENTENCES, check_limit
from tersely.syntax.blocks import Block, split_blocks, split_lines
from tersely.syntax.boundaries import CONTINUES, STARTS, cut_long_sentences, dateline_length, mark_boundaries
from tersely.syntax.enclosures import pair_marks
from tersely.syntax.sentence import ROOT, Sentence
from tersely.syntax.spelling import spell
from tersely.syntax.units import Kind, Unit, split_tokens, split_units

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# Larger batches fall out of the processor's cache, and are slower.
_PASSAGE_UNITS = 120
_BATCH_UNITS = 3000
_REMEMBERED_WORDS = 20_000
_UNUSED = ["ner", "lemmatizer", "attribute_ruler", "senter"]
_ATTACHED = (Kind.SEPARATOR, Kind.STOP, Kind.CLOSER, Kind.CITATION)


@dataclass(slots=True)
class _Passage:
    """Whole sentences of one block, which spaCy sees as one `Doc`."""

    document: list[Sentence]
    units: list[Unit]
    marks: list[int]
    starts_block: bool
    continues: bool
    bullet: Unit | None
    pretokenized: bool
    dateline: int


class Parser:
    def __init__(self, folder: Path) -> None:
        import spacy
        from threadpoolctl import ThreadpoolController

        try:
            self._nlp = spacy.load(folder, exclude=_UNUSED)
        except Exception as error:
            raise ModelError(f"spaCy can't load the pipeline in {folder}: {error}") from error
        if self._nlp.lang != "en" or not {"tagger", "parser"} <= set(self._nlp.pipe_names):
            raise ModelError(f"The spaCy pipeline in {folder} must be English, with a tagger and a parser.")
        _use_numpy_blas(self._nlp)
        self._threads = ThreadpoolController()
        # A memory zone belongs to the whole pipeline, so threads take turns.
        self._lock = threading.Lock()

    def parse(
        self, texts: Sequence[str], *, pretokenized: bool = False, one_sentence: bool = False
    ) -> list[list[Sentence]]:
        """Each text's sentences. A pretokenized line is one sentence; so is any block, on request."""
        cut = ((text, list(split_lines(text)) if pretokenized else split_blocks(text)) for text in texts)
        return self.parse_blocks(cut, pretokenized=pretokenized, one_sentence=one_sentence)

    def parse_blocks(
        self, texts: Iterable[tuple[str, list[Block]]], *, pretokenized: bool, one_sentence: bool
    ) -> list[list[Sentence]]:
        """The sentences of these blocks of each text. The rest of it is not read."""
        documents: list[list[Sentence]] = []
        batch: list[_Passage] = []
        size = 0
        strings: dict[str, str] = {}
        for text, blocks in texts:
            documents.append([])
            passages = list(
                _passages(text, blocks, documents[-1], pretokenized, pretokenized or one_sentence)
            )
            _check_size(passages)
            passages.reverse()
            while passages:
                passage = passages.pop()
                batch.append(passage)
                size += len(passage.units)
                if size >= _BATCH_UNITS:
                    self._parse_batch(batch, strings)
                    batch, size = [], 0
        self._parse_batch(batch, strings)
        return documents

    def _parse_batch(self, batch: list[_Passage], strings: dict[str, str]) -> None:
        with self._lock, self._forgetting(), self._threads.limit(limits=1, user_api="blas"):
            forms = [spell(passage.units) for passage in batch]
            prepared = [self._tokenize(*pair) for pair in zip(batch, forms, strict=True)]
            docs = self._nlp.pipe([doc for doc, _ in prepared], batch_size=max(len(batch), 1))
            for passage, spelled, doc, (_, owners) in zip(batch, forms, docs, prepared, strict=True):
                # One copy of each word: a long document would hold millions.
                for unit in passage.units:
                    unit.text = strings.setdefault(unit.text, unit.text)
                words = [strings.setdefault(word, word) for word in map(str.lower, spelled)]
                passage.document.extend(_sentences(passage, words, doc, owners))

    def _forgetting(self) -> AbstractContextManager[object]:
        """spaCy would keep every word for ever. The first may stay, since the common ones are among them."""
        return self._nlp.memory_zone() if len(self._nlp.vocab) >= _REMEMBERED_WORDS else nullcontext()

    def _tokenize(self, passage: _Passage, forms: list[str]) -> tuple["Doc", list[int]]:
        """spaCy's tokens, and the unit that each lies in."""
        doc = self._nlp.make_doc(" ".join(forms) + " ")
        ends_unit = doc.to_array("SPACY").astype(bool)
        owners = np.cumsum(ends_unit) - ends_unit
        spaced = [_spaced(*neighbours) for neighbours in pairwise(passage.units)]
        columns = np.zeros((len(doc), 2), np.int64)
        columns[ends_unit, 0] = [*spaced, False]
        columns[:, 1] = CONTINUES
        marks = passage.marks.copy()
        if passage.dateline:  # parsed with its sentence, it would be taken for the subject or the root
            marks[passage.dateline] = STARTS
        columns[np.roll(ends_unit, 1), 1] = marks
        doc.from_array(["SPACY", "SENT_START"], columns.view(np.uint64))  # type: ignore[arg-type]
        return doc, owners.tolist()


def _use_numpy_blas(nlp: "Language") -> None:
    """spaCy multiplies with its own BLIS. With NumPy's library, parsing takes about a third less time."""
    from thinc.api import NumpyOps

    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            if type(layer.ops) is NumpyOps:
                layer.ops = ops


@cache
def load_parser(folder: Path) -> Parser:
    return Parser(folder)


def _spaced(left: Unit, right: Unit) -> bool:
    """Spacing is one of the parser's features, so tokenized text is shown to it as people type it."""
    if right.kind in _ATTACHED:
        return right.text[0] in "-–—―"
    return left.kind is not Kind.OPENER


def check_size(text: str) -> None:
    """Raises what `Parser.parse` would, without parsing."""
    _check_size(list(_passages(text, split_blocks(text), [], False, False)))


def _check_size(passages: list[_Passage]) -> None:
    """Before any of the text is parsed."""
    sentences = sum(passage.marks.count(STARTS) for passage in passages)
    check_limit("The text has {} sentences", sentences, MOST_SENTENCES)
    longest = length = 0
    for passage in passages:
        starts = [at for at, mark in enumerate(passage.marks) if mark == STARTS][passage.continues :]
        longest = max(longest, length + (starts[0] if starts else len(passage.units)))
        length = len(passage.units) - starts[-1] if starts else length + len(passage.units)
    remedy = "Give it full stops, or blank lines between its parts."
    check_limit("A sentence runs on for {} words and marks", longest, MOST_SENTENCE_UNITS, remedy)


def _passages(
    text: str, blocks: list[Block], document: list[Sentence], pretokenized: bool, whole: bool
) -> Iterator[_Passage]:
    split = split_tokens if pretokenized else split_units
    contents = [split(text, block.start, block.end) for block in blocks]
    pair_marks(contents)
    for block, units in zip(blocks, contents, strict=True):
        if not units:
            continue
        marks = [STARTS] + [CONTINUES] * (len(units) - 1) if whole else mark_boundaries(units)
        cuts = cut_long_sentences(units, marks)
        bullet = Unit(text[slice(*block.bullet)], *block.bullet, Kind.BULLET) if block.bullet else None
        starts = [0]
        for index, mark in enumerate(marks):
            if mark == STARTS and (index - starts[-1] >= _PASSAGE_UNITS or index in cuts):
                starts.append(index)
        for start, end in pairwise([*starts, len(units)]):
            first = start == 0
            yield _Passage(
                document,
                units[start:end],
                marks[start:end],
                starts_block=first,
                continues=start in cuts,
                bullet=bullet if first else None,
                pretokenized=pretokenized,
                dateline=dateline_length(units[:end]) if first else 0,
            )


def _sentences(passage: _Passage, words: list[str], doc: "Doc", owners: list[int]) -> Iterator[Sentence]:
    """Read the tree over units off the tree over tokens."""
    offsets, tag_ids, relation_ids = doc.to_array(["HEAD", "TAG", "DEP"]).T
    token_heads = (offsets.view(np.int64) + np.arange(len(doc))).tolist()
    tops = _top_tokens(owners, token_heads)
    names = {key: doc.vocab.strings[key] for key in {*tag_ids.tolist(), *relation_ids.tolist()}}
    tags = [names[key] for key in tag_ids[tops].tolist()]
    relations = [names[key] for key in relation_ids[tops].tolist()]
    heads = [owners[token_heads[top]] for top in tops]
    for start, end in pairwise([*_sentence_starts(passage.marks, heads), len(heads)]):
        sentence = Sentence(
            passage.units[start:end],
            words[start:end],
            tags[start:end],
            relations[start:end],
            [head - start for head in heads[start:end]],
            starts_block=passage.starts_block and start == 0,
            continues=passage.continues and start == 0,
            pretokenized=passage.pretokenized,
        )
        _choose_root(sentence, passage.dateline - start)
        _free_full_stop(sentence)
        if passage.bullet and start == 0:
            _add_bullet(sentence, passage.bullet)
        yield sentence


def _top_tokens(owners: list[int], heads: list[int]) -> list[int]:
    """Each unit's token that is nearest the root. Taking that one can't make a cycle."""

    def depth(token: int) -> int:
        steps = 0
        while heads[token] != token:
            token, steps = heads[token], steps + 1
        return steps

    tops: list[int] = []
    for token, owner in enumerate(owners):
        if owner == len(tops):
            tops.append(token)
        elif depth(token) < depth(tops[owner]):
            tops[owner] = token
    return tops


def _sentence_starts(marks: list[int], heads: list[int]) -> list[int]:
    """The plain boundaries, and the doubtful ones that no arc crosses."""
    return [
        index
        for index, mark in enumerate(marks)
        if mark == STARTS
        or (mark != CONTINUES and all((unit < index) == (head < index) for unit, head in enumerate(heads)))
    ]


def _choose_root(sentence: Sentence, dateline: int) -> None:
    """The parser may leave several roots, or make one of a mark."""
    heads, units = sentence.heads, sentence.units
    roots = [index for index, head in enumerate(heads) if head == index or not 0 <= head < len(heads)]
    root = min(roots, key=lambda at: (units[at].kind is not Kind.WORD, at < dateline, -heads.count(at)))
    for index in roots:
        heads[index], sentence.relations[index] = root, "dep"
    heads[root], sentence.relations[root] = ROOT, "ROOT"


def _free_full_stop(sentence: Sentence) -> None:
    """In "... the U.S." the abbreviation's full stop is also the closing mark, and outlives the word."""
    last = sentence.units[-1]
    if last.kind is not Kind.WORD or not last.text.endswith(".") or sentence.pretokenized:
        return
    last.text, last.end, last.joins_right = last.text[:-1], last.end - 1, True
    sentence.words[-1] = sentence.words[-1].removesuffix(".")
    _insert(sentence, len(sentence), Unit(".", last.end, last.end + 1, Kind.STOP, joins_left=True), ".")


def _add_bullet(sentence: Sentence, bullet: Unit) -> None:
    sentence.heads = [head if head == ROOT else head + 1 for head in sentence.heads]
    _insert(sentence, 0, bullet, "LS")


def _insert(sentence: Sentence, index: int, mark: Unit, tag: str) -> None:
    root = sentence.heads.index(ROOT)
    sentence.units.insert(index, mark)
    sentence.words.insert(index, mark.text)
    sentence.tags.insert(index, tag)
    sentence.relations.insert(index, "punct")
    sentence.heads.insert(index, root + (index <= root))
