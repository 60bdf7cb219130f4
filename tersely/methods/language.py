"""The language model that goes with a method's weights."""

import warnings

from tersely.language_model import LanguageModel, load_language_model
from tersely.methods.method import Setup


def language_model_for(setup: Setup) -> LanguageModel:
    """A model folder doesn't carry its language model along, and it is easy to forget to name it again."""
    loaded = load_language_model(setup.language_model)
    if setup.model and setup.language_model is None:
        trained_with = setup.model.training.get("language_model")
        if trained_with not in (None, loaded.fingerprint):
            warnings.warn(
                f"The model in {setup.model.path} was trained with another language model, and is now "
                "using the shipped one. Give the same language model as in training.",
                stacklevel=1,
            )
    return loaded
