"""Check the options of `ilp` when a compressor is made, before any model loads."""

import math
from collections.abc import Mapping
from typing import Any

from tersely.errors import UsageError
from tersely.methods.ilp.linear import parse_constraint


def check(options: Mapping[str, Any]) -> None:
    if options["solver"] not in ("compiled", "pulp"):
        raise UsageError(f"The option solver is {options['solver']!r}. Choose 'compiled' or 'pulp'.")
    if not 0 < options["time_limit"] < math.inf:
        raise UsageError(f"The option time_limit is {options['time_limit']!r}. Give seconds, above 0.")
    for name in ("constraints", "lp_folder"):
        if options[name] and options["solver"] != "pulp":
            raise UsageError(f"The option {name} needs the other solver. Add the option solver=pulp.")
    for constraint in options["constraints"]:
        parse_constraint(constraint)
