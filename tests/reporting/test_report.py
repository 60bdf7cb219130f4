import io
import json
import re
import shutil
import tracemalloc
from datetime import UTC, datetime
from html.parser import HTMLParser
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.io.filesystems import FileSystems

from tersely.errors import InputError, UsageError
from tersely.pipelines import stored_result
from tersely.pipelines.manifests import make_manifest
from tersely.pipelines.progress import Progress
from tersely.pipelines.report import write_report
from tersely.schemas.build import GateResult, StepSummary, Summary
from tersely.schemas.manifest import InputFile
from tersely.schemas.tables import documents_schema, rejected_schema
from tersely.transforms import storage

SAMPLES = Path(__file__).parents[1] / "samples"
AWKWARD = '</p><script>a</script><img src="x" onerror=a> &lt; $x^2$ [b]c[/b] {{ 1 }} \x1b[2J \u202e'
SHOWN = AWKWARD.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.text, self.deleted, self.tags, self.attributes, self._tag = html, "", [], [], [], None
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes
        self._tag = tag
        self.text += " " * (tag != "del")

    def handle_endtag(self, tag):
        self._tag = None

    def handle_data(self, data):
        self.text += data * (self._tag != "style")
        self.deleted += [data] * (self._tag == "del")

    @property
    def bins(self):
        return [value for name, value in self.attributes if name == "aria-label" and ": 0 " not in value]


@pytest.fixture
def report(tmp_path):
    def report(folder, **options):
        path = write_report(str(folder), str(tmp_path / "page.html"), progress=Progress(), **options)
        return Page(Path(path).read_text(encoding="utf-8"))

    return report


def document(id, text="One two three four", spans=((0, 7),), **fields):
    kept = " ".join(text[start:end] for start, end in spans)
    words = {"source_words": len(text.split()), "kept_words": len(kept.split())}
    return (
        {"id": id, "text": text, "compressed": kept, "spans": spans, "budget_met": True, "flags": []}
        | words
        | fields
    )


def reject(reason, file="a.csv", content="x"):
    return {"id": None, "file": file, "row": 1, "line": 2, "content": content, "reason": reason}


def write_result(folder, documents, rejects=(), copies=1, command="compress", settings=None):
    tables = {
        "documents": pa.Table.from_pylist(documents, documents_schema(pa.string())),
        "rejected": pa.Table.from_pylist(list(rejects), rejected_schema(pa.string())),
    }
    files = [f"{name}/tersely-{copy:032x}.parquet" for name in tables for copy in range(copies)]
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(tables[file.partition("/")[0]], folder / file)
    counts = {name: sum(row[name] for row in documents) for name in ("source_words", "kept_words")}
    counts |= {"rows_read": len(documents) + len(rejects), "rows_written": len(documents)}
    counts |= {
        "rows_rejected": len(rejects),
        "rows_over_budget": sum(not row["budget_met"] for row in documents),
    }
    manifest = make_manifest(
        command,
        settings=settings or {},
        counts={name: count * copies for name, count in counts.items()},
        inputs=[InputFile(path=AWKWARD, bytes=1, sha256="0")],
        files=files,
    )
    (folder / "manifest.json").write_text(manifest.model_dump_json(), encoding="utf-8")
    return folder


def rewrite_manifest(folder, **fields):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))


def stored_sample(tmp_path, name):
    """Some samples keep only one file of each format, so the manifest must list no others."""
    folder = shutil.copytree(SAMPLES / name, tmp_path / "sample")
    rewrite_manifest(folder, files=[path.relative_to(folder).as_posix() for path in folder.rglob("*.*")])
    return folder


@pytest.mark.parametrize("command", ["compress", "summarize"])
def test_counts_plots_rejects_and_samples_are_those_of_the_rows(report, tmp_path, command):
    documents = [
        document("a"),
        document("b"),
        document("c", spans=[(0, 18)], budget_met=False, flags=["relaxed"]),
    ]
    rejects = [reject(f"The header has 3 cells, but this row has {n}.") for n in (1, 2)] + [
        reject("No.", "b.csv")
    ]
    page = report(write_result(tmp_path / "out", documents, rejects, command=command))
    assert "Documents 3 of 6 read Words kept 66.7% 8 of 12 Over budget 1" in page.text
    assert page.bins == ["45% to 50%: 2 documents", "95% to 100%: 1 documents", "4 to 8: 3 documents"]
    assert "relaxed 1 (33.3%)" in page.text
    assert "The header has N cells, but this row has N. 2 66.7% No. 1 33.3%" in page.text
    assert "a.csv 2 66.7% b.csv 1 33.3%" in page.text
    assert page.deleted == ["three four"] * 2
    assert "Over budget c 4 of 4 words kept over budget relaxed" in page.text


