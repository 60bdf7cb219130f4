"""Count a language model's tokens."""

import re
from collections.abc import Callable
from functools import lru_cache
from numbers import Integral
from os import PathLike
from pathlib import Path

from tersely.budget import Measure
from tersely.errors import ModelError, UsageError

Tokenizer = str | PathLike[str] | Callable[[str], int]

_FILE = "tokenizer.json"
_REMEMBERED_WORDS = 50_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def find_tokenizer(tokenizer: Tokenizer | None) -> str | Callable[[str], int] | None:
    """A function, a name on the hub, or a file's absolute path, which holds in a worker too."""
    if tokenizer is None or callable(tokenizer):
        return tokenizer
    if not isinstance(tokenizer, str | PathLike):
        raise UsageError(
            f"tokenizer is of type {type(tokenizer).__name__}. Give a name, a {_FILE}, or a function that "
            "counts, such as `lambda text: len(encoding.encode_ordinary(text))`."
        )
    path = Path(tokenizer).expanduser().absolute()
    file = path / _FILE if path.is_dir() else path
    if file.is_file():
        return str(file)
    if isinstance(tokenizer, PathLike) or tokenizer.endswith(".json") or tokenizer.startswith(tuple("/.~")):
        raise UsageError(f"tokenizer is {str(tokenizer)!r}, but there is no file {file}. Check the path.")
    return tokenizer


def tokenizer_file(tokenizer: str) -> Path:
    return Path(tokenizer) if Path(tokenizer).is_absolute() else _download(tokenizer)


@lru_cache
def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, _FILE))
    except Exception as error:
        raise ModelError(
            f"The tokenizer {name!r} is no file, and the Hugging Face hub gave no {_FILE} for it "
            f"({type(error).__name__}). Check the name, or give the path of that file."
        ) from error


def token_measure(tokenizer: str | Callable[[str], int]) -> Measure:
    if callable(tokenizer):
        return _measure(tokenizer)
    file = tokenizer_file(tokenizer)
    return _load(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _load(file: Path, modified: int) -> Measure:
    import tokenizers

    try:
        loaded = tokenizers.Tokenizer.from_str(file.read_text(encoding="utf-8-sig"))
    except Exception as error:
        raise ModelError(f"{file} is not a Hugging Face {_FILE}: {error}") from error
    # Many files ask for these, and then every text has the same length.
    loaded.no_truncation()
    loaded.no_padding()
    loaded.encode_special_tokens = True  # "<|endoftext|>" in a text is text

    def count(text: str) -> int:
        # Broken JSON may leave half an emoji, which the library refuses.
        return len(loaded.encode(_SURROGATE.sub("\ufffd", text), add_special_tokens=False))

    return _measure(count)


def _measure(count: Callable[[str], int]) -> Measure:
    alone = count("a")
    if not isinstance(alone, Integral):
        raise UsageError(
            f"The tokenizer returned a {type(alone).__name__}. It must return the number of tokens."
        )
    # The difference leaves out what a tokenizer adds to every text, such as a start token.
    return Measure(count, lru_cache(_REMEMBERED_WORDS)(lambda piece: max(count(f"a{piece}") - alone, 0)))
