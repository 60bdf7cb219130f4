"""N-gram language models: estimate them, store them as ARPA, and score a sentence's subsequences."""

from tersely.language_model.loading import load_language_model
from tersely.language_model.model import LanguageModel

__all__ = ["LanguageModel", "load_language_model"]
