"""Decide for each step whether a stored result will do, and if not, say why."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tersely.errors import UsageError
from tersely.pipelines.building.commands import Kind
from tersely.pipelines.building.paths import would_hold
from tersely.pipelines.building.recipe import Step, is_reference, split_reference
from tersely.pipelines.building.store import Store
from tersely.pipelines.inputs import list_input
from tersely.pipelines.manifests import find_versions
from tersely.pipelines.source import measure_file
from tersely.records.decoding import escape_bad_bytes
from tersely.schemas.build import StepRecord
from tersely.schemas.manifest import MANIFEST_NAME
from tersely.syntax import spacy_model
from tersely.tokens import find_tokenizer, tokenizer_file
from tersely.transforms import storage
from tersely.transforms.work_folder import REQUESTS_AT_ONCE

# It changes how fast a step runs, and nothing that it writes.
_NOT_A_SETTING = "--workers="


@dataclass(frozen=True)
class Causes:
    """All that decides a step's result. An input is a file, or a reference to another step."""

    arguments: list[str]
    inputs: dict[str, str]
    software: dict[str, str]

    @property
    def key(self) -> str:
        return _digest([self.arguments, self.inputs, self.software])[:32]

    def differences(self, earlier: StepRecord | None) -> str:
        if earlier is None:
            return "no good build has this step"
        changed = {name for name in self.inputs if earlier.inputs.get(name) != self.inputs[name]}
        steps = sorted(name for name in changed if name.startswith("@"))
        files = {
            "new": changed - earlier.inputs.keys(),
            "changed": changed & earlier.inputs.keys(),
            "deleted": earlier.inputs.keys() - self.inputs.keys(),
        }
        reasons = ["its settings changed"] * (self.arguments != earlier.arguments)
        reasons += ["Tersely or a library changed"] * (self.software != earlier.software)
        reasons += [f"{name} changed" for name in steps if name in earlier.inputs]
        for change, names in files.items():
            if own := sorted(name for name in names if not name.startswith("@")):
                reasons.append(f"{len(own):,} files are {change}" if own[1:] else f"{own[0]} is {change}")
        return "; ".join(reasons) or "its stored result can't be trusted"


class Inputs:
    """The files that steps read from outside the build, as they were when first looked at."""

    def __init__(self, steps: Iterable[Step], output: str) -> None:
        self._output = output
        self._files = {step.name: self._list(step) for step in steps}
        self._hashes: dict[str, str] = {}
        self._stamps: dict[str, object] = {}

    def causes(self, step: Step, records: Mapping[str, StepRecord]) -> Causes:
        """`records` must have every step that this one needs."""
        files = self._files[step.name]
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            list(pool.map(self._measure, [path for path in files if path not in self._hashes]))
        inputs = {escape_bad_bytes(path): self._hashes[path] for path in files}
        for reference in step.references:
            record = records[split_reference(reference)[0]]
            # The manifest has the time in it. With the same files, nothing that follows need run again.
            names = [name for name in referenced_files(reference, record) if name != MANIFEST_NAME]
            inputs[reference] = _digest([(name, record.files[name].sha256) for name in names])
        words = [one.prefix + one.value for one in step.arguments if one.prefix != _NOT_A_SETTING]
        return Causes([step.command.name, *words], inputs, _find_software(step))

    def are_unchanged(self, step: Step) -> bool:
        """A file that was replaced while the step ran may be in its result in either form."""
        files = self._files[step.name]
        try:
            with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
                stamps = list(pool.map(storage.describe, files))
            return self._list(step) == files and stamps == [self._stamps[path] for path in files]
        except (UsageError, FileNotFoundError):
            return False

    def _measure(self, path: str) -> None:
        self._stamps[path] = storage.describe(path)
        self._hashes[path] = measure_file(path)[1]

    def _list(self, step: Step) -> list[str]:
        files = []
        for argument in step.arguments:
            path = argument.value
            if argument.kind is Kind.TEXT or is_reference(argument):
                continue
            if argument.kind is Kind.PATH_OR_NAME:
                files += list_input(path) if _may_be_path(path) else []
                continue
            place = f"step {step.name}: {argument.key}"
            if would_hold(path, self._output):
                raise UsageError(
                    f"{place}: {path} takes in the output, {self._output}, so each build would read "
                    "the last. Move the output, or name a narrower input."
                )
            if not (found := list_input(path)):
                raise UsageError(
                    f"{place}: There is no file in {storage.resolve(path)}. "
                    "A relative path starts at the recipe's folder, and another step's result is @name."
                )
            files += found
        return files


def _may_be_path(value: str) -> bool:
    return bool(re.fullmatch(r"(?=.*\w)[^*]+", value)) and max(map(len, os.fsencode(value).split(b"/"))) < 256


def _find_software(step: Step) -> dict[str, str]:
    """With the models that the step names, where they are not files: a package, or one on the hub."""
    named = {one.prefix: one.value for one in step.arguments if one.value and not is_reference(one)}
    software = find_versions(named.get("--spacy-model=", spacy_model.NAME))
    if re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?(?<!\.json)", name := named.get("--tokenizer=", "")):
        software["tokenizer"] = measure_file(str(tokenizer_file(str(find_tokenizer(name)))))[1]
    return software


def referenced_files(reference: str, record: StepRecord) -> list[str]:
    step, inside = split_reference(reference)
    if files := [name for name in record.files if not inside or f"{name}/".startswith(f"{inside}/")]:
        return files
    there = ", ".join(sorted({name.partition("/")[0] for name in record.files}))
    raise UsageError(f"{reference}: The step {step} wrote no {inside}. It wrote {there}.")


def find_reusable(steps: Iterable[Step], inputs: Inputs, store: Store) -> dict[str, StepRecord]:
    """Those that can be told now. One that follows a step that must run may still turn out reusable."""
    records: dict[str, StepRecord] = {}
    for step in steps:
        if records.keys() >= set(step.needs) and (record := store.find(inputs.causes(step, records).key)):
            records[step.name] = record
    return records


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
