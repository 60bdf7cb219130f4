"""Guards: constraints that keep a compression grammatical and true. docs/guards.md lists them."""

from tersely.constraints import Constraints
from tersely.guards.articles import guard_articles
from tersely.guards.clause_links import guard_clause_links
from tersely.guards.conditions import guard_conditions
from tersely.guards.coordination import guard_coordination
from tersely.guards.grammar import guard_grammar
from tersely.guards.hedges import guard_hedges
from tersely.guards.idioms import guard_idioms
from tersely.guards.instructions import guard_instructions
from tersely.guards.names import guard_names
from tersely.guards.negation import guard_negation
from tersely.guards.neighbours import guard_neighbours
from tersely.guards.numbers import guard_numbers
from tersely.guards.promotion import guard_heads
from tersely.guards.punctuation import guard_punctuation
from tersely.guards.reductions import free_partitives, free_relatives
from tersely.guards.selectors import guard_selectors
from tersely.guards.tree import WordTree
from tersely.guards.word_order import guard_word_order
from tersely.syntax.sentence import Sentence

_GUARDS = (
    free_partitives,  # these two come first, since they change the tree
    free_relatives,
    guard_heads,
    guard_grammar,
    guard_idioms,
    guard_coordination,
    guard_negation,
    guard_hedges,
    guard_conditions,
    guard_instructions,
    guard_numbers,
    guard_names,
    guard_selectors,
    guard_neighbours,
    guard_word_order,
    guard_clause_links,
    guard_articles,
    guard_punctuation,
)


def guard(sentence: Sentence, constraints: Constraints) -> None:
    """The sentence must have a word in it."""
    tree = WordTree(sentence)
    for add in _GUARDS:
        add(tree, constraints)
