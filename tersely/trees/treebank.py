"""Penn Treebank trees from the user's own parser, looked up by their sentences' words."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import Any

from tersely.errors import InputError, UsageError
from tersely.pairs.hashes import sentence_hash
from tersely.syntax.sentence import Sentence
from tersely.syntax.units import Kind
from tersely.trees.conversion import from_dependencies
from tersely.trees.heads import find_head
from tersely.trees.tree import Tree, leaf, phrase

_BRACKET_WORDS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED = re.compile("|".join(_BRACKET_WORDS), re.IGNORECASE)
_QUOTES = re.compile("``|''|[“”]")
_MOST_DEPTH = 200


class Treebank:
    """Case, punctuation and tokenization don't matter to the look-up."""

    def __init__(self, path: str | None = None) -> None:
        self._trees: dict[int, str] = {}
        for bracketed in read_bracketed(path) if path else ():
            self._trees.setdefault(
                _key(" ".join(node.word for node in read_tree(bracketed).leaves())), bracketed
            )

    def find(self, text: str) -> str | None:
        return self._trees.get(_key(text)) if self._trees else None

    def tree_of(self, sentence: Sentence) -> Tree:
        return make_tree(sentence, self.find(" ".join(unit.text for unit in sentence.units)))


def load_treebank(path: str | None) -> Treebank:
    return _load(path, Path(path).stat().st_mtime_ns if path and Path(path).exists() else 0)


@lru_cache(maxsize=2)
def _load(path: str | None, changed: int) -> Treebank:
    """`changed` only keys the cache, so that a rewritten file is read again."""
    return Treebank(path)


def make_tree(sentence: Sentence, bracketed: str | None) -> Tree:
    """The user's tree where there is one, and otherwise that of the sentence's own parse."""
    return from_dependencies(sentence) if bracketed is None else fit_tree(read_tree(bracketed), sentence)


def read_bracketed(path: str) -> Iterator[str]:
    """The trees of a file. Each may take one line or many."""
    try:
        content = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, at byte {error.start:,}. Convert it first.") from None
    except OSError as error:
        raise UsageError(f"Can't read the trees in {path}: {error.strerror}. Name a local file.") from None

    def complain(position: int, problem: str) -> InputError:
        line = content.count("\n", 0, position) + 1
        return InputError(f"{path}, line {line}: {problem}. It must hold Penn Treebank trees.")

    depth = start = found = 0
    for token in re.finditer(r"[()]|[^\s()]+", content):
        if not depth and token[0] != "(":
            raise complain(token.start(), f"{token[0][:40]!r} stands outside any tree")
        start = start if depth else token.start()
        depth += (token[0] == "(") - (token[0] == ")")
        if depth > _MOST_DEPTH:
            raise complain(start, f"this tree is over {_MOST_DEPTH} levels deep")
        if not depth:
            try:
                read_tree(content[start : token.end()])
            except InputError as error:
                raise complain(start, str(error)) from None
            found += 1
            yield content[start : token.end()]
    if depth or not found:
        raise complain(start, "this tree is never closed" if depth else "there is no tree")


def read_tree(bracketed: str) -> Tree:
    """Under ROOT, with heads, and without empty elements or function tags."""
    import nltk

    tokens: list[Tree] = []

    def convert(node: Any) -> Tree | None:
        if isinstance(node, str) or (len(node) != 1 and any(isinstance(child, str) for child in node)):
            raise InputError("a word of this tree has no tag of its own")
        if len(node) == 1 and isinstance(node[0], str):
            if node.label() == "-NONE-":
                return None
            tokens.append(leaf(node.label(), _unescape(node[0]), len(tokens)))
            return tokens[-1]
        label = re.split(r"(?<=.)[-=]", node.label())[0]
        return _headed("ROOT" if label in ("", "TOP", "S1") else label, [*map(convert, node)])

    if (tree := convert(nltk.Tree.fromstring(bracketed))) is None:
        raise InputError("this tree has no word")
    return tree if tree.label == "ROOT" and tree.children else phrase("ROOT", [tree], 0)


def fit_tree(tree: Tree, sentence: Sentence) -> Tree:
    """The same tree over the sentence's units. "doesn't" stands where "does" stood."""
    tokens = tree.leaves()
    owned: list[list[Tree]] = [[] for _ in tokens]
    for at, token in enumerate(_owners([unit.text for unit in sentence.units], [one.word for one in tokens])):
        is_own = sentence.units[at].kind is Kind.WORD and tokens[token].tag[:1].isalpha()
        owned[token].append(leaf(tokens[token].tag if is_own else sentence.tags[at], sentence.words[at], at))
    closing = [at for at in sentence.closing_marks if at and sentence.units[at].kind is not Kind.WORD]
    end = min(closing, default=len(sentence))

    fitted: dict[Tree, list[Tree]] = {}
    for node in tree.bottom_up():
        if node.children:
            made = _headed(node.label, [one for child in node.children for one in fitted[child]])
            fitted[node] = [made] if made else []
        else:
            fitted[node] = [one for one in owned[node.start] if one.start < end]
    (root,) = fitted[tree]
    return phrase(
        "ROOT", root.children + [one for own in owned for one in own if one.start >= end], root.head
    )


def _headed(label: str, children: list[Tree] | list[Tree | None]) -> Tree | None:
    present = [child for child in children if child is not None]
    return phrase(label, present, find_head(label, present)) if present else None


def _owners(units: list[str], tokens: list[str]) -> list[int]:
    """For each unit, the token with its first character. One that the tree lacks goes with the one before."""

    def characters(pieces: list[str]) -> tuple[str, list[int]]:
        plain = [_QUOTES.sub('"', _unescape(piece)).casefold().replace(" ", "") for piece in pieces]
        return "".join(plain), [at for at, piece in enumerate(plain) for _ in piece]

    (ours, unit_at), (theirs, token_at) = characters(units), characters(tokens)
    matched: dict[int, int] = {}
    for start, other, size in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
        for step in range(size):
            matched.setdefault(unit_at[start + step], token_at[other + step])
    owners = [0]
    for unit in range(len(units)):
        owners.append(matched.get(unit, owners[-1]))
    return owners[1:]


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _BRACKET_WORDS[match[0].upper()], text)


def _key(text: str) -> int:
    return sentence_hash(_unescape(text))
