"""The RST parser, and the method `discourse-tree`."""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from tersely import Compressor, InputError, UsageError
from tersely.budget import Measure
from tersely.cli.main import main
from tersely.discourse.rst.alignment import Analysis, Edu
from tersely.discourse.rst.channel import BETWEEN_SENTENCES, count_expansions
from tersely.discourse.rst.parser import find_parser, load_rst_parser
from tersely.discourse.rst.scoring import parseval
from tersely.discourse.rst.tree import Join, RstTree
from tersely.document import unit_costs
from tersely.methods.trees.discourse_tree import graft, split_by_sentence
from tersely.methods.trees.noisy_channel import SCALE
from tersely.sharing import make_offer
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate
from tersely.trees.conversion import from_dependencies

SAMPLE = Path(__file__).parent.parent / "samples" / "harbour.rs3"
TEXT = (
    "The harbour council meets again in March. Nadia Ferro has won the backing of the café owners on the "
    "quay, which is almost enough to carry the vote. But if the ferry crews object, the plan for a new pier "
    "will fail."
)
STORY = (
    f'{TEXT}\n\n"The old pier is rotten. We have patched it for thirty years. It will not last," a '
    "captain said on Monday. The repairs cost the town nearly two million pounds last year. Tourists still "
    "come in summer."
)


def compressor(guards=True, discourse=False, **options):
    return Compressor(method="discourse-tree", guards=guards, discourse=discourse, options=options)


def test_the_shipped_parser_finds_clauses_and_their_nuclei():
    (sentences,) = load_parser(locate()).parse([TEXT])
    edus, tree = load_rst_parser(find_parser()).parse(sentences)
    openings = [sentences[number].words[start] for number, start, _ in edus]
    assert {"the", "nadia", "which", "but"} <= set(openings)
    labels = {openings[join.split]: join[3:] for join in tree.joins if edus[join.split].start}
    assert labels["which"][0] == "NS"
    assert labels["the"] == ("SN", "contingency")
    assert (len(tree.joins), tree.joins[-1].start, tree.joins[-1].end) == (len(edus) - 1, 0, len(edus))


def test_parseval_on_a_worked_example():
    edus = [Edu(0, 0, 4), Edu(0, 4, 9), Edu(1, 0, 5), Edu(2, 0, 5)]
    first, root = Join(0, 1, 2, "NS", "causal"), Join(0, 2, 4, "NN", "joint")
    gold = RstTree(4, [first, Join(2, 3, 4, "NN", "joint"), root])
    ours = RstTree(
        4, [first._replace(relation="purpose"), Join(0, 2, 3, "NN", "joint"), root._replace(split=3)]
    )
    scores = parseval([(Analysis(edus, ours), Analysis(edus, gold))])
    assert scores == {"segments": 1, "spans": 0.5, "nuclearity": 0.5, "relations": 0}


def test_expansions_count_what_extracts_keep():
    analysis = Analysis([Edu(0, 0, 3), Edu(1, 0, 3)], RstTree(2, [Join(0, 1, 2, "NS", "causal")]))
    rows = count_expansions([(analysis, {0})] * 12 + [(analysis, set())] * 3).to_pylist()
    counts = {row["short"]: row["count"] for row in rows if row["long"] == "Nuc=span Sat=causal"}
    assert counts == {None: 3, "Nuc=span": 13, "Sat=causal": 1, "Nuc=span Sat=causal": 1}


