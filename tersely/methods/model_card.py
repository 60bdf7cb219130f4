"""The README.md of a trained model."""

import re
from typing import Any


def write_card(method: str, training: dict[str, Any]) -> str:
    facts = [
        f"- {name}: {_literal(value)}" for name, value in training.items() if name not in ("data", "dev")
    ]
    data = [
        f"- {_literal(one['file'])}: {one['pairs']:,} pairs, for {' and '.join(one['styles'])}"
        for one in training["data"]
    ]
    lines = [
        f"# A Tersely model for the method `{method}`",
        f"Use it with `--method {method} --model DIR`. It inherits the terms of its data, and of the "
        "model that it started from. `model.json` has the same facts as data.",
        "## Training",
        "\n".join(facts),
        "## Data",
        "\n".join(data),
    ]
    if scores := training.get("dev"):
        lines += ["## Token F1 on the dev pairs", "With guards, and with no budget."]
        lines.append("\n".join(f"- {name}: {score:.3f}" for name, score in scores.items()))
    return "\n\n".join(lines) + "\n"


def _literal(value: object) -> str:
    """A code span, in which a file name can't turn into a link or a tag."""
    text = " ".join(str(value).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
