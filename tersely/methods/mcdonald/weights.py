"""The stored weights: for each style, a half-precision number in each slot, in one `.npz` file."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from tersely.decoders.automaton import Array
from tersely.errors import ModelError
from tersely.methods.mcdonald.gaps import SLOTS
from tersely.methods.model_folder import ModelFolder

WEIGHTS = "weights.npz"


def encode_weights(styles: Mapping[str, Array]) -> bytes:
    content = io.BytesIO()
    arrays: dict[str, Any] = {style: weights.astype("<f2") for style, weights in styles.items()}
    np.savez_compressed(content, **arrays)
    return content.getvalue()


@lru_cache(maxsize=4)
def read_weights(model: ModelFolder, style: str) -> Array:
    try:
        with np.load(io.BytesIO(model.read(WEIGHTS)), allow_pickle=False) as stored:
            weights = stored[style].astype(float)
        if weights.shape != (SLOTS,) or not np.isfinite(weights).all():
            raise ValueError(f"it must hold {SLOTS} finite numbers for each style")
    except (ValueError, KeyError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"{model.path / WEIGHTS} is damaged: {error!r}. Train the model again.") from error
    return weights
