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
from tersely.methods.neural import fitting, network, onnx_graph, scoring  # noqa: E402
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
        (["--layers", 2], 2, "--layers needs --base"),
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
