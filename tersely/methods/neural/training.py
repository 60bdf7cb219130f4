"""Train a `neural` model: adapt one to new pairs, or build one from a pretrained BERT."""

import hashlib
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from tersely.errors import ModelError, UsageError
from tersely.methods import find_model
from tersely.methods.neural.features import GRAPH, VOCABULARY, encode
from tersely.methods.neural.fitting import Example, fit, make_example, plan_batches
from tersely.methods.neural.network import Network, from_bert
from tersely.methods.neural.onnx_graph import from_onnx, to_onnx
from tersely.methods.neural.wordpiece import WordPiece
from tersely.methods.training import Corpus, Trained, TrainingRun
from tersely.pairs.labels import label_pairs

_BASE_FILES = ["config.json", "model.safetensors", VOCABULARY]
_BASE_LAYERS = 3
_BASE_RATE, _ADAPTING_RATE = 2e-4, 1e-4
_PARSED_TOGETHER = 500


@dataclass(frozen=True)
class _Start:
    name: str
    network: Network
    vocabulary: bytes
    rate: float


def train(run: TrainingRun) -> Trained:
    torch.manual_seed(run.seed)
    start = _start(run.options)
    wordpiece = WordPiece(start.vocabulary)
    examples = [_examples(corpus, wordpiece, run) for corpus in run.corpora]
    batches = plan_batches(examples, run.options["epochs"], run.seed)
    record = {"start": start.name, "epochs": run.options["epochs"], "steps": len(batches)}
    digest = hashlib.sha256(json.dumps([record, run.seed]).encode())
    for corpus in run.corpora:
        for pair in corpus.pairs:
            digest.update(json.dumps([pair.text, pair.compressions, corpus.styles]).encode())
    checkpoint = run.work / f"checkpoint-{digest.hexdigest()[:16]}.pt"
    fit(start.network, batches, start.rate, run.seed, checkpoint, partial(run.report, "Training"))
    return Trained({GRAPH: to_onnx(start.network), VOCABULARY: start.vocabulary}, record)


def _start(options: dict[str, Any]) -> _Start:
    if options["base"] is not None:
        if options["model"] is not None:
            raise UsageError("Got --base and --model. Give one: a BERT to start from, or a model to adapt.")
        return _from_base(options["base"], options["layers"] or _BASE_LAYERS)
    if options["layers"] is not None:
        raise UsageError("--layers needs --base. A model that is adapted keeps its layers.")
    model = find_model("neural", options["model"])
    assert model is not None
    network = from_onnx(model.read(GRAPH))
    return _Start(f"model {model.fingerprint}", network, model.read(VOCABULARY), _ADAPTING_RATE)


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
    return _Start(f"{name}, {layers} layers", from_bert(folder, layers), vocabulary, _BASE_RATE)


def _examples(corpus: Corpus, wordpiece: WordPiece, run: TrainingRun) -> list[Example]:
    examples = []
    for start in range(0, len(corpus.pairs), _PARSED_TOGETHER):
        run.report(f"Parsing {corpus.name}", start, len(corpus.pairs))
        examples += [
            make_example(encode(sentence, wordpiece), sentence.heads, masks, corpus.styles)
            for labelled in label_pairs(corpus.pairs[start : start + _PARSED_TOGETHER], run.parser)
            for sentence, masks in labelled
        ]
    return examples
