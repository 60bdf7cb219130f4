"""What the parser's classifiers see: names of features, which their weights are looked up by."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tersely.discourse.rst.alignment import Edu
from tersely.syntax.sentence import ROOT, Sentence

_CLAUSES = frozenset("ROOT acl advcl ccomp conj csubj parataxis pcomp relcl xcomp appos dep".split())
_REMEMBERED = 3  # EDUs at each end of a span whose words stand for it


def boundary_features(sentence: Sentence) -> list[list[str]]:
    """For each word but the first: does an EDU start at it?"""
    words, tags, relations, heads = sentence.words, sentence.tags, sentence.relations, sentence.heads
    # The widest phrase that starts, and that ends, at each word; and the widest clause.
    starting, ending = {}, {}
    opened: dict[int, int] = {}
    closed: dict[int, int] = {}
    for at in reversed(sentence.top_down):
        first, last = sentence.extents[at]
        starting[first] = ending[last] = at
        if relations[at] in _CLAUSES and heads[at] != ROOT:
            opened[first] = closed[last] = at

    def phrase(at: int | None) -> str:
        return "" if at is None else f"{relations[at]} {tags[at][:3]} {tags[heads[at]][:2]} {heads[at] < at}"

    def size(at: int | None) -> int:
        return 0 if at is None else (sentence.extents[at][1] - sentence.extents[at][0] + 1).bit_length()

    rows = []
    for before, at in pairwise(sentence.word_positions):
        marks = "".join(words[before + 1 : at])[:3]
        starts, ends, opens, closes = starting.get(at), ending.get(before), opened.get(at), closed.get(before)
        right, left = phrase(starts), phrase(ends)
        word, tag, following = words[at], tags[at], tags[min(at + 1, len(tags) - 1)]
        row = [
            f"word {word}",
            f"before {words[before]}",
            f"marks {marks}",
            f"tags {tags[before]} {marks} {tag}",
            f"word, next {word} {following}",
            f"role {relations[at]} {tag} {relations[heads[at]]}",
            f"starts {right} {bool(marks)}",
            f"starts, word {right} {word}",
            f"ends {left} {marks}",
            f"sizes {size(starts)} {size(ends)} {bool(marks)}",
        ]
        if opens is not None:
            has_subject = any("subj" in relations[child] for child in sentence.children[opens])
            row += [
                f"opens {relations[opens]} {tags[opens][:2]} {has_subject}",
                f"opens, size {relations[opens]} {tags[opens][:2]} {size(opens)}",
                f"opens, head {relations[opens]} {words[heads[opens]]}",
                f"opens, word {relations[opens]} {word}",
            ]
        if closes is not None:
            row += [f"closes {phrase(closes)}", f"closes, size {relations[closes]} {size(closes)} {marks}"]
        if tag in ("IN", "TO", "CC"):
            row.append(f"leads {tag} {following} {relations[min(at + 1, len(tags) - 1)]}")
        rows.append(row)
    return rows


class Leaf(NamedTuple):
    sentence: int
    start: int
    end: int
    paragraph: int
    edge: str  # the strongest break before it: a paragraph's, a sentence's or a clause's
    first: str
    opening: str  # its first two words
    last: str
    tag: str  # of its first word
    head: int  # its unit that is nearest the sentence's root
    governor: int  # that unit's head
    role: str
    verb: str
    subject: str
    kind: str  # of its sentence
    size: int
    stems: frozenset[str]


def describe_leaves(sentences: Sequence[Sentence], edus: Sequence[Edu]) -> list[Leaf]:
    leaves, paragraph = [], 0
    for number, start, end in edus:
        sentence = sentences[number]
        words, tags = sentence.words, sentence.tags
        edge = "clause" if start else "paragraph" if sentence.starts_block else "sentence"
        paragraph += edge == "paragraph"
        own = [at for at in sentence.word_positions if start <= at < end] or [start]
        head = next(at for at in sentence.top_down if at in own)
        subject = next((at for at in sentence.children[head] if "subj" in sentence.relations[at]), None)
        root = sentence.top_down[0]
        stop = words[sentence.closing_marks[0]][-1] if sentence.closing_marks else ""
        quoted = '"' in words
        leaves.append(
            Leaf(
                number,
                start,
                end,
                paragraph,
                edge,
                words[own[0]],
                " ".join(words[start : start + 2]),
                words[end - 1],
                tags[own[0]],
                head,
                sentence.heads[head],
                f"{sentence.relations[head]} {tags[head]}",
                words[head],
                ""
                if subject is None
                else words[subject]
                if tags[subject] in ("PRP", "DT")
                else tags[subject],
                f"{tags[root][:2]} {stop} {quoted}",
                len(own),
                frozenset(words[at][:5] for at in own if tags[at][:2] in ("NN", "JJ", "CD")),
            )
        )
    return leaves


class Subtree(NamedTuple):
    start: int
    end: int
    head: int
    nuclearity: str = ""


def pair_features(leaves: Sequence[Leaf], left: Subtree, right: Subtree) -> list[str]:
    """For the top two subtrees of the stack, and the leaf that follows them."""
    first, before, after, last = (leaves[at] for at in (left.start, left.end - 1, right.start, right.end - 1))
    heads = leaves[left.head], leaves[right.head]
    following = leaves[right.end] if right.end < len(leaves) else None
    next_edge = following.edge if following else "end"
    edges = f"{first.edge} {after.edge} {next_edge}"
    is_inside = after.edge == "clause"
    sizes = [min((one.end - one.start).bit_length(), 6) for one in (left, right)]
    row = [
        f"edges {edges}",
        f"edge {after.edge} {next_edge}",
        f"sizes {sizes}",
        f"nuclearities {left.nuclearity} {right.nuclearity} {next_edge == 'clause'}",
        f"roles {heads[0].role} {heads[1].role}",
        f"left role {heads[0].role}",
        f"right role {heads[1].role}",
        f"left first {first.first}",
        f"right first {after.first}",
        f"right opening {after.opening}",
        f"left tag {first.tag}",
        f"right tag {after.tag}",
        f"left last {before.last}",
        f"right last {last.last}",
        f"left verb {heads[0].verb}",
        f"right verb {heads[1].verb}",
        f"right subject {heads[1].subject}",
        f"head sizes {heads[0].size.bit_length()} {heads[1].size.bit_length()}",
    ]
    if following:
        row += [f"next first {following.first}", f"next subject {next_edge} {following.subject}"]
    if is_inside:
        arcs = _arc(leaves, left, right), _arc(leaves, right, left)
        row += [f"arcs {arcs} {next_edge == 'clause'}", f"arcs, role {arcs} {heads[arcs[0]].role}"]
        if following and next_edge == "clause":
            ahead = Subtree(right.end, right.end + 1, right.end)
            onward = _arc(leaves, right, ahead), _arc(leaves, ahead, right), _arc(leaves, left, ahead)
            row += [f"onward {arcs} {onward}", f"next role {following.role} {onward}"]
    else:
        ours, theirs = _stems(leaves, left), _stems(leaves, right)
        row += [
            f"kinds {heads[0].kind} {heads[1].kind}",
            f"left kind {heads[0].kind} {first.edge} {sizes[0] == 1} {next_edge}",
            f"right kind {heads[1].kind} {after.edge} {sizes[1] == 1}",
            f"subjects {heads[0].subject} {heads[1].subject}",
            f"opens text {left.start == 0} {sizes[0]} {next_edge == 'end'}",
            f"paragraphs {min(before.paragraph - first.paragraph, 3)} "
            f"{min(last.paragraph - after.paragraph, 3)}",
            f"sentences {min(before.sentence - first.sentence, 3)} {min(last.sentence - after.sentence, 3)} "
            f"{after.edge} {next_edge}",
            f"shared {min(len(ours & theirs), 4)} {after.edge}",
            f"parallel {first.first == after.first} {heads[0].role == heads[1].role}",
        ]
        if following:
            coming = _stems(leaves, Subtree(right.end, min(right.end + 2, len(leaves)), right.end))
            row += [
                f"next kind {following.kind} {next_edge} {heads[0].kind == following.kind}",
                f"next shares {min(len(ours & coming), 2)} {min(len(theirs & coming), 2)} {next_edge}",
            ]
    return [f"{is_inside:d} {feature}" for feature in row]


def _arc(leaves: Sequence[Leaf], governing: Subtree, dependent: Subtree) -> bool:
    """Whether a word of the one subtree is the syntactic head of the other."""
    leaf = leaves[dependent.head]
    return any(
        other.sentence == leaf.sentence and other.start <= leaf.governor < other.end
        for other in leaves[max(governing.start, governing.end - 20) : governing.end]
    )


def _stems(leaves: Sequence[Leaf], subtree: Subtree) -> frozenset[str]:
    near = {
        subtree.head,
        *range(subtree.start, min(subtree.start + _REMEMBERED, subtree.end)),
        *range(max(subtree.end - _REMEMBERED, subtree.start), subtree.end),
    }
    return frozenset().union(*(leaves[at].stems for at in near))
