"""All the ratings here are made up."""

import csv
import io
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from scipy import stats

from tersely.errors import InputError
from tersely.evaluation.rating_files import read_ratings
from tersely.evaluation.rating_scores import ordinal_alpha

RESULT = Path(__file__).parents[1] / "samples/evaluation-1/evaluate"
HEADER = "item,original,compression,grammaticality,importance"


def fill(path, rater):
    sheet = pd.read_csv(path)
    words = sheet.compression.str.split().str.len()
    sheet["grammaticality"], sheet["importance"] = 1 + (words + rater // 3) % 5, words.clip(upper=8) // 2 + 1
    sheet.to_csv(path, index=False)
    return sheet


def test_sheets_are_blind_shuffled_and_seeded(cli):
    for folder, seed in (("a", 0), ("b", 0), ("c", 1)):
        cli(f"ratings export -o {folder} --raters 2 --sentences 5 --seed {seed}", RESULT)
    contents = [Path(folder, "sheets/rater-1.csv").read_text(encoding="utf-8-sig") for folder in "abc"]
    assert contents[0] == contents[1] != contents[2]
    assert not any(name in contents[0] for name in ("careful", "hasty", "reference"))
    assert sorted(path.name for path in Path("a/sheets").iterdir()) == [
        "instructions.txt",
        "rater-1.csv",
        "rater-2.csv",
    ]

    first, second = (pd.read_csv(f"a/sheets/rater-{rater}.csv") for rater in (1, 2))
    assert first.original.nunique() == 5
    assert first.compression.tolist() != second.compression.tolist()
    assert sorted(first.compression) == sorted(set(second.compression))  # a shared output is rated once
    key = pd.read_parquet("a/rating_key.parquet").merge(first, on="item")
    assert (key.output == key.compression).all()
    assert key.system.value_counts().to_dict() == {"careful": 5, "hasty": 5, "human reference": 5}


def test_means_and_correlations_equal_those_of_pandas_and_scipy(cli):
    cli("ratings export -o export --raters 3", RESULT)
    filled = pd.concat(fill(f"export/sheets/rater-{rater}.csv", rater) for rater in (1, 2, 3))
    cli("ratings score export -o out")
    rated = pd.read_parquet("export/rating_key.parquet").merge(filled, on="item")

    means = pd.read_parquet("out/scores.parquet").pivot(index="system", columns="metric", values="value")
    for column in ("grammaticality", "importance", "rate_words"):
        assert means[column].to_dict() == pytest.approx(rated.groupby("system")[column].mean().to_dict())

    outputs = rated[~rated.is_reference].groupby(["pair", "output"]).mean(numeric_only=True)
    for row in (
        pd.read_parquet("out/correlations.parquet").query("metric in ('ssa', 'token_f1')").itertuples()
    ):
        both = outputs[row.metric], outputs[row.aspect]
        assert (row.pearson, row.pearson_p) == pytest.approx(tuple(stats.pearsonr(*both)))
        assert (row.spearman, row.spearman_p) == pytest.approx(tuple(stats.spearmanr(*both)))
        assert (row.kendall, row.kendall_p) == pytest.approx(tuple(stats.kendalltau(*both)))

    wide = rated.pivot_table("grammaticality", ["pair", "output"], "rater")
    with_others = [wide[rater].corr(wide.drop(columns=rater).mean(axis=1)) for rater in wide]
    agreement = pd.read_parquet("out/rater_agreement.parquet").set_index("aspect")
    assert agreement.leave_one_out["grammaticality"] == pytest.approx(sum(with_others) / 3)
    assert agreement.alpha["importance"] == 1 > agreement.alpha["grammaticality"]


def test_missing_ratings_are_reported_and_filled_sheets_are_never_replaced(cli):
    cli("ratings export -o export --raters 2", RESULT)
    assert "hold no ratings" in cli("ratings score export -o out", status=1).err
    fill("export/sheets/rater-1.csv", 1)
    shutil.copy("export/sheets/rater-1.csv", "export/sheets/copy.csv")
    assert "Warning: Rater 2:" in cli("ratings score export -o out").err
    assert pd.read_parquet("out/rater_agreement.parquet").raters.tolist() == [1, 1]
    assert "rater-1.csv is in the way" in cli("ratings export -o export --overwrite", RESULT, status=2).err
    assert "both the input and the output" in cli("ratings score export -o export --overwrite", status=2).err
    assert "Give one that `tersely ratings export` wrote" in cli("ratings score out -o more", status=2).err


def test_alpha_on_krippendorffs_own_example():
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11"]
    assert ordinal_alpha([list(map(int, unit)) for unit in units]) == pytest.approx(0.815, abs=0.0005)


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["My notes"])
    sheet = book.create_sheet()
    for row in (
        ["Ratings"],
        HEADER.split(","),
        ["bcd", "Café,\nnow", "Café", 4.0, "5"],
        [],
        ["fgh", "a", "b"],
    ):
        sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'{HEADER}\r\nbcd,"Café, now",Café,4,5\r\nfgh,a,b,,\r\n,,,,\r\n'.encode("utf-8-sig")),
        ("a.csv", f"{HEADER.replace(',', ';')}\nbcd;Café, now;Café;4,0;5,00\n".encode("cp1252")),
        ("a.csv", b"Ann's ratings\n\nImportance,Item,notes,Grammaticality\n 5 ,BCD,hard,4.0\n"),
        ("a.csv", f"{HEADER}\nfgh,a,b,,\n{HEADER}\nbcd,a,b,4,5\n".encode()),
        ("a.tsv", f'{HEADER}\nbcd,"""Hi""",b,4,5\n'.replace(",", "\t").encode()),
        ("a.xlsx", workbook()),
    ],
    ids=["utf-8", "continental excel", "rearranged", "two joined", "tabs", "workbook"],
)
def test_a_sheet_is_read_as_a_spreadsheet_saves_it(name, content):
    expected = {("bcd", "grammaticality"): 4, ("bcd", "importance"): 5}
    assert read_ratings([(name, content)], {"bcd", "fgh"}) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["bcd", "", "", "6", "1"]], "a.csv, line 2: grammaticality is '6', not a whole number from 1 to 5"),
        ([["bcd", "", "", "1", "4,5"]], "importance is '4,5'"),
        ([["xyz", "", "", "1", "1"]], "'xyz' is not in this export's key"),
        ([["bcd", "", "", "1", "1"], ["bcd", "", "", "2", "1"]], "line 3: .* but a.csv, line 2 has 1"),
        ([["bcd", "", "1", "1"]], "line 2: The header has 5 cells, but this row has 4"),
    ],
)
def test_a_doubtful_rating_stops_the_run_with_its_place(rows, message):
    text = io.StringIO()
    csv.writer(text).writerows([HEADER.split(","), *rows])
    with pytest.raises(InputError, match=message):
        read_ratings([("a.csv", text.getvalue().encode())], {"bcd"})


@pytest.mark.parametrize(
    ("name", "message"), [("a.csv", "Its columns are 'item', 'score'"), ("a.xlsx", "not an Excel workbook")]
)
def test_another_kind_of_file_is_named(name, message):
    with pytest.raises(InputError, match=message):
        read_ratings([(name, b"item,score\nbcd,1\n")], {"bcd"})