def test_the_document_decoder_maximizes_the_papers_probability():
    """Every subset of the sentences at every length, each scored from the root down."""
    made = compressor(guards=False, rst=str(SAMPLE))
    (document,) = made._parse([TEXT])
    method = made._load()[1].within([document])
    offers = []
    for sentence in document.sentences:
        proposal = method.propose(sentence, document.constrain(sentence), unit_costs(sentence, Measure.WORDS))
        offers.append(make_offer(sentence, proposal, np.zeros(len(sentence)), 0))
    models = method._models
    growth = [SCALE * models.growth(tree)[tree] for tree in map(from_dependencies, document.sentences)]

    def rule(join, *keeps):
        long = models.sides(BETWEEN_SENTENCES, join)
        if not (short := tuple(side for side, stays in zip(long, keeps, strict=True) if stays)):
            return SCALE * models.source(BETWEEN_SENTENCES, long)
        return SCALE * (
            models.source(BETWEEN_SENTENCES, short) + models.channel(BETWEEN_SENTENCES, long, short)
        )

    def measure(rows):
        a, b, c = (row >= 0 for row in rows)
        score = rule(Join(0, 1, 3, "SN", "background"), a, b or c) + rule(
            Join(1, 2, 3, "NN", "contrast"), b, c
        )
        score += sum(
            one.scores[row] if row >= 0 else grown
            for one, row, grown in zip(offers, rows, growth, strict=True)
        )
        return sum(one.costs[row] for one, row in zip(offers, rows, strict=True) if row >= 0), score

    best = {}
    for length, score in map(measure, product(*(range(-1, len(one.costs)) for one in offers))):
        best[length] = max(score, best.get(length, -np.inf))
    del best[0]
    for length, score in best.items():
        assert measure(method.share(offers, [], length, Measure.WORDS)) == (length, pytest.approx(score))
    assert method.allow(offers) == max(best, key=lambda length: best[length] / length**1.2)


def test_syntax_hangs_under_the_clauses():
    made = compressor(rst=str(SAMPLE), leaves="clauses")
    (document,) = made._parse([TEXT])
    method, sentence = made._load()[1].within([document]), document.sentences[2]
    tree = graft(from_dependencies(sentence), sentence, method._inner[sentence], method._models)
    relation, stop = tree.children
    assert [(side.label[:3], side.start, side.end) for side in relation.children] == [
        ("Sat", 0, 7),
        ("Nuc", 7, 15),
    ]
    assert (stop.word, [leaf.word for leaf in tree.leaves()]) == (".", sentence.words)


def test_a_relation_that_crosses_a_sentences_edge_holds_inside_it():
    edus = [Edu(0, 0, 3), Edu(0, 3, 6), Edu(1, 0, 3)]
    tree = RstTree(3, [Join(1, 2, 3, "NN", "joint"), Join(0, 1, 3, "SN", "attribution")])
    first, second = split_by_sentence(Analysis(edus, tree))
    assert (first.tree, second.tree) == (RstTree(2, [(0, 1, 2, "SN", "attribution")]), RstTree(1, []))


def test_the_users_tree_decides_which_sentence_stays(tmp_path):
    opening = "Times were hard. Work was scarce."
    texts = ["The miners left the valley in spring.", "The farmers sold the cattle in autumn."]
    for nucleus in (0, 1):
        ties = ["", ""]
        ties[1 - nucleus] = f'parent="{nucleus}" relname="context"'
        body = "".join(f'<segment id="{at}" {ties[at]}>{text}</segment>' for at, text in enumerate(texts))
        file = tmp_path / f"{nucleus}.rs3"
        file.write_text(f'<rst><body><segment id="9">{opening}</segment>{body}</body></rst>')
        made = Compressor(method="discourse-tree", protect=opening, options={"rst": str(file)})
        result = made.compress(" ".join([opening, *texts]), max_words=13)
        assert result.compressed == f"{opening} {texts[nucleus]}"


@pytest.mark.parametrize("leaves", ["sentences", "clauses"])
def test_every_budget_and_scope(leaves):
    made = compressor(leaves=leaves)
    for limit in (8, 20, 35, 50, 65):
        result = made.compress(STORY, max_words=limit)
        assert result.budget_met
        assert limit - 2 <= result.kept_words <= limit
        assert result.compressed.count('"') in (0, 2)
    assert 185 <= len(made.compress(STORY, max_chars=200).compressed) <= 200
    assert all(one.spans for one in made.compress(STORY, rate=0.7, scope="sentence").sentences)
    assert 0.55 < made.compress(STORY).kept_words / len(STORY.split()) < 0.9