def test_text_stays_text_wherever_it_is_shown_and_nothing_is_fetched(report, tmp_path):
    documents = [document(AWKWARD, AWKWARD, spans, flags=[AWKWARD]) for spans in ([], [(0, len(AWKWARD))])]
    rejects = [reject(AWKWARD, AWKWARD, AWKWARD), reject("No.")]
    page = report(write_result(tmp_path / "out", documents, rejects, settings={"protect": AWKWARD}))
    assert page.deleted == [SHOWN]
    assert page.text.count(SHOWN) >= 10
    assert not {"script", "img"} & set(page.tags)
    assert [pair for pair in page.attributes if pair[0] in ("src", "href", "onerror")] == [("href", "data:,")]
    assert not re.search(r"[\x1b\u202e]|url\(|@import", page.html)


@pytest.mark.parametrize(
    ("sample", "expected", "strikes"),
    [
        ("result-1", "Words kept 63.6% 14 of 22", True),
        ("pairs-1", "Yield 66.7% of 3 abstract sentences", True),
        ("language-model-1", "1-grams 7 2-grams 6 3-grams 5", False),
        ("tree-models-1/markov-grammar", "Rules 124", False),
        ("tree-models-1/noisy-channel", "pairs.jsonl (edit, headline) 12", False),
        ("evaluation-1/evaluate", "hasty (not by deletion alone", True),
        ("evaluation-1/questions", "answers kept", True),
        ("evaluation-1/export", "Raters 2", False),
        ("evaluation-1/ratings", "Agreement between raters", False),
    ],
)
def test_each_command_has_a_report(report, tmp_path, sample, expected, strikes):
    page = report(stored_sample(tmp_path, sample), samples=100)
    assert expected in page.text
    assert bool(page.deleted) == strikes
    assert ("figure" in page.tags) != sample.endswith(("export", "questions"))  # those have no scores


def test_scores_are_those_stored(report, tmp_path):
    page = report(stored_sample(tmp_path, "evaluation-1/evaluate"))
    for row in pq.read_table(SAMPLES / "evaluation-1/evaluate/scores.parquet").to_pylist():
        assert f"{row['value']:.3f} (".lstrip("0") in page.text


def test_samples_come_from_all_over_and_repeat_with_the_seed(report, tmp_path):
    folder = write_result(tmp_path / "out", [document(f"doc-{n}") for n in range(300)], copies=2)
    first, again, other = (re.findall(r"doc-(\d+)", report(folder, seed=seed).text) for seed in (1, 1, 2))
    assert first == again != other
    assert len(first) == 12 and max(map(int, first)) > 150
    assert "doc-" not in report(folder, samples=0).text


def test_memory_and_the_page_do_not_grow_with_the_result(report, tmp_path):
    documents = [document(str(n), "word " * 4_000) for n in range(40)]
    rejects = [reject("Bad.", content="x" * 20_000)] * 40
    peaks, sizes = [], []
    for copies in (1, 1, 10):  # the first compiles the templates
        folder = write_result(tmp_path / f"out-{len(peaks)}", documents, rejects, copies)
        tracemalloc.start()
        sizes.append(len(report(folder).html))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]
    assert sizes[2] < 1.1 * sizes[1] < 60_000


def test_a_result_of_very_many_files_is_sampled_and_says_so(report, tmp_path, monkeypatch):
    monkeypatch.setattr(stored_result, "MOST_FILES", 2)
    page = report(write_result(tmp_path / "out", [document("a")], copies=5))
    assert "documents/ comes from 2 of its 5 files" in page.text
    assert "Documents 5 of 5 read" in page.text


def write_build(output, status="done", **step):
    gates = [GateResult(gate="max_rejected", limit=0.05, value=0.25, passed=status == "done")]
    steps = [
        StepSummary(name="short", command="compress", status="ran", seconds=3, gates=gates, **step),
        StepSummary(name="later", command="evaluate"),
    ]
    summary = Summary(status=status, recipe="a.toml", build="dated", started=datetime.now(UTC), steps=steps)
    (output / "dated").mkdir(parents=True, exist_ok=True)
    for name in ("dated/build.json", "latest.json"):
        (output / name).write_text(summary.model_dump_json())


