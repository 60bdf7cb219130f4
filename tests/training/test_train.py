import json
import random

import numpy as np
import pandas as pd
import pytest

import tersely
from tersely.cli.main import main
from tersely.pairs.hashes import read_hashes, sentence_hash

torch = pytest.importorskip("torch", reason="training needs the extra `train`")

from safetensors.torch import save_file  # noqa: E402

from tersely.methods import find_model  # noqa: E402
from tersely.methods.neural import distillation, fitting, network, onnx_graph, scoring  # noqa: E402
from tersely.methods.neural.features import GRAPH, VOCABULARY, encode  # noqa: E402
from tersely.methods.neural.wordpiece import WordPiece  # noqa: E402


def make_pairs(count):
    """An editor who keeps the day and drops the place, as no news editor does."""
    chance = random.Random(0)
    for _ in range(count):
        who, did, what, where, when = (
            chance.choice(words.split())
            for words in (
                "mayor judge coach nurse pilot farmer",
                "opened visited painted inspected",
                "school bridge clinic museum",
                "Leeds Lisbon Denver Perth",
                "Monday Tuesday Friday",
            )
        )
        core = f"The {who} {did} the {what}"
        yield {"original": f"{core} in {where} on {when}.", "compressed": f"{core} on {when}."}


def write_pairs(path, pairs):
    path.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    return path


def run(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["train", *map(str, arguments)])
    return exit.value.code


