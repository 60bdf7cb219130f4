"""Users' trees: reading them, and fitting them to their texts."""

import random
from pathlib import Path

import pytest

from tersely import InputError, UsageError
from tersely.discourse.rst.alignment import fit, load_rst_trees
from tersely.discourse.rst.files import read_annotation
from tersely.discourse.rst.tree import Join, RstTree, concatenate
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate

SAMPLE = Path(__file__).parent.parent / "samples" / "harbour.rs3"
RS3 = SAMPLE.read_text(encoding="utf-8")
TEXT = (
    "The harbour council meets again in March. Nadia Ferro has won the backing of the café owners on the "
    "quay, which is almost enough to carry the vote. But if the ferry crews object, the plan for a new pier "
    "will fail."
)
JOINS = [
    Join(1, 2, 3, "NS", "evaluation"),
    Join(3, 4, 5, "SN", "condition"),
    Join(1, 3, 5, "NN", "contrast"),
    Join(0, 1, 5, "SN", "background"),
]
DIS = """( Root (span 1 4)
  ( Satellite (leaf 1) (rel2par context-background) (text _!It rained ( hard ) ._!) )
  ( Nucleus (span 2 4) (rel2par span)
    ( Nucleus (leaf 2) (rel2par List) (text _!Roads flooded ,_!) )
    ( Nucleus (leaf 3) (rel2par List) (text _!trains stopped_!) )
    ( Nucleus (leaf 4) (rel2par List) (text _!and B&amp;Bs filled . <P>_!) ) ) )
"""


def read(tmp_path, content, name="tree.rs3"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_annotation(tmp_path / name)


def fitted(annotation, text):
    (sentences,) = load_parser(locate()).parse([text])
    edus, tree = fit(annotation, [(text, sentences)])
    return [" ".join(sentences[number].words[start:end]) for number, start, end in edus], tree


@pytest.mark.parametrize(
    "content",
    [
        RS3,
        "\ufeff" + RS3.replace("\n", "\r\n"),
        RS3.encode("utf-16"),
        ('\n<?xml version="1.0" encoding="windows-1252"?>' + RS3).encode("cp1252"),
        RS3.replace("</body>", '<signals><signal source="4" type="dm" tokens="31"/></signals></body>'),
        RS3.replace('id="10" type="span"', 'id="10" type="span" parent="" relname=""'),
    ],
)
def test_rs3_as_tools_save_it(tmp_path, content):
    annotation = read(tmp_path, content)
    assert annotation.tree == RstTree(5, JOINS)
    assert "café" in annotation.segments[1]


def test_dis_with_three_nuclei(tmp_path):
    annotation = read(tmp_path, DIS, "tree.dis")
    assert annotation.tree.joins == [
        (2, 3, 4, "NN", "list"),
        (1, 2, 4, "NN", "list"),
        (0, 1, 4, "SN", "context"),
    ]
    assert annotation.segments[0] == "It rained ( hard ) ."
    assert annotation.segments[3].strip() == "and B&Bs filled ."


def test_an_unattached_title_and_several_satellites(tmp_path):
    body = """<segment id="t">Title</segment> <segment id="a" parent="b" relname="cause">a</segment>
    <segment id="b">b</segment> <segment id="c" parent="b" relname="result">c</segment>
    <segment id="d" parent="b" relname="purpose">d</segment>"""
    assert read(tmp_path, f"<rst><body>{body}</body></rst>").tree.joins == [
        (2, 3, 4, "NS", "result"),
        (2, 4, 5, "NS", "purpose"),
        (1, 2, 5, "SN", "cause"),
        (0, 1, 5, "NN", "joint"),
    ]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (RS3[:400], "XML can't be read"),
        (RS3.encode("cp1252"), "in UTF-8 or the encoding"),
        ("", "XML can't be read"),
        ("<html></html>", "no segment"),
        ('<!DOCTYPE rst [<!ENTITY a "b">]>' + RS3, "declares XML entities"),
        (RS3.replace('parent="2"', 'parent="77"'), "node 3 has the parent 77, which doesn't exist"),
        (RS3.replace('id="7"', 'id="6"'), "two nodes have the id 6"),
        (RS3.replace('id="10" type="span"', 'id="10" parent="6" relname="span"'), "circle"),
        (
            RS3.replace('parent="9" relname="background"', 'parent="5" relname="background"'),
            "aren't adjacent",
        ),
        (
            RS3.replace('<rel name="contrast" type="multinuc"/>', ""),
            "doesn't declare the relation 'contrast'",
        ),
        (RS3.replace('type="multinuc"/>', 'type="rst"/>'), "node 9 has satellites but no nucleus"),
        (RS3.replace(' relname="condition"', ""), "node 4 has a parent but no relname"),
    ],
)
def test_a_bad_rs3_is_refused_with_the_reason(tmp_path, content, reason):
    with pytest.raises(InputError, match=rf"tree\.rs3 is no RST tree: .*{reason}"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "reason"), [(DIS[:-3], "never closed"), (DIS + ")", "line 7"), (RS3, "line 1")]
)
def test_a_bad_dis_is_refused_with_the_reason(tmp_path, content, reason):
    with pytest.raises(InputError, match=reason):
        read(tmp_path, content, "tree.dis")


