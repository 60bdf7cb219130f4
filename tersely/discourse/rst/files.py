"""Read RST trees: `.rs3` and `.rs4` (RSTTool, rstWeb), and the `.dis` brackets of the treebanks."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from tersely.discourse.rst.tree import (
    JOINT,
    NUCLEUS_FIRST,
    NUCLEUS_LAST,
    Join,
    RstTree,
    Span,
    from_joins,
    list_joins,
)
from tersely.errors import InputError, UsageError

SUFFIXES = (".rs3", ".rs4", ".dis")
_SPAN = "span"
_DIS_TOKEN = re.compile(
    r"""\s*(?: \(\s*text\s+_!(?P<text>.*?)_!\s*\) | \(\s*rel2par\s+(?P<relation>[^()\s]+)\s*\)
    | \(\s*(?:span|leaf)[\s\d]+\) | \(\s*(?P<role>Root|Nucleus|Satellite)\b | (?P<close>\)) )""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Annotation:
    path: Path
    segments: Sequence[str]  # the text of each leaf
    tree: RstTree


@dataclass
class _Node:
    name: str
    parent: str | None = None
    relation: str = _SPAN
    is_satellite: bool = False
    text: str | None = None
    children: list["_Node"] = field(default_factory=list)
    span: Span | None = None


def find_tree_files(place: Path) -> list[Path]:
    """The file, or those in the folder and below it."""
    if not place.is_dir():
        return [place]
    files = [file for file in place.rglob("*") if file.suffix.lower() in SUFFIXES and file.name[0] != "."]
    if not files:
        raise UsageError(f"{place} holds no RST tree. Their names must end in {', '.join(SUFFIXES)}.")
    return sorted(files)


def read_annotation(path: Path) -> Annotation:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Can't read the RST tree {path}: {error.strerror}. Name a local file.") from None
    try:
        nodes = _read_dis(content) if path.suffix.lower() == ".dis" else _read_rs3(content)
        return Annotation(path, *_assemble(nodes))
    except InputError as error:
        raise InputError(f"{path} is no RST tree: {error}") from None


def _read_rs3(content: bytes) -> list[_Node]:
    try:
        root: Element = ElementTree.fromstring(content.lstrip())
    except (ParseError, LookupError, ValueError) as error:
        if isinstance(error, DefusedXmlException):
            raise InputError("it declares XML entities. Write their text in place.") from None
        raise InputError(
            f"its XML can't be read ({error}). Check that it is an .rs3 file, in UTF-8 or the encoding that "
            "it declares."
        ) from None
    kinds = defaultdict(set)
    for declared in root.iter("rel"):
        kinds[declared.get("name")].add(declared.get("type"))
    elements = [element for element in root.iter() if element.tag in ("segment", "group")]
    lists = {element.get("id") for element in elements if element.get("type") == "multinuc"}
    nodes = []
    for element in elements:
        name, parent, relation = element.get("id"), element.get("parent") or None, element.get("relname")
        if not name:
            raise InputError(f"a {element.tag} has no id.")
        if parent and not relation:
            raise InputError(f"node {name} has a parent but no relname.")
        if parent in lists and relation != _SPAN and relation not in kinds:
            raise InputError(f"the header doesn't declare the relation {relation!r} as rst or multinuc.")
        is_nucleus = relation == _SPAN or (parent in lists and "multinuc" in kinds[relation])
        text = "".join(element.itertext()) if element.tag == "segment" else None
        nodes.append(_Node(name, parent, relation or _SPAN, not is_nucleus, text))
    return nodes


