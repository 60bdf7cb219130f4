import gzip
import os

import pytest

from tersely.errors import InputError, UsageError


def test_files_with_one_name_and_one_content_stay_apart(workspace):
    for name in ("in/a/note.txt", "in/b/note.txt", "in/.hidden/note.txt", "in/photo.png"):
        workspace.write(name, "Same words.")
    workspace.write("in/c.csv.gz", gzip.compress(b"text\nOne.\nTwo.\n"))
    workspace.compress("in", "./in/a/note.txt", "in/*/note.txt")
    assert sorted(workspace.column("id")) == [
        "in/a/note.txt:1",
        "in/b/note.txt:1",
        "in/c.csv.gz:1",
        "in/c.csv.gz:2",
    ]
    assert "in/photo.png" in workspace.progress.notes[0]


@pytest.mark.parametrize("given", ["in", "in/**/*"])
def test_a_result_inside_the_input_folder_is_not_input(workspace, given):
    workspace.write("in/a.txt", "Some words.")
    workspace.compress(given, output="in/out")
    assert workspace.compress(given, output="in/out", overwrite=True).counts["rows_read"] == 1
    assert workspace.compress(given, output="other").counts["rows_read"] == 1


def test_a_results_table_is_input_to_another_folder_but_not_to_its_own(workspace):
    workspace.compress(workspace.write("a[1].txt", "Some words."))
    workspace.compress("out/documents", output="again", text_field="compressed")
    assert workspace.column("input_text", output="again") == ["Some words."]
    with pytest.raises(UsageError, match="part of the result"):
        workspace.compress("out/documents/*.parquet", overwrite=True)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("missing.csv", "no file or folder missing.csv"),
        ("in/*.csv", "Found no files"),
        ("in", "only files such as in/a.docx"),
        ("in/a.docx", "Can't tell the format"),
        ("unheard-of://bucket/a.csv", "no file system"),
        ("", "path is empty"),
    ],
)
def test_a_wrong_path_says_what_was_found(workspace, given, message):
    workspace.write("in/a.docx", "")
    with pytest.raises(UsageError, match=message):
        workspace.compress(given)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting_on_it(workspace):
    os.mkfifo("a.csv")
    with pytest.raises(UsageError, match="is a pipe"):
        workspace.compress("a.csv")


def test_a_truncated_file_fails_the_run_before_any_worker_starts(workspace):
    workspace.write("in/a.txt", "word " * 10_000)
    workspace.write("in/b.csv.gz", gzip.compress(b"text\n" + b"Some words.\n" * 9000)[:-9])
    with pytest.raises(InputError, match=r"in/b\.csv\.gz: It is truncated"):
        workspace.compress("in")
    assert not workspace.runner.parts_given
    assert not (workspace.root / "out").exists()


def test_files_that_give_no_rows_are_named(workspace):
    workspace.write("in/a.txt", "Some words.")
    workspace.write("in/b.csv", "")
    workspace.write("in/manifest.json", [{"text": "Not ours."}])
    assert workspace.compress("in").counts["rows_read"] == 1
    assert workspace.progress.notes == [
        "Results and manifests in in were skipped, such as in/manifest.json.",
        "in/b.csv is empty.",
    ]


def test_input_without_rows_fails(workspace):
    with pytest.raises(InputError, match="no rows"):
        workspace.compress(workspace.write("a.csv", "id,text\n"), workspace.write("b.jsonl", ""))


def test_one_file_is_cut_into_many_parts_and_small_files_share_one(workspace):
    rows = [{"id": number, "text": "word " * 1000} for number in range(70)]
    workspace.compress(workspace.write("a.jsonl", rows))
    assert sorted(workspace.column("id")) == list(range(70))
    for number in range(30):
        workspace.write(f"in/{number}.txt", "A few words.")
    workspace.compress("in", overwrite=True)
    assert workspace.runner.parts_given == [10, 1]