@pytest.mark.parametrize(
    "text", [TEXT, TEXT.replace("é", "e\u0301").replace(". ", ".\n\n"), TEXT.replace("March", "MARCH")]
)
def test_only_letters_and_digits_must_agree(text):
    edus, tree = fitted(read_annotation(SAMPLE), text)
    assert edus[2:4] == ["which is almost enough to carry the vote .", "but if the ferry crews object ,"]
    assert tree.joins == JOINS


def test_a_segment_of_two_sentences_becomes_a_list():
    edus, tree = fitted(read_annotation(SAMPLE), TEXT.replace("council meets", "council.\n\nMeets"))
    assert edus[:2] == ["the harbour council .", "meets again in march ."]
    assert (tree.joins[0], tree.joins[-1]) == ((0, 1, 2, "NN", "joint"), (0, 2, 6, "SN", "background"))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TEXT.replace("ferry", "tug"), "segment 4 has 'ferry crews object .*the text has 'tug crews object"),
        (TEXT + " Time is short.", "It ends where the text goes on with 'Time is short.'"),
        (TEXT.split(" But")[0], "segment 4 has 'But if .* where the text ends"),
    ],
)
def test_a_tree_that_does_not_match_is_rejected_with_the_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        load_rst_trees(str(SAMPLE)).find(text)


def test_a_folder_is_searched_by_text(tmp_path):
    with pytest.raises(UsageError, match="holds no RST tree"):
        load_rst_trees(str(tmp_path))
    read(tmp_path, RS3, "a.RS3")
    read(tmp_path, DIS, "b.dis")
    assert load_rst_trees(str(tmp_path)).find(TEXT).path.name == "a.RS3"
    with pytest.raises(InputError, match=r"No RST tree has this text.*b\.dis.*'Roads flooded"):
        load_rst_trees(str(tmp_path)).find("It rained (hard). Rivers rose.")


def test_a_sentence_that_is_no_subtree_stands_where_its_nucleus_stood():
    tree = RstTree(3, [Join(1, 2, 3, "SN", "attribution"), Join(0, 1, 3, "NS", "elaboration")])
    assert tree.merge([0, 0, 1]).joins == [(0, 1, 2, "NS", "elaboration")]
    assert tree.merge([None, 0, 1]).joins == [(0, 1, 2, "SN", "attribution")]


@pytest.mark.parametrize("seed", range(20))
def test_merging_always_leaves_one_binary_tree(seed):
    chance = random.Random(seed)
    trees = [RstTree(5, JOINS)] * chance.randint(1, 4)
    tree = concatenate(trees)
    groups = [0]
    while len(groups) < tree.leaves:
        groups.append(groups[-1] + (chance.random() < 0.5))
    merged = tree.merge(groups)
    spans = [(leaf, leaf + 1) for leaf in range(groups[-1] + 1)]
    for join, (left, right) in zip(merged.joins, merged.children(), strict=True):
        assert (spans[left], spans[right]) == (join[:2], join[1:3])
        spans.append((join.start, join.end))
    assert spans[-1] == (0, merged.leaves)
