"""Train a `neural` model: adapt one to new pairs, or build one from a pretrained BERT."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from tersely.errors import InputError, ModelError
from tersely.methods.model_folder import ModelFolder
from tersely.methods.neural.features import GRAPH, STYLES, VOCABULARY, encode
from tersely.methods.neural.fitting import Example, fit, make_example, plan_batches
from tersely.methods.neural.network import Network, from_bert
from tersely.methods.neural.onnx_graph import from_onnx, to_onnx
from tersely.methods.neural.wordpiece import WordPiece
from tersely.pairs.labels import label_pairs
from tersely.pairs.pair import Pair
from tersely.syntax.parser import Parser

_BASE_FILES = ["config.json", "model.safetensors", VOCABULARY]
_PARSED_TOGETHER = 500

Report = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Corpus:
    name: str
    pairs: Sequence[Pair]
    styles: Sequence[str] = STYLES


@dataclass(frozen=True)
class Start:
    name: str
    network: Network
    vocabulary: bytes
    rate: float


def start_from_model(model: ModelFolder) -> Start:
    return Start(f"model {model.fingerprint}", from_onnx(model.read(GRAPH)), model.read(VOCABULARY), 6e-5)


def start_from_base(base: str, layers: int, seed: int) -> Start:
    """`base` is a folder, or a name on the Hugging Face hub."""
    folder = Path(base)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        try:
            folder = Path(snapshot_download(base, allow_patterns=_BASE_FILES))
        except Exception as error:
            raise ModelError(
                f"The base {base!r} is no folder, and the hub didn't give it: {error}"
            ) from error
    if missing := [name for name in _BASE_FILES if not (folder / name).is_file()]:
        raise ModelError(f"The base {base!r} has no {' or '.join(missing)}. It must be an uncased BERT.")
    torch.manual_seed(seed)
    name = Path(base).name if Path(base).is_dir() else base
    return Start(
        f"{name}, {layers} layers", from_bert(folder, layers), (folder / VOCABULARY).read_bytes(), 2e-4
    )


def train(
    start: Start, corpora: list[Corpus], parser: Parser, work: Path, *, epochs: int, seed: int, report: Report
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The model's files, and a record of the run. A run that was killed continues from `work`."""
    wordpiece = WordPiece(start.vocabulary)
    examples, data = [], []
    for corpus in corpora:
        made, used = _examples(corpus, parser, wordpiece, report)
        if not used:
            raise InputError(
                f"None of the {len(corpus.pairs):,} pairs in {corpus.name} can be used. A compression must be "
                "its text with words deleted. Check that the two fields aren't swapped."
            )
        examples.append(made)
        data.append(
            {"file": corpus.name, "styles": list(corpus.styles), "pairs": len(corpus.pairs), "used": used}
        )
    record = {"start": start.name, "epochs": epochs, "seed": seed, "data": data}
    digest = hashlib.sha256(json.dumps(record).encode())
    for corpus in corpora:
        for pair in corpus.pairs:
            digest.update(json.dumps([pair.text, pair.compressions]).encode())
    checkpoint = work / f"checkpoint-{digest.hexdigest()[:16]}.pt"
    batches = plan_batches(examples, epochs, seed)
    fit(
        start.network,
        batches,
        start.rate,
        seed,
        checkpoint,
        lambda done, total: report("Training", done, total),
    )
    return {GRAPH: to_onnx(start.network), VOCABULARY: start.vocabulary}, record | {"steps": len(batches)}


def _examples(
    corpus: Corpus, parser: Parser, wordpiece: WordPiece, report: Report
) -> tuple[list[Example], int]:
    examples, used, done = [], 0, 0
    pairs = iter(corpus.pairs)
    while batch := list(islice(pairs, _PARSED_TOGETHER)):
        for labelled in label_pairs(batch, parser):
            used += bool(labelled)
            examples += [
                make_example(encode(sentence, wordpiece), sentence.heads, masks, corpus.styles)
                for sentence, masks in labelled
            ]
        done += len(batch)
        report(f"Parsing {corpus.name}", done, len(corpus.pairs))
    return examples, used
