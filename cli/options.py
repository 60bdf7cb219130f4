"""Options that commands share. They carry the names of the Python interface."""

import json
from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from tersely.cli.remote_models import stage
from tersely.errors import UsageError
from tersely.records.decoding import find_encoding


class TsvQuoting(StrEnum):
    AUTO = "auto"
    CSV = "csv"
    NONE = "none"


# The budget
Rate = Annotated[float | None, Option(metavar="SHARE", help="Share of the words to keep, such as 0.6.")]
MaxWords = Annotated[int | None, Option(metavar="N", help="Keep at most this many words.")]
MaxChars = Annotated[int | None, Option(metavar="N", help="Keep at most this many characters.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Keep at most this many of --tokenizer's tokens.")]
Scope = Annotated[str, Option(metavar="document|sentence", help="What the budget applies to.")]

# The compressor
Method = Annotated[str, Option(metavar="NAME", help="How to choose the words.")]
Model = Annotated[
    str | None, Option(metavar="DIR", callback=stage, help="A model that `tersely train` wrote.")
]
Style = Annotated[str, Option(metavar="edit|headline", help="Trim as an editor does, or keep only the core.")]
Guards = Annotated[bool, Option(help="Keep negations, hedges, numbers and names intact.")]
Protect = Annotated[list[str] | None, Option(metavar="REGEX", help="Matches always stay. May be repeated.")]
Discourse = Annotated[
    bool, Option("--discourse", help="Keep what ties sentences together, and what pronouns refer to.")
]
Markup = Annotated[str, Option(metavar="text|markdown", help="With markdown, only prose is compressed.")]
Tokenizer = Annotated[
    str | None,
    Option(metavar="NAME|FILE", callback=stage, help="A name on the Hugging Face hub, or a tokenizer.json."),
]
Pretokenized = Annotated[
    bool, Option("--pretokenized", help="Tokens are separated by spaces, one sentence a line.")
]
LanguageModel = Annotated[
    str | None,
    Option(metavar="DIR|FILE", callback=stage, help="What `tersely lm` wrote, or an ARPA or KenLM file."),
]
SpacyModel = Annotated[
    str | None, Option(metavar="NAME|DIR", callback=stage, help="The spaCy model that parses.")
]
MethodOptions = Annotated[
    list[str] | None,
    Option("--option", metavar="NAME=VALUE", help="One of the method's own options. May be repeated."),
]

# Reading a collection
TextField = Annotated[str | None, Option(metavar="FIELD", help="The field with the text.  [default: text]")]
IdField = Annotated[
    str | None, Option(metavar="FIELD", help="The field with the id.  [default: id, or else file and row]")
]
Columns = Annotated[
    str | None, Option(metavar="A,B", help="The input's other columns to keep.  [default: all]")
]
Quoting = Annotated[
    TsvQuoting, Option(help="Whether quotation marks in TSV wrap cells (csv) or are text (none).")
]
Encoding = Annotated[
    str,
    Option(
        metavar="NAME",
        callback=find_encoding,
        help="The encoding of input with no byte-order mark, such as cp1252.",
    ),
]

# Seeing the result
Diff = Annotated[bool, Option("--diff", help="Print the source, with the deletions marked.")]
Explain = Annotated[bool, Option("--explain", help="Print why each word was kept or dropped.")]

# Running a pipeline
Output = Annotated[str | None, Option("--output", "-o", metavar="DIR", help="The folder for the result.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a finished result, once the new one is whole.")
]
Workers = Annotated[
    int | None, Option(metavar="N", min=1, help="Local worker processes.  [default: the cores]")
]
TimeLimit = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help="Reject a document that takes longer. One of over 1 MB gets this long for each MB.  "
        "[default: 600]",
    ),
]


def split_columns(columns: str | None) -> list[str] | None:
    return None if columns is None else [name.strip() for name in columns.split(",") if name.strip()]


def split_method_options(given: list[str] | None) -> dict[str, Any]:
    """A value is JSON, or else a string."""
    options = {}
    for option in given or ():
        name, equals, value = option.partition("=")
        if not equals:
            raise UsageError(f"--option is {option!r}. Give NAME=VALUE, such as seed=1.")
        try:
            options[name] = json.loads(value)
        except ValueError:
            options[name] = value
    return options
