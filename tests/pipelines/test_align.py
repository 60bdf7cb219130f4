from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tersely.cli.main import main
from tersely.errors import InputError, UsageError
from tersely.mining.matching import Matcher
from tersely.mining.splits import Split
from tersely.pairs.files import read_pairs
from tersely.pairs.labels import check_deletion
from tersely.pipelines.align import align_collection
from tersely.pipelines.articles import ArticleFields
from tersely.pipelines.result_folder import ResultFolder
from tersely.schemas.mining import SPLITS, YIELD, pairs_schema

SAMPLE = Path(__file__).parents[1] / "samples/pairs-1"
MILL = {"article": "It rained. The old mill will close in May.", "abstract": "The mill will close."}
FLOOD = {"article": ["Flash floods killed ten people."], "abstract": ["Floods kill ten people", "Aid is due"]}


def align(workspace, *inputs, overwrite=False, **options):
    options = {"fields": ArticleFields(), "matcher": Matcher(min_overlap=0.7)} | options
    folder = ResultFolder("out", overwrite=overwrite)
    return align_collection(inputs, folder, runner=workspace.runner, progress=workspace.progress, **options)


def mined(workspace):
    return sorted(zip(*(workspace.column(name, "pairs") for name in ("doc_id", "compression")), strict=True))


def test_the_command_mines_counts_and_rejects(workspace, capsys, monkeypatch):
    monkeypatch.setattr("tersely.pipelines.runner.Runner", lambda *_, **__: workspace.runner)
    rows = [MILL, FLOOD, MILL | {"abstract": None}, {"article": "No abstract."}, MILL | {"abstract": 5}]
    rows += [MILL | {"abstract": "It rained."}, {"abstract": "No article."}]
    workspace.write("in.jsonl", [row | {"id": number} for number, row in enumerate(rows)])
    with pytest.raises(SystemExit) as exit:
        main("align in.jsonl --min-overlap 0.7 --max-substitutions 2 -o out".split())
    shown, messages = capsys.readouterr()
    assert exit.value.code == 0
    assert mined(workspace) == [(0, "The mill will close."), (1, "floods killed ten people.")]
    assert workspace.column("id", "rejected") == [4, 6]
    assert "4, of which 2 gave a pair, 1 deleted nothing and 1 had no match" in messages
    assert "Articles with no abstract: 2." in messages
    table = pd.read_parquet("out/yield.parquet")
    assert table.iloc[:, :4].to_numpy().tolist() == [[0, 1, 1, 0.25], [1, 1, 2, 0.5], [2, 0, 2, 0.5]]
    assert shown.strip() == Path("out/yield.md").read_text().strip()


def test_no_pair_is_no_error(workspace):
    manifest = align(
        workspace, workspace.write("in.csv", "article,abstract\nIt rained.,\n"), split=Split((1, 1, 1))
    )
    assert (manifest.counts["pairs"], manifest.counts["articles_without_abstract"]) == (0, 1)
    assert [workspace.column("text", table) for table in ("pairs", *SPLITS)] == [[]] * 4


def test_separate_files_are_told_apart_and_joined_by_id(workspace):
    articles = [MILL | {"id": 1}, FLOOD | {"id": 2}, MILL | {"id": 3}, MILL | {"id": None}]
    workspace.write("in/a.jsonl", [{"id": row["id"], "article": row["article"]} for row in articles])
    rows = [
        "2,Aid is due",
        "1.0,The mill will close.",
        "9,No article",
        "2,Floods killed ten",
        "3,a,b",
        ",No id",
    ]
    workspace.write("in/b.csv", "\n".join(["id,abstract", *rows]))
    counts = align(workspace, "in").counts
    assert mined(workspace) == [(1, "The mill will close."), (2, "floods killed ten.")]
    assert (counts["articles_without_abstract"], counts["abstracts_without_article"]) == (2, 1)
    assert workspace.column("line", "rejected") == [6, 7]
    assert set(workspace.column("file", "rejected")) == {"in/b.csv"}


def test_text_files_are_joined_by_name(workspace):
    workspace.write("long/mill.txt", MILL["article"])
    workspace.write("long/other.txt", "The mill will never close.")
    workspace.write("short/mill.md", MILL["abstract"])
    with pytest.raises(UsageError, match="--abstracts"):
        align(workspace, "long", "short")
    align(workspace, "long", abstracts=["short"])
    assert mined(workspace) == [("long/mill.txt:1", "The mill will close.")]


@pytest.mark.parametrize(
    ("abstracts", "error", "message"),
    [
        ([{"abstract": "A."}], UsageError, "no field 'id' to join"),
        ([{"id": "x", "abstract": "A."}], InputError, "No article has the id"),
        ([{"id": "a", "summary": "A."}], UsageError, "no field 'abstract'.*'summary'"),
    ],
)
def test_a_join_that_cannot_work_says_why(workspace, abstracts, error, message):
    articles = workspace.write("a.jsonl", [{"id": "a", "article": "A b."}])
    with pytest.raises(error, match=message):
        align(workspace, articles, abstracts=[workspace.write("b.jsonl", abstracts)])
    assert not Path("out/manifest.json").exists()


def test_no_article_or_sentence_is_in_two_splits(workspace):
    wire = "Nobody was hurt in the fire, police said."
    rows = [
        {
            "id": number,
            "article": f"The old mill {number % 50} will close. {wire} {'More to come. ' * 60}",
            "abstract": [
                f"Mill {number % 50} will close.",
                "Nobody was hurt." if number % 2 else "Police said.",
            ],
        }
        for number in range(100)
    ]
    name = workspace.write("in.jsonl", rows)
    counts = align(workspace, name, split=Split((50, 25, 25))).counts
    pairs = pd.read_parquet("out/pairs")
    assert workspace.runner.parts_given[0] > 1
    assert pairs.groupby(pairs.doc_id % 50).split.nunique().max() == 1
    assert pairs.groupby("text").split.nunique().max() == 1
    assert set(pairs[pairs.text == wire].split) == {"train"}
    assert (pairs.text != wire).sum() == 100
    assert len(pairs) == counts["pairs"] == 200 - counts["pairs_in_two_splits"]
    assert pd.read_parquet("out/yield.parquet").pairs.sum() == len(pairs)
    for split in SPLITS:
        assert sorted(workspace.column("text", split)) == sorted(pairs[pairs.split == split].text) != []

    align(workspace, name, overwrite=True)
    assert workspace.column("split", "pairs") == [None] * 200
    assert not Path("out/train").exists()


def test_the_stored_sample_of_version_1_opens_as_pairs():
    (file,) = (SAMPLE / "pairs").iterdir()
    pairs = list(read_pairs(file))
    assert [(pair.doc_id, *pair.compressions) for pair in pairs] == [
        ("1", "The mill will close ."),
        ("2", "floods killed ten people ."),
    ]
    assert [check_deletion(pair) for pair in pairs] == [None, None]
    stored, current = pq.read_schema(file), pairs_schema(pa.int64())
    assert (stored, stored.metadata) == (current, current.metadata)
    assert pq.read_schema(SAMPLE / "yield.parquet").equals(YIELD, check_metadata=True)
