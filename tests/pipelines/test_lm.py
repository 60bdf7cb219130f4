import io
import math
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from tersely.cli.main import main
from tersely.errors import InputError, ModelError, UsageError
from tersely.language_model import load_language_model
from tersely.language_model.arpa import write_arpa
from tersely.language_model.counting import count_ngrams, sum_counts
from tersely.language_model.kneser_ney import estimate
from tersely.pipelines.lm import ModelShape, build_language_model
from tersely.pipelines.result_folder import ResultFolder
from tersely.records import text as text_files
from tersely.schemas.language_model import FREQUENCIES

SAMPLES = Path(__file__).parents[1] / "samples"


def build(workspace, *inputs, **options):
    options = {"shape": ModelShape(), "runner": workspace.runner, "progress": workspace.progress} | options
    return build_language_model(inputs, ResultFolder("out"), **options)


def test_a_long_text_file_is_counted_in_parts_to_the_same_model(workspace, monkeypatch):
    monkeypatch.setattr(text_files, "_PIECE_CHARACTERS", 2000)
    lines = [f"w{at % 7} w{at * at % 101} w{at % 13} w{at}" for at in range(5000)]
    name = workspace.write("corpus.txt", "\n".join(lines))
    manifest = build(workspace, name, pretokenized=True, shape=ModelShape(prune=1, min_count=2))
    whole = estimate(sum_counts([count_ngrams(map(str.split, lines), 3)], 3), prune=1, min_count=2)
    assert workspace.runner.parts_given[0] > 1
    assert Path("out/model.arpa").read_bytes() == b"".join(write_arpa(whole.ngrams))
    assert workspace.table("frequencies").to_pylist() == whole.frequencies.to_pylist()
    assert (manifest.counts["sentences"], manifest.counts["words"]) == (5000, 20_000)
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "frequencies",
        "manifest.json",
        "model.arpa",
        "rejected",
    ]


def test_a_text_file_is_cut_at_its_best_pauses_and_a_bad_byte_spoils_one_piece(monkeypatch):
    monkeypatch.setattr(text_files, "_PIECE_CHARACTERS", 10)
    pieces = list(
        text_files.read_text_pieces(io.BytesIO(b"one wrapped\nline\n\nbad \xff byte in this one.\nend"))
    )
    assert [piece.line for piece in pieces] == [1, 4, 5]
    assert [pieces[0].fields, pieces[2].fields] == [{"text": "one wrapped\nline\n\n"}, {"text": "end"}]
    assert "UTF-8" in pieces[1].reason


def test_the_command_warns_of_a_small_corpus_and_rejects_a_bad_row(workspace, capsys, monkeypatch):
    monkeypatch.setattr("tersely.pipelines.runner.Runner", lambda *_, **__: workspace.runner)
    workspace.write("in.jsonl", [{"body": "The dog barks. The dog sleeps."}, {"body": 3}, {"body": ""}])
    with pytest.raises(SystemExit) as exit:
        main("lm in.jsonl --text-field body --order 2 -o out".split())
    messages = capsys.readouterr().err
    assert exit.value.code == 0
    assert "Warning: the corpus is too small" in messages
    assert "Words: 6, in 2 sentences. The model has 7 1-grams, 6 2-grams." in messages
    assert workspace.column("row", "rejected") == [2]
    assert load_language_model("out").frequencies(["dog", "cat"]).tolist() == [2 / 6, 1 / 6]


def test_a_corpus_with_no_words_is_an_error(workspace):
    with pytest.raises(InputError, match="no words"):
        build(workspace, workspace.write("in.txt", "... !"))
    assert not Path("out/manifest.json").exists()


@pytest.mark.parametrize("shape", [{"order": 1}, {"order": 7}, {"prune": -1}, {"min_count": 0}])
def test_a_wrong_shape_is_a_wrong_call(shape):
    with pytest.raises(UsageError, match="It must be"):
        ModelShape(**shape)


def test_the_stored_sample_of_version_1_opens():
    """It was built from "The dog barks. The dog sleeps.", with the fallback discounts."""
    folder = SAMPLES / "language-model-1"
    model = load_language_model(str(folder))
    unigram = 0.5 / 6 + (3 / 6) / 6  # of "the": seen after one word; six words share what was discounted
    assert model.bigrams(["the"])[0, 1] == pytest.approx(math.log(1 / 2 + unigram / 2))
    assert pd.read_parquet(folder / "frequencies").to_numpy().tolist()[:2] == [["dog", 2], ["the", 2]]
    assert pq.read_schema(next(folder.glob("frequencies/*"))).equals(FREQUENCIES, check_metadata=True)


@pytest.mark.parametrize("pattern", ["model.arpa", "frequencies/*"])
def test_a_damaged_file_in_a_model_folder_is_named(tmp_path, pattern):
    (file,) = shutil.copytree(SAMPLES / "language-model-1", tmp_path / "model").glob(pattern)
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(ModelError, match=f"{file.name} is damaged"):
        load_language_model(str(tmp_path / "model"))
