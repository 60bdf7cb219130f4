"""What is being judged: a compressor of ours, or a file of another system's outputs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tersely.compressor import Compressor
from tersely.errors import UsageError
from tersely.methods import BASELINES, WITH_LANGUAGE_MODEL, check_options, model_method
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
    methods: Sequence[tuple[str, str]],
    models: Sequence[tuple[str, str]],
    files: Sequence[tuple[str, str]],
    *,
    style: str,
    guards: bool,
    pretokenized: bool,
    spacy_model: str | None,
    seed: int,
    language_model: str | None,
    options: Mapping[str, Any],
    discourse: bool = False,
) -> list[System]:
    """Each method, model folder and file comes with its name in the tables."""
    names = [name for name, _ in (*methods, *models, *files)]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"Two systems are named {name!r}. Give each a name of its own.")

    folders = dict(models)
    method_of = dict(methods) | {name: model_method(Path(folder).expanduser()) for name, folder in models}
    own_options = _share_options(options, method_of)

    def compressor(name: str, method: str) -> Compressor:
        return Compressor(
            method=method,
            model=folders.get(name),
            style=style,
            # Guards would lend a baseline some of the grammar that it is there to be without.
            guards=guards and method not in BASELINES,
            # An option too, as in `SYSTEM:discourse=true`, so that one run can compare with and without.
            discourse=own_options[name].pop("discourse", discourse),
            pretokenized=pretokenized,
            language_model=language_model if method in WITH_LANGUAGE_MODEL else None,
            spacy_model=spacy_model,
            options=({"seed": seed} if method == "random" else {}) | own_options[name],
        )

    systems = [
        *(System(name, compressor(name, method)) for name, method in method_of.items()),
        *(System(name, file=file) for name, file in files),
    ]
    if language_model is not None and not any(system.settings.get("language_model") for system in systems):
        raise UsageError("None of these systems reads a language model. Leave --language-model out.")
    return systems


def _share_options(options: Mapping[str, Any], method_of: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """By system. `NAME` is for all whose method has that option, and `SYSTEM:NAME` overrides it for one."""
    known = {system: check_options(method, None) for system, method in method_of.items()}
    shared: dict[str, dict[str, Any]] = {system: {} for system in method_of}
    for key in sorted(options, key=lambda key: ":" in key):
        system, colon, name = key.rpartition(":")
        if colon and system not in known:
            raise UsageError(
                f"--option is for {system!r}, but no --method or --model has that name. "
                f"The names are: {', '.join(known) or 'none'}."
            )
        takers = [system] if colon else [one for one in known if name in known[one]]
        if not takers:
            offered = dict.fromkeys(option for own in known.values() for option in own)
            raise UsageError(
                f"None of these systems has the option {name!r}. They have {', '.join(offered) or 'none'}."
            )
        for taker in takers:
            shared[taker][name] = options[key]
    return shared


def fingerprints(systems: Iterable[System]) -> dict[str, str]:
    return {
        f"{system.name}/{part}": digest
        for system in systems
        if system.compressor
        for part, digest in system.compressor.fingerprint().items()
    }
