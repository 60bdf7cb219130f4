"""Parse both sides of pairs and align their trees: what every tree method learns from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tersely.pairs.lossy import restore
from tersely.pairs.pair import Pair
from tersely.syntax.parser import Parser
from tersely.trees.derivation import Derivation, derive
from tersely.trees.treebank import Treebank, make_tree

# Counts that add up over pairs. The last four give the line from a sentence's length to its compression's.
TALLY = (
    "pairs",
    "pairs_too_long",
    "pairs_without_derivation",
    "supplied_trees",
    "words",
    "kept_words",
    "words_squared",
    "words_times_kept",
)


@dataclass(frozen=True, slots=True)
class TextPair:
    """A sentence and its short versions, each with the user's tree if there is one."""

    texts: list[str]
    trees: list[str | None]


def as_texts(pair: Pair, treebank: Treebank) -> TextPair:
    """A mined pair is aligned with the abstract's own sentence, whose substitutions make it grammatical."""
    restored = restore(pair)
    shorts = list(pair.compressions)
    if pair.abstract_sentence:
        shorts = [pair.abstract_sentence]
    elif pair.keep is not None:
        shorts = [
            " ".join(token for token, stays in zip(restored.text.split(), pair.keep, strict=True) if stays)
        ]
    texts = [restored.text, *shorts]
    return TextPair(texts, [treebank.find(text) for text in texts])


def derive_pairs(pairs: Sequence[TextPair], parser: Parser, tally: Counter[str]) -> Iterator[Derivation]:
    """One for each reference. A sentence so long that it is parsed in pieces has none."""
    parsed = iter(parser.parse([text for pair in pairs for text in pair.texts], one_sentence=True))
    for pair in pairs:
        long, *shorts = (next(parsed) for _ in pair.texts)
        tally.update(pairs=len(shorts), supplied_trees=sum(map(bool, pair.trees)))
        tree = make_tree(long[0], pair.trees[0]) if len(long) == 1 else None
        for short, bracketed in zip(shorts, pair.trees[1:], strict=True):
            if tree is None or len(short) != 1:
                tally.update(pairs_too_long=1)
                continue
            derivation = derive(tree, make_tree(short[0], bracketed))
            words, kept = len(long[0].word_positions), len(short[0].word_positions)
            tally.update(
                pairs_without_derivation=int(not derivation.is_complete),
                words=words,
                kept_words=kept,
                words_squared=words * words,
                words_times_kept=words * kept,
            )
            yield derivation