@pytest.mark.parametrize("name", ["", "latest", "dated"])
def test_a_build_has_its_steps_gates_and_results(report, tmp_path, name):
    write_result(tmp_path / "builds/dated/short", [document("a")])
    write_build(tmp_path / "builds", "gated")
    page = report(tmp_path / "builds" / name)
    assert "Steps 2 1 ran, 1 skipped" in page.text
    assert "short max_rejected FAILED 0.05 0.25" in page.text
    assert page.deleted == ["three four"]


@pytest.mark.parametrize("name", ["", "dated/short"])
def test_a_build_may_only_list_the_files_of_its_tables(report, tmp_path, name):
    stored = write_result(tmp_path / "store", [document("a")])
    (own := tmp_path / "builds/dated/short").mkdir(parents=True)
    for table in ("documents", "rejected"):
        moved = (stored / table).rename(tmp_path / f"shared-{table}")
        (own / f"{table}.txt").write_text("".join(f"{path.as_posix()}\n" for path in moved.iterdir()))
    write_build(
        tmp_path / "builds", folder=str(stored), tables={path.stem: str(path) for path in own.iterdir()}
    )
    assert report(tmp_path / "builds" / name).deleted == ["three four"]


def test_a_result_on_another_file_system_is_read_and_written_through_beam(tmp_path, monkeypatch):
    folder = write_result(tmp_path / "out", [document("a")])
    files = {f"far://b/{p.relative_to(tmp_path).as_posix()}": p.read_bytes() for p in folder.rglob("*.*")}

    class Upload(io.BytesIO):
        def close(self):
            files.setdefault("far://b/out/report.html", self.getvalue())

    monkeypatch.setattr("tersely.pipelines.report.check_location", lambda path: None)
    monkeypatch.setattr(FileSystems, "exists", files.__contains__)
    monkeypatch.setattr(FileSystems, "open", lambda path, **_: io.BytesIO(files[path]))
    monkeypatch.setattr(FileSystems, "create", lambda path, **_: Upload())
    assert Page(storage.read(write_report("far://b/out/", progress=Progress())).decode()).deleted == [
        "three four"
    ]


def test_only_a_report_is_replaced_unasked(tmp_path):
    folder = str(write_result(tmp_path / "out", [document("a")]))
    paths = [write_report(folder, progress=Progress()) for _ in range(2)]
    assert paths == [(tmp_path / "out/report.html").as_posix()] * 2
    (mine := tmp_path / "mine.html").write_text("mine")
    with pytest.raises(UsageError, match="--overwrite"):
        write_report(folder, str(mine), progress=Progress())
    assert mine.read_text() == "mine"
    write_report(folder, str(mine), overwrite=True, progress=Progress())
    assert "Tersely report" in mine.read_text(encoding="utf-8")


def test_a_run_that_rejected_every_row_shows_why(report, tmp_path):
    folder = write_result(tmp_path / "out", [], [reject("It is null.")])
    (folder / "manifest.json").unlink()
    assert "It is null. 1 100%" in report(folder).text


@pytest.mark.parametrize(
    ("harm", "name", "error", "message"),
    [
        (shutil.rmtree, "", UsageError, "holds no result"),
        (str, "documents", UsageError, "is part of a result"),
        (str, "manifest.json", UsageError, "is a file"),
        (lambda out: (out / "manifest.json").write_text("[]"), "", UsageError, "didn't write it"),
        (lambda out: rewrite_manifest(out, format_version=2), "", InputError, "format version 2"),
        (lambda out: rewrite_manifest(out, files=5), "", InputError, "damaged, at files"),
        (lambda out: rewrite_manifest(out, counts={}), "", InputError, "lacks 'kept_words'"),
        (lambda out: shutil.rmtree(out / "documents"), "", InputError, "missing or damaged"),
        (lambda out: next(out.glob("documents/*")).write_text("PAR1"), "", InputError, "missing or damaged"),
    ],
)
def test_a_wrong_or_damaged_folder_gets_its_cause(report, tmp_path, harm, name, error, message):
    harm(folder := write_result(tmp_path / "out", [document("a")]))
    with pytest.raises(error, match=message):
        report(folder / name)
    assert not (tmp_path / "page.html").exists()