@pytest.fixture
def base(tmp_path):
    """A tiny BERT with random weights."""
    folder = tmp_path / "base"
    folder.mkdir()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "the", "in", "on", "."]
    (folder / "vocab.txt").write_text("\n".join(words) + "\n")
    config = {"vocab_size": 8, "hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "bert", "num_hidden_layers": 1}))
    torch.manual_seed(0)
    weights = {
        f"embeddings.{name}_embeddings.weight": torch.randn(rows, 16)
        for name, rows in (("word", 8), ("position", 512), ("token_type", 2))
    }
    weights |= {"embeddings.LayerNorm.weight": torch.ones(16), "embeddings.LayerNorm.bias": torch.zeros(16)}
    for name, tensor in network.Layer(network.Shape(8, 16, 32, 2, 1)).state_dict().items():
        part, kind = name.split(".")
        weights[f"encoder.layer.0.{network._BERT_NAMES[part]}.{kind}"] = tensor
    save_file(weights, folder / "model.safetensors")
    return folder


def test_adapting_learns_the_pairs_and_accounts_for_every_row(tmp_path):
    swapped = {"original": "It rained.", "compressed": "It rained all day in Leeds."}
    pairs = write_pairs(tmp_path / "pairs.jsonl", [*make_pairs(120), swapped])
    dev = write_pairs(tmp_path / "dev.jsonl", list(make_pairs(130))[120:])
    model = tmp_path / "my model"

    assert run(pairs, "--dev", dev, "--epochs", 8, "-o", model) == 0

    result = tersely.compress("The artist opened the gallery in Paris on Sunday.", model=model)
    assert result.compressed == "The artist opened the gallery on Sunday."
    scores = json.loads((model / "model.json").read_text())["training"]["dev"]
    assert scores["this model"] > scores["shipped model"]
    assert pd.read_parquet(model / "rejected")[["row", "reason"]].values.tolist() == [
        [121, "Its compression is not its text with words deleted. Are the two swapped?"]
    ]
    assert sentence_hash(next(make_pairs(1))["original"]) in read_hashes(model)
    assert "120 pairs" in (model / "README.md").read_text()
    assert not (model / ".tersely-work").exists()
    assert run(pairs, "-o", model) == 2  # a finished model needs --overwrite


def test_a_killed_run_continues_to_the_same_model(tmp_path, base, monkeypatch):
    arguments = (
        write_pairs(tmp_path / "pairs.jsonl", make_pairs(60)),
        "--base",
        base,
        "--layers",
        1,
        "--epochs",
        6,
    )
    assert run(*arguments, "-o", tmp_path / "whole") == 0
    monkeypatch.setattr(fitting, "_STEPS_TO_A_CHECKPOINT", 2)
    loss, calls = fitting._loss, []

    def dying(*given):
        calls.append(1)
        if len(calls) == 4:
            raise OSError("killed")
        return loss(*given)

    monkeypatch.setattr(fitting, "_loss", dying)

    assert [run(*arguments, "-o", tmp_path / "resumed") for _ in range(2)] == [1, 0]

    whole, resumed = (
        json.loads((tmp_path / name / "model.json").read_text()) for name in ("whole", "resumed")
    )
    assert resumed == whole
    assert len(calls) == whole["training"]["steps"] + 2  # one step was lost, and one died


def test_a_student_learns_from_texts_what_only_its_teacher_saw(tmp_path, capsys):
    pairs, teacher, student = list(make_pairs(400)), tmp_path / "teacher", tmp_path / "student"
    assert run(write_pairs(tmp_path / "pairs.jsonl", pairs[:120]), "--epochs", 8, "-o", teacher) == 0
    other = write_pairs(
        tmp_path / "other.jsonl", [{"original": "It rained hard.", "compressed": "It rained."}]
    )
    bodies = [*(pair["original"] for pair in pairs), None, "word " * 50_500]
    texts = write_pairs(tmp_path / "texts.jsonl", [{"Body": body} for body in bodies])
    arguments = other, "--teacher", teacher, "--unlabelled", texts, "--layers", 2, "--inner-width", 256

    assert run(*arguments, "-o", student) == 2
    assert "has no field 'text', only Body" in capsys.readouterr().err
    assert run(*arguments, "--text-field", "body", "-o", student) == 0

    result = tersely.compress("The artist opened the gallery in Paris on Sunday.", model=student)
    assert result.compressed == "The artist opened the gallery on Sunday."
    shape = onnx_graph.from_onnx((student / GRAPH).read_bytes()).shape
    assert (shape.layers, shape.inner_width) == (2, 256)
    empty, endless = pd.read_parquet(student / "rejected")["reason"]
    assert empty == "It has no Body." and "runs on for 50,500 words" in endless
    assert set(read_hashes(teacher)) < set(read_hashes(student))
    counts = json.loads((student / "manifest.json").read_text())["counts"]
    assert (counts["rows_read"], counts["training_pairs"], counts["unlabelled_texts"]) == (403, 1, 400)


def test_a_sure_teacher_gives_the_targets_of_a_reference():
    heads, keep = [1, -1, 1, 2], [True, True, False, False]
    odds = np.broadcast_to(np.where(keep, 30.0, -30.0)[:, None, None], (4, 2, 4))

    taught = distillation.teach(None, heads, odds)

    expected = fitting.make_example(None, heads, [keep], ["edit", "headline"])
    assert np.array_equal(taught.asked, expected.asked) and np.array_equal(taught.kept, expected.kept)


def test_cutting_down_drops_the_units_that_never_vary():
    torch.manual_seed(0)
    large = network.Network(network.Shape(30522, 16, 32, 2, 1)).eval()
    large.layers[0].expand.weight.data[::2] = 0
    (document,) = tersely.Compressor()._parse(["The old bridge will close. Nobody knows why."])
    wordpiece = WordPiece(find_model("neural", None).read(VOCABULARY))
    sample = [encode(sentence, wordpiece) for sentence in document.sentences]

    small = distillation.cut_down(large, 1, 16, sample).eval()

    assert torch.allclose(fitting.predict(small, sample), fitting.predict(large, sample), atol=1e-5)


def test_the_graph_computes_what_the_network_does():
    model = find_model("neural", None)
    ((sentence,),) = (
        document.sentences for document in tersely.Compressor()._parse(["The old bridge will close."])
    )
    restored = onnx_graph.from_onnx(model.read(GRAPH)).eval()

    expected = (
        fitting.predict(restored, [encode(sentence, WordPiece(model.read(VOCABULARY)))]).detach().numpy()
    )

    # Only the activations' rounding differs.
    assert np.abs(scoring.Encoder(model).odds(sentence) - expected).mean() < 0.05 * np.abs(expected).mean()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--method", "lead"], 2, "can be trained are: neural"),
        (["--layers", 4], 2, "--layers is 4, but the model has only 3"),
        (["--inner-width", 5000], 2, "--inner-width is 5000, but the model has only"),
        (["--unlabelled", "texts"], 2, "--unlabelled needs --teacher"),
        (["--teacher", "nowhere"], 2, "has no model.json"),
        (["--model", "nowhere"], 2, "has no model.json"),
    ],
)
def test_wrong_calls(tmp_path, capsys, arguments, status, message):
    pairs = write_pairs(tmp_path / "pairs.jsonl", make_pairs(2))

    assert run(pairs, *arguments, "-o", tmp_path / "model") == status
    assert message in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_no_pairs_is_an_error(tmp_path, capsys):
    assert run(write_pairs(tmp_path / "pairs.jsonl", []), "-o", tmp_path / "model") == 1
    assert "has no pair to train on" in capsys.readouterr().err
