"""The metrics of `tersely evaluate`, by name. A new one is a module and a line here."""

from collections.abc import Callable, Sequence
from functools import partial

from tersely.errors import UsageError
from tersely.metrics import rouge
from tersely.metrics.example import Example, Statistic
from tersely.metrics.rate_chars import measure as rate_chars
from tersely.metrics.rate_words import measure as rate_words
from tersely.metrics.relation_f1 import measure_all as relation_f1
from tersely.metrics.ssa import measure as ssa
from tersely.metrics.token_f1 import measure as token_f1
from tersely.metrics.token_f1_micro import measure as token_f1_micro
from tersely.metrics.token_f1_unclipped import measure as token_f1_unclipped
from tersely.metrics.word_accuracy import measure as word_accuracy

RATE = "rate_words"
RATES = (RATE, "rate_chars")
PARSED = "relation_f1"

_BY_TOKENS: dict[str, Callable[[Example], Statistic]] = {
    "token_f1": token_f1,
    "token_f1_unclipped": token_f1_unclipped,
    "token_f1_micro": token_f1_micro,
    "word_accuracy": word_accuracy,
    "ssa": ssa,
    "rate_words": rate_words,
    "rate_chars": rate_chars,
}
ROUGE: dict[str, Callable[[Example], Statistic]] = {
    "rouge_1": partial(rouge.measure, "rouge1"),
    "rouge_2": partial(rouge.measure, "rouge2"),
    "rouge_l": partial(rouge.measure, "rougeL"),
}

# The tables' order: those that papers most often report come first.
NAMES = tuple(dict.fromkeys(["token_f1", PARSED, "ssa", *_BY_TOKENS, *ROUGE]))
_GROUPS = {"tokens": tuple(_BY_TOKENS), "rouge": tuple(ROUGE)}


def choose_metrics(asked: Sequence[str]) -> tuple[str, ...]:
    """In the order asked, and always with the rate. Asking for none gives all."""
    names = [name for one in asked or NAMES for name in _GROUPS.get(one, (one,))]
    for name in names:
        if name not in NAMES:
            raise UsageError(
                f"There is no metric {name!r}. Choose among {', '.join(NAMES)}, "
                f"or the groups {' and '.join(_GROUPS)}."
            )
    return tuple(dict.fromkeys([*names, RATE]))


def measure(name: str, examples: Sequence[Example], spacy_model: str | None = None) -> list[Statistic]:
    if name == PARSED:
        return relation_f1(examples, spacy_model)
    return list(map((_BY_TOKENS | ROUGE)[name], examples))
