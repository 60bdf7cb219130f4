"""The part of training that the tree methods share: from corpora to derivations."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tersely.errors import InputError
from tersely.methods.training import TrainingRun
from tersely.methods.trees.store import BOTH_STYLES
from tersely.syntax.boundaries import LONGEST_PIECE
from tersely.trees.derivation import Derivation
from tersely.trees.pairs import as_texts, derive_pairs
from tersely.trees.treebank import Treebank

NO_RULES = (
    "No pair gave a rule to learn from. A pair needs a sentence of two words or more, and at most "
    f"{LONGEST_PIECE} words and marks."
)
_PARSED_TOGETHER = 250


class Derivations:
    """Each pair's style and derivation. Once they have all been read, `tallies` is complete."""

    def __init__(self, run: TrainingRun) -> None:
        self.tallies: dict[str, Counter[str]] = defaultdict(Counter)
        self._run = run

    def __iter__(self) -> Iterator[tuple[str, Derivation]]:
        treebank = Treebank(self._run.options["trees"])
        has_rules = False
        for corpus in self._run.corpora:
            style = corpus.styles[0] if len(corpus.styles) == 1 else BOTH_STYLES
            for start in range(0, len(corpus.pairs), _PARSED_TOGETHER):
                self._run.report(f"Parsing {corpus.name}", start, len(corpus.pairs))
                pairs = [as_texts(pair, treebank) for pair in corpus.pairs[start : start + _PARSED_TOGETHER]]
                for derivation in derive_pairs(pairs, self._run.parser, self.tallies[style]):
                    has_rules |= any(len(rule.keep) > 1 for rule in derivation.rules)
                    yield style, derivation
        if not has_rules:
            raise InputError(NO_RULES)
