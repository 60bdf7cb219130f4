"""Runs the pages' fenced blocks as written, in order, in a folder with a few made-up files.

`tersely` runs in this process, so that its imports are paid for once. Its Beam workers are real.
docs/integrations.md needs a process of its own, which tests/integrations gives it.
"""

import doctest
import io
import re
import subprocess
import sys
import warnings
from pathlib import Path

import pandas as pd
import pytest

from tersely.cli.main import main

STORY = (
    "Maria Keller opened a small bakery near the old harbour in the spring of last year. "
    "She now sells about 400 loaves a day, mostly to the crews of the fishing boats. "
    "The city council said on Monday that it will not renew her lease unless the roof is repaired. "
    "A local builder has already offered to do the work for half of his usual price."
)
MARKDOWN = "# Notes\n\nThe very old bridge over the river will finally close on Monday for some repairs.\n"


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)  # main replaces it
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    Path("story.txt").write_text(STORY)
    Path("README.md").write_text(MARKDOWN)
    pd.DataFrame({"article": [STORY]}).to_csv("articles.csv", index=False)
    pd.DataFrame({"text": [STORY]}).to_json("news.jsonl", orient="records", lines=True)

    def run(command, call):
        """What the command printed: its output, and its messages."""
        if call is None:
            return subprocess.check_output(["sh", "-ec", command], text=True), ""
        given = subprocess.check_output(call.input_from) if call.input_from else b""
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as end:
            main(call.arguments)
        printed = capsys.readouterr()
        assert not end.value.code, f"{command}\n{printed.err}"
        return printed

    return run


def comparable(output):
    """A model's scores differ slightly between processors."""
    return re.sub(r"\d+\.\d+", "SCORE", output)


@pytest.fixture
def follow(manual, shell):
    def follow(name, **names):
        """Returns the outputs of the page's commands, and the names that its Python has set."""
        page, outputs = manual[name], []
        for block in page.blocks:
            if block.info == "python" and block.content.startswith(">>>"):
                test = doctest.DocTestParser().get_doctest(block.content, names, name, name, block.map[0] + 1)
                report = []
                assert not doctest.DocTestRunner(verbose=False).run(test, out=report.append).failed, report
            elif block.info == "python":
                exec(compile("\n" * (block.map[0] + 1) + block.content, page.path, "exec"), names)
            elif block.info in ("sh", "console"):
                for command, shown in page.commands(block):
                    output, messages = shell(command, page.call(command))
                    outputs.append(output)
                    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                    got = comparable(output or messages)
                    assert not shown or doctest.OutputChecker().check_output(comparable(shown), got, flags), (
                        got
                    )
        return outputs, names

    return follow


def test_the_readme(follow):
    (_, diff, summary, *_), _ = follow("README.md")

    assert "[-" in diff
    assert 0 < len(summary.split()) <= 60 < len(STORY.split())
    (row,) = pd.read_parquet("shorter/documents").itertuples()
    assert row.budget_met and row.kept_words < row.source_words
    assert "Keller" in Path("shorter/report.html").read_text(encoding="utf-8")


def test_training_goes_from_articles_to_a_compressed_collection(follow):
    follow("docs/training.md")

    assert all(len(pd.read_parquet(f"mined/{split}")) for split in ("train", "dev", "test"))
    scores = pd.read_parquet("scores/scores.parquet").query("metric == 'token_f1'").set_index("system")
    assert scores["value"]["mine"] > scores["value"]["lead"]
    documents = pd.read_parquet("short/documents")
    assert len(documents) == len(Path("papers.jsonl").read_text().splitlines())
    assert documents.budget_met.all()


def test_choosing_a_method(follow):
    outputs, _ = follow("docs/methods.md")

    assert outputs and all("[-" in output or "Sentence 1." in output for output in outputs)


def test_python(follow):
    _, names = follow("docs/python.md")

    assert sum(result.kept_words for result in names["results"]) <= 20
    assert "INV/204" in names["results"][1].compressed


def test_viewing_and_the_format_of_its_result(follow):
    _, viewed = follow("docs/viewing.md")
    _, read = follow("docs/formats.md")

    assert "old" in dict(viewed["dropped"])
    assert read["kept"] and Path("short/report.html").exists()


def test_subtitles(follow):
    follow("docs/subtitles.md")

    source, short = Path("film.srt").read_text(), Path("film.short.srt").read_text()
    assert len(short) < len(source) and short.count("-->") == source.count("-->")


def test_markdown(follow):
    (output,), _ = follow("docs/documents.md")

    assert output.startswith("# Notes\n\n") and len(output) < len(MARKDOWN)


def test_summaries(follow):
    _, names = follow("docs/summaries.md")

    assert all("Varna" in result.compressed for result in names["results"])
