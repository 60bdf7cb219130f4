"""Messages for people. They go to standard error, and whatever they quote stays plain text."""

import re
import sys
from typing import TextIO

# Control codes, and the marks that reorder a line on the screen.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# The library's messages use Python's names. In quotation marks or a path, such a word is the user's own.
_PYTHON_NAME = re.compile(
    r"""(?<![^\s(])(?:
        (?:max_words|max_chars|spacy_model|tsv_quoting|(?:text|id|article|abstract)_field)(?=[,.]?(?:\s|$))
        | (?:rate|scope|style|method|protect|workers|max_substitutions|min_overlap)(?=\ is\ |\ and\ max_)
    )""",
    re.VERBOSE,
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def say(message: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stderr
    encoding = stream.encoding or "utf-8"
    print(printable(message).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def report_error(error: Exception) -> None:
    say("Error: " + _PYTHON_NAME.sub(lambda match: "--" + match[0].replace("_", "-"), str(error)))
