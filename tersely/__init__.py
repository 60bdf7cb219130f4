"""Shorten text by deleting words, and leave it grammatical and true.

The names in `__all__` are the public interface. They load on first use, so `import tersely` is instant.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tersely.compressor import Compressor, compress
    from tersely.errors import InputError, ModelError, TerselyError, UsageError
    from tersely.result import Result, SentenceResult
    from tersely.subtitles.compression import Cue, Subtitles
    from tersely.summaries.summarizer import Summarizer, summarize
    from tersely.viewing.verdicts import Explanation

# ONNX Runtime sends usage data to its maker, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = [
    "Compressor",
    "Cue",
    "Explanation",
    "InputError",
    "ModelError",
    "Result",
    "SentenceResult",
    "Subtitles",
    "Summarizer",
    "TerselyError",
    "UsageError",
    "compress",
    "summarize",
]

_MODULES = {
    "Compressor": "compressor",
    "Cue": "subtitles.compression",
    "Explanation": "viewing.verdicts",
    "InputError": "errors",
    "ModelError": "errors",
    "Result": "result",
    "SentenceResult": "result",
    "Subtitles": "subtitles.compression",
    "Summarizer": "summaries.summarizer",
    "TerselyError": "errors",
    "UsageError": "errors",
    "compress": "compressor",
    "summarize": "summaries.summarizer",
}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("tersely.metrics")
    if name not in _MODULES:
        raise AttributeError(f"module 'tersely' has no attribute {name!r}")
    return getattr(import_module(f"tersely.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
