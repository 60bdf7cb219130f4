import io
import json
import math
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import tersely
from tersely.cli.demo import COLLECTION
from tersely.cli.main import main
from tersely.cli.terminal import printable

SENTENCE = "The old café beside the river will close for repairs on Monday."


@pytest.fixture
def call(capsys, monkeypatch, tmp_path):
    """Run a command in this process. Gives its exit status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit:
            main(arguments)
        return exit.value.code, *capsys.readouterr()

    return call


def run(*arguments, python=(), **options):
    command = [sys.executable, *python, "-m", "tersely", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


def test_version(call):
    assert call("--version") == (0, f"tersely {tersely.__version__}\n", "")


def test_standard_input_is_compressed_without_beam():
    done = run("compress", "--max-words", 7, input=f"\ufeff{SENTENCE}\n", python=["-X", "importtime"])
    assert done.stdout == tersely.compress(SENTENCE, max_words=7).compressed + "\n"
    assert "apache_beam" not in done.stderr


def test_options_reach_the_compressor(call):
    options = [
        "--method",
        "random",
        "--option",
        "seed=3",
        "--no-guards",
        "--protect",
        "caf.",
        "--rate",
        "0.5",
    ]
    settings = {"method": "random", "options": {"seed": 3}, "guards": False, "protect": "caf.", "rate": 0.5}
    expected = tersely.compress(SENTENCE, **settings).compressed
    assert call("compress", "-", *options, stdin=SENTENCE.encode()) == (0, expected + "\n", "")


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
def test_pretokenized_lines_match_one_to_one(call, ending):
    lines = b"The bridge will close .\nBuses will go round by the north road .\nIt is old ." + ending
    _, printed, _ = call("compress", "--pretokenized", "--method", "lead", "--max-words", "5", stdin=lines)
    assert printed == "The bridge will close .\n\n\n"


def test_a_budget_that_cannot_be_met_is_mentioned(call):
    status, printed, message = call(
        "compress", "--max-words", "1", "--protect", "old café", stdin=SENTENCE.encode()
    )
    assert status == 0
    assert "old café" in printed
    assert "Nothing that is allowed fits" in message


def test_empty_standard_input_prints_nothing(call):
    assert call("compress", "--method", "lead", "--rate", "0.5") == (0, "", "")


@pytest.mark.parametrize(
    ("encoding", "cause"), [("cp1252", "Line 2 is not valid UTF-8"), ("utf-16-le", "Line 1 has NUL bytes")]
)
def test_standard_input_in_another_encoding_needs_the_option(call, encoding, cause):
    content = "The old\r\ncafé closed.".encode(encoding)
    status, _, message = call("compress", stdin=content)
    assert status == 1
    assert cause in message and "--encoding" in message
    printed = call("compress", "--method", "keep-all", "--encoding", encoding, stdin=content)
    assert printed == (0, "The old\ncafé closed.\n", "")


def test_diff_and_explain_print_in_place_of_the_text(call):
    arguments = ["compress", "--method", "lead", "--no-guards", "--max-words", "2"]
    assert call(*arguments, "--diff", stdin=b"Dogs bark loudly.") == (0, "Dogs bark [-loudly-].\n", "")
    lines = call(*arguments, "--explain", stdin=b"Dogs bark loudly.")[1].splitlines()
    assert lines[:2] == ["Dogs bark.", ""]
    assert lines[5].split(maxsplit=3) == [
        "-",
        "loudly",
        "0.33",
        "The method would keep it in a version of 3 words.",
    ]


def test_diff_prints_the_documents_of_a_file_and_writes_nothing(call, tmp_path):
    rows = 'id;Text\n"a\x1b";Dogs bark loudly.\nshort\nb;Cafés close early.\n'
    (tmp_path / "a.csv").write_text(rows, encoding="cp1252")
    arguments = ["--method", "lead", "--no-guards", "--max-words", "2", "--encoding", "cp1252"]
    status, printed, message = call("compress", "a.csv", "--diff", *arguments)
    assert (status, printed) == (0, "== a\\x1b\nDogs bark [-loudly-].\n\n== b\nCafés close [-early-].\n")
    assert "Skipped a.csv, row 2: The header has 2 cells" in message
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.parametrize("command", ["compress", "align", "lm", "count", "train", "evaluate", "questions"])
def test_each_command_reads_with_the_encoding_given(call, tmp_path, command):
    """The header fails each command before any work, and its message shows how it was decoded."""
    (tmp_path / "a.csv").write_text("Café;Größe\n1;2\n", encoding="mac-roman")
    method = {"train": "ilp", "evaluate": "lead", "questions": "lead", "compress": "lead"}.get(command)
    arguments = [command, "a.csv", "-o", "out", *(["--method", method] if method else [])]
    assert "--encoding" in call(*arguments)[2]
    status, _, message = call(*arguments, "--encoding", "mac-roman")
    assert status == 2 and "'Café', 'Größe'" in message


def test_report_writes_a_page(call, tmp_path):
    sample = Path(__file__).parents[1] / "samples/result-1"
    assert call("report", str(sample), "-o", "page.html") == (0, "", "The report is in page.html\n")
    assert "<del>" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_endless_standard_input_is_refused(call, monkeypatch):
    monkeypatch.setattr("tersely.cli.compress._MOST_BYTES", 10)
    status, printed, message = call("compress", stdin=b"word " * 3)
    assert (status, printed) == (1, "") and "the limit" in message


def test_markdown_on_standard_input_keeps_its_line_ends(call):
    text = "# Title\r\n\r\n```\r\ncode\r\n```\r\n"
    assert call("compress", "--markup", "markdown", "--rate", "0.5", stdin=text.encode())[1] == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rate", "60"], "--rate is 60.0"),
        (["--rate", "0.5", "--max-words", "9"], "Got --rate and --max-words"),
        (["--method", "magic"], "'magic'"),
        (["--protect", "("], "'('"),
        (["--option", "seed"], "Give NAME=VALUE"),
        (["--method", "random", "--option", "seed=one"], "seed is 'one'"),
        (["a.csv", "-o", "out", "--text-field", "max_words", "--model", "absent"], "absent"),
        (["a.csv", "-o", "out", "--text-field", "max_words", "--spacy-model", "absent"], "--spacy-model is"),
        (["--sentences"], "--sentences needs an INPUT"),
        (["a.csv"], "add -o DIR"),
        (["a.csv", "-o", "out", "--workers", "0"], "--workers"),
        (["a.csv", "-o", "out"], r"are 'max_words', '[red]\x1b[2J'. Name one with --text-field."),
        (["\x1bcb.csv", "-o", "out"], r"no file or folder \x1bcb.csv"),
        (["a.csv", "-o", "out", "--", "--runner=DaskRunner"], "DaskRunner"),
    ],
)
def test_a_wrong_call_exits_with_2_and_writes_nothing(call, tmp_path, arguments, message):
    (tmp_path / "a.csv").write_text("max_words,[red]\x1b[2J\n1,2\n")
    status, printed, messages = call("compress", *arguments)
    assert (status, printed) == (2, "")
    assert message in messages
    assert not (tmp_path / "out").exists()


def test_control_codes_are_spelt_out():
    assert printable("a\x1b]0;x\x07\r\n\tb\u202e\ré") == "a\\x1b]0;x\\x07\n\tb\\u202e\\ré"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """One collection of several parts, with a bad row, on one worker and on two."""
    folder = tmp_path_factory.mktemp("two runs")
    rows = [json.loads(line) | {"padding": "x" * 200_000} for line in COLLECTION.read_text().splitlines()]
    rows += [{"id": "empty", "text": ""}, {"id": "null", "text": None}]
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for workers in (1, 2):
        options = ["--rate", 0.6, "--sentences", "--workers", workers]
        for_beam = ["--direct_runner_bundle_repeat=1", "--s3_secret_access_key=not-for-the-manifest"]
        done = run("compress", "in.jsonl", "-o", workers, *options, "--", *for_beam, cwd=folder)
        assert done.returncode == 0, done.stderr
        assert "10 read, 9 written, 1 rejected" in done.stderr
    return folder / "1", folder / "2"


def test_the_files_do_not_depend_on_the_number_of_workers(results):
    one, two = ({path.name + path.parent.name: path.read_bytes() for path in r.glob("*/*")} for r in results)
    assert one == two
    assert len(list(results[0].glob("documents/*"))) > 1


def test_rows_are_what_the_library_gives(results):
    documents, sentences = (pd.read_parquet(results[1] / table) for table in ("documents", "sentences"))
    for row in documents.itertuples():
        expected = tersely.compress(row.text, rate=0.6)
        assert (row.compressed, [tuple(span) for span in row.spans]) == (expected.compressed, expected.spans)
        assert row.kept_words <= math.ceil(0.6 * row.source_words)
        assert list(sentences[sentences["id"] == row.id]["start"]) == [s.start for s in expected.sentences]


def test_an_empty_text_is_an_empty_row_and_a_null_is_rejected(results):
    empty = pd.read_parquet(results[1] / "documents").set_index("id").loc["empty"]
    assert (empty["compressed"], len(empty["spans"]), empty["budget_met"]) == ("", 0, True)
    assert list(pd.read_parquet(results[1] / "rejected")["id"]) == ["null"]


def test_the_manifest_has_the_counts_and_no_credential(results):
    text = (results[1] / "manifest.json").read_text()
    manifest = json.loads(text)
    assert manifest["counts"]["kept_words"] == pd.read_parquet(results[1] / "documents")["kept_words"].sum()
    assert manifest["settings"]["rate"] == 0.6
    assert manifest["models"]
    assert "not-for-the-manifest" not in text
