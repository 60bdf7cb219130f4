"""The methods that delete constituents: `markov-grammar`, `noisy-channel`, `decision-tree` and
`discourse-tree`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tersely.errors import UsageError


def check_trees(options: Mapping[str, Any]) -> None:
    if options["trees"] and not Path(options["trees"]).is_file():
        raise UsageError(f"The option trees is {options['trees']!r}, which is no file. Check the path.")


def check_discourse_tree(options: Mapping[str, Any]) -> None:
    check_trees(options)
    if options["leaves"] not in ("sentences", "clauses"):
        raise UsageError(f"The option leaves is {options['leaves']!r}. Choose 'sentences' or 'clauses'.")
    for name in ("rst", "rst_parser"):
        if options[name] and not Path(options[name]).expanduser().exists():
            raise UsageError(f"The option {name} is {options[name]!r}, which doesn't exist. Check the path.")
