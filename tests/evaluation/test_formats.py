import csv
import io
import shutil
import string
import subprocess

import pytest
from markdown_it import MarkdownIt

from tersely.evaluation.formats import Display, figure, to_csv, to_latex, to_markdown, to_text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "  =1", "＝1"])
def test_no_cell_of_csv_is_a_formula_and_numbers_stay_numbers(text):
    (row,) = csv.reader(io.StringIO(to_csv([[text, "a;=1", -0.5, None]])))
    assert row == [f"'{text}", "a;=1", "-0.5", ""]
    assert '"a;=1"' in to_csv([["a;=1"]])


def test_no_cell_of_latex_is_a_command():
    rows = [[r"\input{x} 5% & a_b #1 $x^2$ ~<|>"], ["[1cm]"], ["*"]]
    lines = to_latex([Display("one\n\\two", ["h"], rows)], ["note\r\\three"]).splitlines()
    assert lines[lines.index(r"\midrule") + 1 :][:3] == [
        r"\textbackslash{}input\{x\} 5\% \& a\_b \#1 \$x\textasciicircum{}2\$ "
        r"\textasciitilde{}\textless{}\textbar{}\textgreater{} \\",
        r"{[}1cm] \\",
        r"{*} \\",
    ]
    assert [line[0] for line in lines if "two" in line or "three" in line] == ["%", "%"]


def test_latex_joins_no_marks_of_a_name_and_sets_a_minus_in_figures():
    text = to_latex([Display("", ["h", "a-b"], [['a--b !` "c', "-.5 (-.7, .1)"]])])
    assert r"h & a-b \\" in text
    assert r"a-\kern0pt-b !\textasciigrave{} \texttt{\char34}c & $-$.5 ($-$.7, .1) \\" in text


def test_latex_says_which_letters_need_another_font():
    first, second = (to_latex([Display("", [name], [])]).splitlines()[0] for name in ("Müller", "日本"))
    assert first.endswith("{booktabs}")
    assert second.endswith("a font that has 日 本")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(tmp_path):
    rows = [[name, "-.5"] for name in (string.punctuation, "[1cm]", "*", r"\undefined", "a--1", "Müller")]
    tables = to_latex([Display("one\n\\two", ["a_b", "c"], rows)] * 2, ["note\n\\three"])
    page = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + tables + r"\end{document}"
    (tmp_path / "page.tex").write_text(page, encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("text", ["a|b", "<b>x</b>", "[a](b)", "_x_ *y* `z`", "a\\", "&amp;", "token_f1"])
def test_a_cell_of_markdown_renders_as_itself(text):
    tokens = MarkdownIt().enable("table").parse(to_markdown([Display("", ["a", "b"], [[text, "1"]])]))
    cells = [[(part.type, part.content) for part in token.children] for token in tokens if token.children]
    assert cells == [[("text", cell)] for cell in ("a", "b", text, "1")]


def test_plain_text_lines_up():
    text = to_text([Display("Scores.", ["system", "f1"], [["日本", ".500"]])])
    assert text.splitlines() == ["Scores.", "", "system    f1", "------  ----", "日本    .500"]


def test_figures():
    values = [0.8514, 1, -0.25, -0.0001, float("nan"), None]
    assert [figure(value) for value in values] == [".851", "1.000", "-.250", ".000", "n/a", "n/a"]
