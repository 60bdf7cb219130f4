"""What is being judged: a compressor of ours, or a file of another system's outputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tersely.compressor import Compressor
from tersely.errors import UsageError
from tersely.methods import BASELINES, WITH_LANGUAGE_MODEL, model_method
from tersely.pairs.hashes import read_hashes, sentence_hash


@dataclass(frozen=True)
class System:
    name: str
    compressor: Compressor | None = None
    file: str | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return {"name": self.name} | (self.compressor.settings if self.compressor else {"file": self.file})

    def count_seen(self, texts: Iterable[str]) -> int | None:
        """How many of the texts its model was trained on. None unless the model has recorded that."""
        model = self.settings.get("model")
        if model is None or not len(hashes := read_hashes(Path(model))):
            return None
        return int(np.isin(np.fromiter(map(sentence_hash, texts), np.uint64), hashes).sum())


def make_systems(
    methods: Sequence[str],
    models: Sequence[tuple[str, str]],
    files: Sequence[tuple[str, str]],
    *,
    style: str,
    guards: bool,
    pretokenized: bool,
    spacy_model: str | None,
    seed: int,
    language_model: str | None = None,
) -> list[System]:
    """`models` and `files` are names with their paths."""
    names = [*methods, *(name for name, _ in (*models, *files))]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"Two systems are named {name!r}. Give each a name of its own.")

    def compressor(method: str, model: str | None) -> Compressor:
        return Compressor(
            method=method,
            model=model,
            style=style,
            # Guards would lend a baseline some of the grammar that it is there to be without.
            guards=guards and method not in BASELINES,
            pretokenized=pretokenized,
            language_model=language_model if method in WITH_LANGUAGE_MODEL else None,
            spacy_model=spacy_model,
            options={"seed": seed} if method == "random" else None,
        )

    systems = [
        *(System(method, compressor(method, None)) for method in methods),
        *(
            System(name, compressor(model_method(Path(folder).expanduser()), folder))
            for name, folder in models
        ),
        *(System(name, file=file) for name, file in files),
    ]
    if language_model is not None and not any(system.settings.get("language_model") for system in systems):
        raise UsageError("None of these systems reads a language model. Leave --language-model out.")
    return systems


def fingerprints(systems: Iterable[System]) -> dict[str, str]:
    return {
        f"{system.name}/{part}": digest
        for system in systems
        if system.compressor
        for part, digest in system.compressor.fingerprint().items()
    }
