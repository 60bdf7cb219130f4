import io
import json
import sys

import pytest

from tersely.cli.main import main

PROSE = "The council closed the very old bridge on Monday, after engineers found deep cracks in two supports."
RUSSIAN = "Старый мост будет закрыт до июня."


def run(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(list(map(str, arguments)))
    assert not exit.value.code


def test_markdown_on_standard_input_keeps_its_bytes(capsys, monkeypatch):
    head, tail = "    an  indented block\r\n\r\n# Title\r\n\r\n- ", "\r\n\r\n```\r\nx = 1\r\n```\r\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{head}{PROSE}{tail}".encode())))

    run("compress", "--markup", "markdown", "--max-words", 22)

    output = capsys.readouterr().out
    assert output.startswith(head) and output.endswith(f".{tail}") and len(output.split()) <= 22


def test_markdown_that_is_read_as_plain_text_gets_a_note(capsys, monkeypatch, tmp_path):
    (tmp_path / "page.markdown").write_text(PROSE)
    for text in (f"## Title\n\n{PROSE}", PROSE):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        run("compress")
        assert ("add --markup markdown" in capsys.readouterr().err) == (text != PROSE)

    for markup in ("text", "markdown"):
        run("compress", tmp_path / "page.markdown", "--diff", "--markup", markup)
        assert ("page.markdown is Markdown" in capsys.readouterr().err) == (markup == "text")


def test_the_manifest_and_the_command_count_what_passed_through(capsys, tmp_path):
    texts = [PROSE, f"{RUSSIAN}\n\n{PROSE}\n\n$ make all"]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))

    run("compress", tmp_path / "in.jsonl", "--rate", 0.7, "--workers", 1, "-o", tmp_path / "out")

    counts = json.loads((tmp_path / "out/manifest.json").read_text())["counts"]
    assert [counts[f"{noun}_passed_through"] for noun in ("rows", "paragraphs", "words")] == [1, 2, 9]
    assert "passed through" in " ".join("".join(capsys.readouterr()).split())
