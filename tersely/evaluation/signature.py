"""A signature says how to get a score again, as sacreBLEU's do: `key:value|key:value|...`."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

import tersely
from tersely.evaluation.resampling import Resampling
from tersely.evaluation.systems import System
from tersely.methods import BASELINES
from tersely.metrics.registry import PARSED, ROUGE
from tersely.syntax.spacy_model import locate

Fields = dict[str, Any]

_DIGITS = 12


def sign(fields: Mapping[str, Any]) -> str:
    entries = {**fields, "tersely": tersely.__version__}
    return "|".join(f"{key}:{_spell(value)}" for key, value in entries.items() if value is not None)


def _spell(value: object) -> str:
    """As `--option` reads it. A bar would end the field, so JSON spells it another way."""
    if isinstance(value, str) and "|" not in value and value.isprintable():
        return value
    return json.dumps(value, separators=(",", ":")).replace("|", r"\u007c")


def digest(content: object) -> str:
    """Of what was read, so the same data has the same one in any format, folder or line ending."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:_DIGITS]


def describe_system(system: System, length: str, outputs: Sequence[str]) -> Fields:
    """`length` is the budget that a compressor was given. `outputs` are those of an outside system."""
    if system.compressor is None:
        return {"outputs": digest(outputs), "length": "own"}
    settings = system.compressor.settings
    return {
        "method": settings["method"],
        "style": settings["style"]
        if settings["method"] not in BASELINES or length.startswith("free")
        else None,
        "guards": "on" if settings["guards"] else "off",
        "discourse": "on" if settings["discourse"] else None,
        **{f"option.{name}": value for name, value in settings["options"].items()},
        **{
            part.replace(" ", "-"): value[:_DIGITS] for part, value in system.compressor.fingerprint().items()
        },
        "length": length,
    }


def describe_resampling(resampling: Resampling, unit: str) -> Fields:
    return {"resamples": resampling.resamples, "by": unit, "seed": resampling.seed}


def describe_tools(metrics: Sequence[str], spacy_model: str | None) -> dict[str, Fields]:
    """For each metric that rests on another package, which release of it."""
    tools: dict[str, Fields] = {}
    for metric in metrics:
        if metric in ROUGE:
            tools[metric] = {"rouge-score": metadata.version("rouge-score")}
        elif metric == PARSED:
            meta = json.loads((locate(spacy_model) / "meta.json").read_bytes())
            parser = f"{meta['lang']}_{meta['name']}-{meta['version']}"
            tools[metric] = {"relations": parser, "spacy": metadata.version("spacy")}
    return tools
