"""The registry of methods. A new method is one module, and one line here."""

import hashlib
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tersely.errors import TerselyError, UsageError
from tersely.methods.ilp.options import check as check_ilp
from tersely.methods.model_folder import SHIPPED, ModelFolder, open_model
from tersely.methods.trees import check_discourse_tree, check_trees

if TYPE_CHECKING:
    from tersely.methods.method import Method, Setup
    from tersely.methods.training import Trained, TrainingRun


@dataclass(frozen=True)
class _Entry:
    module: str
    class_name: str
    trainer: str | None = None  # a module with a function `train`
    training_options: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    language_model: bool = False  # whether it reads one
    check: Callable[[Mapping[str, Any]], None] | None = None  # for the options' values
    borrows: str | None = None  # a method whose models serve this one too


_ILP = _Entry(
    "ilp.scoring",
    "Ilp",
    "ilp.training",
    options={"solver": "compiled", "time_limit": 60.0, "constraints": [], "lp_folder": ""},
    language_model=True,
    check=check_ilp,
)
_METHODS = {
    "neural": _Entry(
        "neural.scoring",
        "Neural",
        "neural.training",
        dict.fromkeys(["model", "base", "layers", "inner_width", "teacher"]) | {"epochs": 3},
    ),
    "word-based": _Entry("word_based.scoring", "WordBased", "word_based.training", language_model=True),
    "mcdonald": _Entry(
        "mcdonald.scoring",
        "McDonald",
        "mcdonald.training",
        {"epochs": 3, "loss": "words", "language_model_feature": False},
        language_model=True,
    ),
    "ilp": _ILP,
    "discourse-ilp": replace(
        _ILP, module="ilp.discourse", class_name="DiscourseIlp", trainer="ilp.discourse"
    ),
    "markov-grammar": _Entry(
        "trees.markov_grammar",
        "MarkovGrammar",
        "trees.markov_grammar",
        dict.fromkeys(["trees", "siblings", "ancestors", "head_lexicalization", "modifier_lexicalization"]),
        {"trees": ""},
        check=check_trees,
    ),
    "noisy-channel": _Entry(
        "trees.noisy_channel",
        "NoisyChannel",
        "trees.noisy_channel",
        {"trees": None},
        {"trees": ""},
        language_model=True,
        check=check_trees,
    ),
    "decision-tree": _Entry(
        "trees.decision_tree",
        "DecisionTree",
        "trees.decision_tree_training",
        {"trees": None},
        {"trees": ""},
        check=check_trees,
    ),
    "discourse-tree": _Entry(
        "trees.discourse_tree",
        "DiscourseTree",
        "trees.noisy_channel",
        {"trees": None},
        {"trees": "", "rst": "", "rst_parser": "", "leaves": "sentences"},
        language_model=True,
        check=check_discourse_tree,
        borrows="noisy-channel",
    ),
    "keep-all": _Entry("baselines", "KeepAll"),
    "lead": _Entry("baselines", "Lead"),
    "random": _Entry("baselines", "Random", options={"seed": 0}),
}
NAMES = tuple(_METHODS)
BASELINES = ("keep-all", "lead", "random")
WITH_LANGUAGE_MODEL = tuple(name for name, entry in _METHODS.items() if entry.language_model)


def check_options(name: str, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The method's options, with their defaults."""
    if name not in NAMES:
        raise UsageError(f"method is {name!r}. Choose one of {', '.join(NAMES)}.")
    if not isinstance(options, Mapping | None):
        raise UsageError(f"options is {options!r}. It must be a dictionary.")
    defaults = _METHODS[name].options
    for key, value in (options or {}).items():
        if key not in defaults:
            raise UsageError(
                f"The method {name} has no option {key!r}. It has {', '.join(defaults) or 'none'}."
            )
        if type(value) is not type(defaults[key]) and (type(value), type(defaults[key])) != (int, float):
            raise UsageError(
                f"The option {key} is {value!r}. It must be of type {type(defaults[key]).__name__}."
            )
    chosen = deepcopy({**defaults, **(options or {})})
    if check := _METHODS[name].check:
        check(chosen)
    return chosen


def find_model(name: str, folder: str | None) -> ModelFolder | None:
    """The user's model, or else the shipped one."""
    if _METHODS[name].trainer is None:
        if folder is not None:
            raise UsageError(
                f"The method {name} takes no model. Leave the model out, or choose another method."
            )
        return None
    lender = _METHODS[name].borrows or name
    model = open_model(SHIPPED / lender if folder is None else Path(folder))
    if model.method == "rst":
        raise UsageError(
            f"{model.path} is an RST parser. Give it to discourse-tree as the option rst_parser."
        )
    if model.method not in (name, lender):
        raise UsageError(f"The model in {model.path} is for the method {model.method}, not {name}.")
    return model


def find_language_model(name: str, path: str | PathLike[str] | None) -> str | None:
    """An absolute path, which holds in a worker too."""
    if path is None:
        return None
    if name not in WITH_LANGUAGE_MODEL:
        raise UsageError(
            f"The method {name} reads no language model. Leave it out, or choose another method."
        )
    place = Path(path).expanduser().absolute()
    if not place.exists():
        raise UsageError(f"language_model is {str(path)!r}, which doesn't exist. Check the path.")
    return str(place)


def fingerprint_options(name: str, options: Mapping[str, Any]) -> dict[str, str]:
    """A hash of what the options name. A bad file must stop a job here, and not have each row rejected."""
    hashes = {}
    if trees := options.get("trees"):
        from tersely.trees.treebank import load_treebank

        load_treebank(trees)
        hashes["trees"] = hashlib.sha256(Path(trees).read_bytes()).hexdigest()
    if name == "discourse-tree":
        from tersely.discourse.rst import alignment, parser

        hashes["rst"] = parser.find_parser(options["rst_parser"]).fingerprint
        if options["rst"]:
            hashes["rst trees"] = alignment.load_rst_trees(options["rst"]).fingerprint
    return hashes


def model_method(folder: str | PathLike[str]) -> str:
    return open_model(Path(folder)).method


def find_trainer(
    name: str, options: Mapping[str, Any]
) -> tuple[Callable[["TrainingRun"], "Trained"], dict[str, Any]]:
    """The method's trainer, and its training options with their defaults."""
    learners = [known for known, entry in _METHODS.items() if entry.trainer]
    if name not in learners:
        raise UsageError(f"method is {name!r}. Those that can be trained are: {', '.join(learners)}.")
    entry = _METHODS[name]
    for key in options.keys() - entry.training_options.keys():
        raise UsageError(f"Training {name} takes no --{key.replace('_', '-')}. Leave it out.")
    try:
        module = import_module(f"{__name__}.{entry.trainer}")
    except ModuleNotFoundError as error:
        raise TerselyError(
            f"Training {name} needs {error.name}. Install it with: pip install 'tersely[train]'"
        ) from error
    return module.train, {**entry.training_options, **options}


def build(name: str, setup: "Setup") -> "Method":
    entry = _METHODS[name]
    return getattr(import_module(f"{__name__}.{entry.module}"), entry.class_name)(setup)