def _read_dis(content: bytes) -> list[_Node]:
    try:
        brackets = content.decode("utf-8-sig").replace("//TT_ERR", "").rstrip()
    except UnicodeDecodeError as error:
        raise InputError(f"it is not UTF-8, at byte {error.start:,}. Convert it first.") from None
    nodes: list[_Node] = []
    unclosed: list[_Node] = []
    at = 0
    while at < len(brackets):
        token = _DIS_TOKEN.match(brackets, at)
        if not token or not (unclosed or token["role"]):
            at = len(brackets) - len(brackets[at:].lstrip())
            line = brackets.count("\n", 0, at) + 1
            raise InputError(f"line {line} has {brackets[at : at + 20]!r}, where a node or its part belongs.")
        at = token.end()
        if token["role"]:
            parent = unclosed[-1].name if unclosed else None
            nodes.append(_Node(str(len(nodes) + 1), parent, is_satellite=token["role"] == "Satellite"))
            unclosed.append(nodes[-1])
        elif token["relation"]:
            unclosed[-1].relation = token["relation"]
        elif token["text"] is not None:
            unclosed[-1].text = html.unescape(token["text"].replace("<P>", " "))
        elif token["close"]:
            unclosed.pop()
    if unclosed:
        raise InputError("a bracket is never closed. The file may be cut short.")
    return nodes


def _assemble(nodes: list[_Node]) -> tuple[list[str], RstTree]:
    named: dict[str, _Node] = {}
    segments: list[str] = []
    for node in nodes:
        if named.setdefault(node.name, node) is not node:
            raise InputError(f"two nodes have the id {node.name}.")
        if node.text is not None:
            node.span = (len(segments), len(segments) + 1)
            segments.append(node.text)
    if not segments:
        raise InputError("it has no segment of text.")
    # Annotators often leave a title unattached. Several roots are read as a list.
    top = _Node("")
    for node in nodes:
        if node.parent is not None and node.parent not in named:
            raise InputError(f"node {node.name} has the parent {node.parent}, which doesn't exist.")
        if node.parent is None:
            node.relation, node.is_satellite = JOINT, False
        (top if node.parent is None else named[node.parent]).children.append(node)
    order = [top]
    for node in order:
        order += node.children
    if stray := named.keys() - {node.name for node in order}:
        raise InputError(f"the parents of node {min(stray)} lead in a circle.")
    joins = [join for node in reversed(order) for join in _join_children(node)]
    return segments, from_joins(len(segments), joins)


def _join_children(node: _Node) -> list[Join]:
    """The nuclei are joined first, then the satellites after them, then those before. Sets the span."""
    children = sorted(
        ((child.span, child) for child in node.children if child.span), key=lambda pair: pair[0]
    )
    nuclei = [(span, child.relation) for span, child in children if not child.is_satellite]
    nuclei = sorted(nuclei + ([(node.span, _SPAN)] if node.span else []))
    spans = sorted([span for span, _ in children] + ([node.span] if node.span else []))
    if not spans:
        return []
    where = f"node {node.name}" if node.name else "a root"
    if not nuclei:
        raise InputError(f"{where} has satellites but no nucleus.")
    for before, after in pairwise(spans):
        if before[1] != after[0]:
            raise InputError(
                f"{where} relates segments that aren't adjacent: {before[1]} and {after[0] + 1}."
            )
    start, end = nuclei[0][0][0], nuclei[-1][0][1]
    # A satellite between two nuclei goes with the first of them.
    joins, edges = [], [span[0] for span, _ in nuclei]
    for (first, last), child in children:
        if child.is_satellite and first > start:
            owner = start if first >= end else max(edge for edge in edges if edge < first)
            joins.append(Join(owner, first, last, NUCLEUS_FIRST, _class_of(child.relation)))
    relation = next((relation for _, relation in nuclei if relation != _SPAN), JOINT)
    joins += list_joins([*edges, end], _class_of(relation))
    joins += [
        Join(first, last, spans[-1][1], NUCLEUS_LAST, _class_of(child.relation))
        for (first, last), child in children
        if first < start
    ]
    node.span = (spans[0][0], spans[-1][1])
    return joins


def _class_of(relation: str) -> str:
    """GUM's `causal-result` is `causal`, and the RST Discourse Treebank's `elaboration-additional-e` too is
    known by its first word."""
    name = "-".join(relation.lower().replace("_", " ").split())
    return "same-unit" if name.replace("-", "").startswith("sameunit") else name.split("-")[0] or JOINT
