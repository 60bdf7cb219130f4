"""How long a text may be. docs/limits.md says what the longest costs."""

from tersely.errors import InputError

MOST_CHARACTERS = 12_000_000
MOST_LINES = 600_000  # in Markdown, a table's cell counts as one
MOST_UNITS = 3_000_000  # words and marks, of the prose
MOST_SENTENCES = 250_000
MOST_SENTENCE_UNITS = 50_000


def check_limit(what: str, found: int, limit: int, remedy: str = "Split it.") -> None:
    """`what` has a place for the count."""
    if found > limit:
        raise InputError(f"{what.format(f'{found:,}')}, and the limit is {limit:,}. {remedy}")