def test_tokens_protection_passages_and_discourse_constraints():
    made = Compressor(method="discourse-tree", tokenizer=lambda text: len(text) // 4, protect="Tourists")
    result = made.compress(STORY, max_tokens=40)
    assert 34 <= len(result.compressed) // 4 <= 40
    assert "Tourists" in result.compressed
    results = compressor().compress_together(
        [TEXT, "", "Nobody came to the long meeting on Friday."], max_words=18
    )
    assert [bool(one.compressed) for one in results] == [True, False, True]
    assert 28 <= compressor(discourse=True).compress(STORY, max_words=30).kept_words <= 30


@pytest.mark.parametrize("guards", [True, False])
@pytest.mark.parametrize(
    "text", ["Yes.", "It rained all day in the hills.", "Go. Stop.", "***\n\n---", "这是一个句子。"]
)
def test_one_sentence_or_no_prose(text, guards):
    for budget in ({}, {"max_words": 1}, {"rate": 0.5}):
        assert compressor(guards, leaves="clauses").compress(text, **budget).compressed
    assert compressor(guards).compress("", rate=0.5).compressed == ""


def test_a_tree_may_cover_text_that_is_passed_through(tmp_path):
    code = "```\nrate = fares / crossings\n```"
    segment = '<segment id="99" parent="10" relname="means">rate = fares / crossings</segment><group id="6"'
    (tmp_path / "a.rs3").write_text(SAMPLE.read_text("utf-8").replace('<group id="6"', segment), "utf-8")
    made = Compressor(method="discourse-tree", markup="markdown", options={"rst": str(tmp_path)})
    result = made.compress(f"{TEXT}\n\n{code}", max_words=25)
    assert result.budget_met
    assert result.compressed.endswith(code)


def test_bad_options_and_a_wrong_tree():
    with pytest.raises(InputError, match="doesn't match the text"):
        compressor(rst=str(SAMPLE)).compress(STORY, rate=0.5)
    for options in ({"leaves": "words"}, {"rst": "nowhere.rs3"}, {"rst_parser": "nowhere"}):
        with pytest.raises(UsageError, match=next(iter(options))):
            compressor(**options)
    with pytest.raises(UsageError, match="rst_parser"):
        Compressor(method="discourse-tree", model=find_parser().path)
    assert "rst trees" in compressor(rst=str(SAMPLE)).fingerprint()


def test_training_from_the_command_line(tmp_path):
    (trees := tmp_path / "trees").mkdir()
    for name in "abcdefgh":
        shutil.copy(SAMPLE, trees / f"{name}.rs3")
    (trees / "a.txt").write_text(TEXT, "utf-8")
    (trees / "a.abstract").write_text("Nadia Ferro wins backing for a new pier.")
    with pytest.raises(SystemExit, match="0"):
        main(["train-rst", str(trees), "--dev", str(SAMPLE), "-o", str(tmp_path / "model")])
    training = json.loads((tmp_path / "model" / "model.json").read_text())["training"]
    assert (training["documents"], training["edus"], training["abstracts"]) == (8, 40, 1)
    assert set(training["dev"]["this model"].values()) == {1}
    assert compressor(rst_parser=str(tmp_path / "model")).compress(STORY, rate=0.5).budget_met


def test_a_parser_in_the_first_format_still_loads():
    model = find_parser(str(SAMPLE.parent / "rst-model-1"))
    (sentences,) = load_parser(locate()).parse([TEXT])
    relations = [join.relation for join in load_rst_parser(model).parse(sentences).tree.joins]
    assert relations == ["evaluation", "condition", "contrast", "background"]
    assert compressor(rst_parser=str(model.path)).compress(STORY, rate=0.5).budget_met
