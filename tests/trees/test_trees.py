from pathlib import Path

import pytest

from tersely.errors import InputError, UsageError
from tersely.syntax.parser import load_parser
from tersely.syntax.sentence import Sentence
from tersely.syntax.spacy_model import locate
from tersely.syntax.units import split_tokens
from tersely.trees.brackets import count_brackets
from tersely.trees.conversion import from_dependencies
from tersely.trees.treebank import Treebank, read_bracketed, read_tree

GUM = Path(__file__).parents[3] / "shared/data/gum/const"


def parsed(listing):
    """Each unit is word/tag/relation/head."""
    words, tags, relations, heads = zip(*(unit.split("/") for unit in listing.split()), strict=True)
    text = " ".join(words)
    return Sentence(split_tokens(text, 0, len(text)), [*words], [*tags], [*relations], [*map(int, heads)])


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        (
            "I/PRP/nsubj/2 really/RB/advmod/2 like/VBP/ROOT/-1 spaghetti/NN/dobj/2 with/IN/prep/3 "
            "sauce/NN/pobj/4 ././punct/2",
            "(ROOT (S (NP (PRP I)) (ADVP (RB really)) (VP (VBP like) (NP (NP (NN spaghetti)) "
            "(PP (IN with) (NP (NN sauce)))))) (. .))",
        ),
        (
            "Jo/NNP/nsubj/1 said/VBD/ROOT/-1 that/IN/mark/6 it/PRP/nsubj/6 will/MD/aux/6 not/RB/neg/6 "
            "rain/VB/ccomp/1",
            "(ROOT (S (NP (NNP Jo)) (VP (VBD said) (SBAR (IN that) (S (NP (PRP it)) "
            "(VP (MD will) (RB not) (VP (VB rain))))))))",
        ),
        (
            "tea/NN/ROOT/-1 ,/,/punct/0 milk/NN/conj/0 and/CC/cc/2 jam/NN/conj/2",
            "(ROOT (NP (NP (NN tea)) (, ,) (NP (NN milk)) (CC and) (NP (NN jam))))",
        ),
        (
            "dogs/NNS/ROOT/-1 that/WDT/nsubj/2 bark/VBP/relcl/0 and/CC/cc/2 bite/VBP/conj/2",
            "(ROOT (NP (NP (NNS dogs)) (SBAR (WHNP (WDT that)) (S (VP (VP (VBP bark)) (CC and) "
            "(VP (VBP bite)))))))",
        ),
        (  # the arc from "talks" to "on" crosses the verb, and is lifted
            "talks/NNS/nsubj/1 began/VBD/ROOT/-1 on/IN/prep/0 pay/NN/pobj/2",
            "(ROOT (S (NP (NNS talks)) (VP (VBD began) (PP (IN on) (NP (NN pay))))))",
        ),
        ("!/./ROOT/-1", "(ROOT (NP (. !)))"),
    ],
)
def test_conversion(listing, expected):
    sentence = parsed(listing)

    tree = from_dependencies(sentence)

    assert repr(tree) == expected
    assert tree.word == sentence.words[sentence.top_down[0]]


def test_a_treebank_tree_loses_traces_and_function_tags_and_gains_heads():
    tree = read_tree(
        "( (S (NP-SBJ-1 (DT The) (NN tax) (NN bill)) (VP (VBD was) (VP (VBN signed) (NP (-NONE- *-1))))))"
    )

    assert repr(tree) == "(ROOT (S (NP (DT The) (NN tax) (NN bill)) (VP (VBD was) (VP (VBN signed)))))"
    assert [node.word for node in tree.phrases()] == ["bill", "signed", "signed", "signed", "signed"]


def test_a_supplied_tree_is_found_by_its_words_and_fitted_to_the_units(tmp_path):
    file = tmp_path / "trees.ptb"
    file.write_bytes(
        b"\xef\xbb\xbf(S (NP (PRP It))\r\n (VP (VBZ is) (RB n't) (ADJP (JJ well) (HYPH -) (VBN known))\r\n"
        b" (PRN (-LRB- -LRB-) (RB yet) (-RRB- -RRB-))) (. .))\r\n(NP (NN other))"
    )
    sentence = parsed(
        "it/X/dep/1 isn't/X/ROOT/-1 well-known/X/dep/1 (/L/dep/1 yet/X/dep/1 )/R/dep/1 ././dep/1"
    )
    treebank = Treebank(str(file))

    assert repr(treebank.tree_of(sentence)) == (
        "(ROOT (S (NP (PRP it)) (VP (VBZ isn't) (ADJP (JJ well-known)) (PRN (L () (RB yet) (R ))))) (. .))"
    )
    assert repr(treebank.tree_of(parsed("absent/NN/ROOT/-1"))) == "(ROOT (NP (NN absent)))"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"(NP (NN a))\n(NP (NN b)", "line 2: this tree is never closed"),
        (b"(NP (NN a)))", "line 1: '\\)' stands outside"),
        (b"plain text", "'plain' stands outside"),
        (b"(NP two words)", "no tag of its own"),
        (b"(NP (-NONE- *))", "has no word"),
        (b"", "there is no tree"),
        (b"(X " * 500, "levels deep"),
        (b"(NN caf\xe9)", "not UTF-8"),
    ],
)
def test_a_bad_file_of_trees_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "bad.ptb").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.ptb.*{message}"):
        Treebank(str(tmp_path / "bad.ptb"))


def test_a_missing_file_of_trees_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="Can't read the trees"):
        Treebank(str(tmp_path / "absent.ptb"))


@pytest.mark.skipif(not GUM.is_dir(), reason="needs the GUM corpus in ../shared")
def test_converted_trees_agree_with_gum():
    trees = [
        tree for name in ("iodine", "homeopathic") for tree in read_bracketed(f"{GUM}/GUM_news_{name}.ptb")
    ]

    counts = count_brackets(trees, load_parser(locate(None)))

    assert 2 * counts["labelled"] / (counts["ours"] + counts["theirs"]) > 0.72
    assert counts["same_head"] / counts["labelled"] > 0.93
