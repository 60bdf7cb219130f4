"""Hashes of the sentences that a model was trained on, so that test pairs among them can be found."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tersely.errors import ModelError

FILE_NAME = "training_sentences.npy"


def sentence_hash(text: str) -> int:
    """The same for a sentence whatever its case, punctuation and tokenization."""
    letters = re.sub(r"[\W_]+", "", text.casefold())
    return int.from_bytes(hashlib.blake2b(letters.encode(), digest_size=8).digest(), "little")


def write_hashes(folder: Path, hashes: Iterable[int]) -> None:
    np.save(folder / FILE_NAME, np.unique(np.fromiter(hashes, np.uint64)))


def read_hashes(folder: Path) -> NDArray[np.uint64]:
    """Sorted. A shipped model has none."""
    path = folder / FILE_NAME
    try:
        return np.load(path) if path.exists() else np.empty(0, np.uint64)
    except (ValueError, EOFError) as error:
        raise ModelError(f"{path} is damaged: {error}. Train the model again.") from error
