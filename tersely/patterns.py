"""The regular expressions that `protect` takes."""

import re
from collections.abc import Iterable

from tersely.errors import UsageError

Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]


def compile_patterns(protect: Patterns) -> list[re.Pattern[str]]:
    patterns = []
    for given in (
        protect if isinstance(protect, Iterable) and not isinstance(protect, str) else filter(None, [protect])
    ):
        source = given
        if isinstance(given, re.Pattern):  # its flags must survive in the settings
            flags = "".join(letter for letter in "aimsx" if given.flags & re.RegexFlag[letter.upper()])
            source = f"(?{flags}){given.pattern}" if flags else given.pattern
        if not isinstance(source, str):
            raise UsageError(f"protect is given {given!r}. It takes regular expressions, as strings.")
        try:
            patterns.append(re.compile(source))
        except re.error as error:
            raise UsageError(
                f"protect is given {source!r}, which is no regular expression: {error}."
            ) from None
    return patterns
