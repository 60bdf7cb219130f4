"""The methods that delete constituents: `markov-grammar`, `noisy-channel` and `decision-tree`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tersely.errors import UsageError


def check_trees(options: Mapping[str, Any]) -> None:
    if options["trees"] and not Path(options["trees"]).is_file():
        raise UsageError(f"The option trees is {options['trees']!r}, which is no file. Check the path.")
