"""Messages for people. They go to standard error, and whatever they quote stays plain text."""

import re
import sys
from typing import TextIO

from tersely.viewing.edits import printable

# The library's messages use Python's names. In quotation marks or a path, such a word is the user's own.
_PYTHON_NAME = re.compile(
    r"""(?<![^\s(])(?:
        (?:max_(?:words|chars|tokens|cps)|spacy_model|tsv_quoting|(?:text|id|article|abstract)_field)
            (?=[,.]?(?:\s|$))
        | (?:rate|scope|style|method|protect|workers|max_substitutions|min_overlap
            |markup|tokenizer|time_limit)(?=\ is\ |\ and\ max_)
    )""",
    re.VERBOSE,
)


def say(message: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stderr
    encoding = stream.encoding or "utf-8"
    print(printable(message).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def report_error(error: Exception) -> None:
    say("Error: " + _PYTHON_NAME.sub(lambda match: "--" + match[0].replace("_", "-"), str(error)))
