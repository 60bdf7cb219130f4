"""Train a `neural` model: adapt one to new pairs, build one from a pretrained BERT, or distil a teacher."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from tersely.errors import ModelError, UsageError
from tersely.methods import find_model
from tersely.methods.neural.distillation import blend, cut_down, teach
from tersely.methods.neural.features import GRAPH, VOCABULARY, encode
from tersely.methods.neural.fitting import Example, fit, make_example, plan_batches
from tersely.methods.neural.network import Network, Shape, from_bert
from tersely.methods.neural.onnx_graph import from_onnx, to_onnx
from tersely.methods.neural.scoring import Encoder
from tersely.methods.neural.wordpiece import WordPiece
from tersely.methods.training import Corpus, Trained, TrainingRun
from tersely.pairs.labels import label_pairs

_BASE_FILES = ["config.json", "model.safetensors", VOCABULARY]
_BASE_LAYERS = 3
_PAIRS_TOGETHER, _TEXTS_TOGETHER = 500, 20
_SHORTEST_TAUGHT = 6  # words


@dataclass(frozen=True)
class _Start:
    name: str
    network: Network
    vocabulary: bytes
    is_adapted: bool


def train(run: TrainingRun) -> Trained:
    torch.manual_seed(run.seed)
    start = _start(run.options)
    wordpiece = WordPiece(start.vocabulary)
    epochs = run.options["epochs"]
    record: dict[str, Any] = {"start": start.name, "epochs": epochs}
    teacher = None
    if run.options["teacher"] is not None:
        model = find_model("neural", run.options["teacher"])
        assert model is not None
        teacher, record["teacher"] = Encoder(model), f"model {model.fingerprint}"
    size = _size(start.network.shape, run.options)
    examples = [_examples(corpus, wordpiece, teacher, run) for corpus in run.corpora]
    unlabelled = _label(wordpiece, teacher, run) if teacher else []
    if size != (start.network.shape.layers, start.network.shape.inner_width):
        sample = [example.encoded for corpus in examples for example in corpus]
        start = replace(start, network=cut_down(start.network, *size, sample), is_adapted=False)
        record |= {"layers": size[0], "inner_width": size[1]}
    batches = plan_batches(examples, epochs, run.seed, unlabelled)
    record |= {"steps": len(batches)} | ({"unlabelled_sentences": len(unlabelled)} if unlabelled else {})
    digest = hashlib.sha256(json.dumps([record, run.seed]).encode())
    for corpus in run.corpora:
        for pair in corpus.pairs:
            digest.update(json.dumps([pair.text, pair.compressions, corpus.styles]).encode())
    checkpoint = run.work / f"checkpoint-{digest.hexdigest()[:16]}.pt"
    # In one pass there is little to overfit, and dropout would only slow it.
    report = partial(run.report, "Training")
    fit(start.network, batches, _rate(start), run.seed, checkpoint, report, dropout=epochs > 1)
    return Trained({GRAPH: to_onnx(start.network), VOCABULARY: start.vocabulary}, record)


def _size(shape: Shape, options: dict[str, Any]) -> tuple[int, int]:
    """The layers and the inner width to keep."""
    for name in ("layers", "inner_width"):
        if (options[name] or 0) > getattr(shape, name):
            flag = f"--{name.replace('_', '-')}"
            raise UsageError(f"{flag} is {options[name]}, but the model has only {getattr(shape, name)}.")
    return options["layers"] or shape.layers, options["inner_width"] or shape.inner_width


def _rate(start: _Start) -> float:
    """A deeper or wider network needs smaller steps."""
    shape = start.network.shape
    return (1e-4 if start.is_adapted else 2e-4) * min((3 / shape.layers) ** 0.5 * 384 / shape.width, 1)


def _start(options: dict[str, Any]) -> _Start:
    if options["base"] is not None:
        if options["model"] is not None:
            raise UsageError("Got --base and --model. Give one: a BERT to start from, or a model to adapt.")
        return _from_base(options["base"], options["layers"] or _BASE_LAYERS)
    model = find_model("neural", options["model"])
    assert model is not None
    network = from_onnx(model.read(GRAPH))
    return _Start(f"model {model.fingerprint}", network, model.read(VOCABULARY), True)


def _from_base(base: str, layers: int) -> _Start:
    """`base` is a folder, or a name on the Hugging Face hub."""
    folder = Path(base)
    name = folder.name if folder.is_dir() else base
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        try:
            folder = Path(snapshot_download(base, allow_patterns=_BASE_FILES))
        except Exception as error:
            raise ModelError(
                f"The base {base!r} is no folder, and the hub didn't give it: {error}"
            ) from error
    if missing := [file for file in _BASE_FILES if not (folder / file).is_file()]:
        raise ModelError(f"The base {base!r} has no {' or '.join(missing)}. It must be an uncased BERT.")
    vocabulary = (folder / VOCABULARY).read_bytes()
    if b"\nThe\n" in vocabulary:
        raise ModelError(f"The base {base!r} is cased. It must be an uncased BERT.")
    return _Start(f"{name}, {layers} layers", from_bert(folder, layers), vocabulary, False)


def _examples(
    corpus: Corpus, wordpiece: WordPiece, teacher: Encoder | None, run: TrainingRun
) -> list[Example]:
    examples = []
    for start in range(0, len(corpus.pairs), _PAIRS_TOGETHER):
        run.report(f"Parsing {corpus.name}", start, len(corpus.pairs))
        for labelled in label_pairs(corpus.pairs[start : start + _PAIRS_TOGETHER], run.parser):
            for sentence, masks in labelled:
                own = make_example(encode(sentence, wordpiece), sentence.heads, masks, corpus.styles)
                if teacher:
                    own = blend(own, teach(own.encoded, sentence.heads, teacher.odds(sentence)))
                examples.append(own)
    return examples


def _label(wordpiece: WordPiece, teacher: Encoder, run: TrainingRun) -> list[Example]:
    examples = []
    for start in range(0, len(run.unlabelled), _TEXTS_TOGETHER):
        run.report("Labelling", start, len(run.unlabelled))
        examples += [
            teach(encode(sentence, wordpiece), sentence.heads, teacher.odds(sentence))
            for sentences in run.parser.parse(run.unlabelled[start : start + _TEXTS_TOGETHER])
            for sentence in sentences
            if len(sentence.word_positions) >= _SHORTEST_TAUGHT
        ]
    return examples
