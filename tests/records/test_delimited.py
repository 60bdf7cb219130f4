import csv
from pathlib import Path

import pandas as pd
import pytest

from tersely.errors import InputError
from tersely.records import Record, Unreadable, read_records

GOOGLE = Path(__file__).parents[3] / "shared" / "data" / "google"
CLEAN = [{"id": "007", "text": "Rain, then sun."}, {"id": "8", "text": "Café"}]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(path, expect=["text"], **options))

    return read


def texts(records):
    return [record.fields["text"] if isinstance(record, Record) else None for record in records]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"Rain, then sun."\n8,Café\n',
        '\ufeffid,text\r\n007,"Rain, then sun."\r\n8,Café',
        'id,text\r007,"Rain, then sun."\r8,Café\r',
        "id;text\n007;Rain, then sun.\n8;Café\n",
        "sep=;\nid;text\n007;Rain, then sun.\n8;Café\n",
        "id\ttext\n007\tRain, then sun.\n8\tCafé\n",
        '\nid,text\n\n007,"Rain, then sun."\n,\n8,Café\n\n',
        'Weather notes,\n,\nid,text\n007,"Rain, then sun."\n8,Café\n',
        'id, text\n007, "Rain, then sun."\n8, Café\n',
        'id,text,,\n007,"Rain, then sun.",,\n8,Café,,\n',
        '"id","text"\n"007","Rain, then sun."\n"8","Café"\n',
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(read, content):
    assert [record.fields for record in read(content)] == CLEAN


def test_a_line_break_in_a_cell_moves_the_line_but_not_the_row(read):
    records = read('id,text\n1,"one\n\ntwo"\n2,three\n')
    assert [(r.row, r.line, r.fields["text"]) for r in records] == [(1, 2, "one\n\ntwo"), (2, 5, "three")]


def test_a_cell_may_be_huge(read):
    assert texts(read(f'id,text\n1,"{"word " * 400_000}"\n')) == ["word " * 400_000]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'2,"never closed', "never closed"),
        (b"2,caf\xe9", "UTF-8"),
        (b"2,an unquoted, comma", "this row has 3"),
        (b"2", "this row has 1"),
        (b"id,text", "repeats the header"),
    ],
)
@pytest.mark.parametrize("last", [b"3,last", b'3,"last"'])
def test_a_bad_row_costs_only_itself(read, line, reason, last):
    records = read(b"id,text\n1,first\n" + line + b"\n" + last + b"\n")
    assert texts(records) == ["first", None, "last"]
    assert (records[1].row, records[1].line) == (2, 3)
    assert records[1].content == line.decode(errors="backslashreplace")
    assert reason in records[1].reason


def test_an_empty_text_in_a_lone_column_is_a_row(read):
    assert texts(read('text\none\n""\n\ntwo\n')) == ["one", "", "two"]


def test_unnamed_and_repeated_columns_get_names_of_their_own(read):
    assert list(read(",text,a,a\n0,x,1,2\n")[0].fields) == ["column_1", "text", "a", "a_4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("kind,body\ntext,Hello\n", "header seems to be line 1"),
        ("text,text\na,b\n", "two columns named 'text'"),
        ("id,text\n1,a\n".encode("utf-16-le"), "not UTF-8"),
        ('id\ttext\n1\t"Hello, there."\n', "line 2.*tsv_quoting"),
        ('text\tid\n"Opens here.\t1\nCloses here."\t2\n', "line 2.*tsv_quoting"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize(("quoting", "text"), [("csv", "Hello."), ("none", '"Hello."')])
def test_an_option_settles_the_quoting(read, quoting, text):
    assert texts(read('id\ttext\n1\t"Hello."\n', "t.tsv", tsv_quoting=quoting)) == [text]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("text", ['"Stop," she said.', 'A 5" nail.', "two\nlines", "a\ttab", '"Whole."'])
def test_tsv_from_pandas_is_unquoted(read, text, quoting):
    content = pd.DataFrame({"id": [1, 2], "text": ["Plain.", text]}).to_csv(sep="\t", quoting=quoting)
    assert texts(read(content, "t.tsv")) == ["Plain.", text]


@pytest.mark.parametrize(
    "cells",
    [
        ['"Stop," she said.', '"Whole."'],
        ['"Never closed.', "Plain."],
        ['A 5" nail.', '"Whole."'],
    ],
)
def test_quotation_marks_in_a_corpus_are_text(read, cells):
    assert texts(read("text\tid\n" + "".join(f"{cell}\t1\n" for cell in cells), "t.tsv")) == cells


@pytest.mark.skipif(not GOOGLE.is_dir(), reason="needs Google's corpus in ../shared/data/google")
@pytest.mark.parametrize("name", ["dev.tsv", "test.tsv", "train-cased.tsv"])
def test_googles_files_are_split_at_tabs_and_nowhere_else(name):
    lines = (GOOGLE / name).read_text(encoding="utf-8").rstrip("\n").split("\n")[1:]
    records = list(read_records(GOOGLE / name))
    assert not any(isinstance(record, Unreadable) for record in records)
    assert ["\t".join(record.fields.values()) for record in records] == lines
