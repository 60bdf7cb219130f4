"""Lexicalized head-driven Markov rules (Galley and McKeown 2007, section 2.2), and their counts.

A synchronous rule is cut into one decision for each child, outward from the head:

    P(rule) = P_head(keep head | head, ancestors)
              * product of P_left(keep modifier | modifier, nearer siblings and their decisions,
                                                  head and its decision, ancestors)
              * the same product of P_right
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import pyarrow as pa

from tersely.errors import UsageError
from tersely.schemas.tables import versioned
from tersely.trees.derivation import Derivation
from tersely.trees.tree import Tree

HEAD, LEFT, RIGHT = "head", "left", "right"
ALL = "all"
MOST_CONTEXT = 3
LEXICALIZATIONS = {"none": (), "tag": ("tag",), "word": ("word",), "full": ("tag", "word")}

Context = tuple[str, ...]
History = tuple[bool, ...]


@dataclass(frozen=True)
class Markovization:
    """What a decision may depend on. The defaults are the paper's choice."""

    siblings: int | str = 1  # or ALL, for no Markov assumption
    ancestors: int = 1
    head_lexicalization: str = "full"
    modifier_lexicalization: str = "full"

    def __post_init__(self) -> None:
        orders = list(range(MOST_CONTEXT + 1))
        choices: list[list[Any]] = [[*orders, ALL], orders, list(LEXICALIZATIONS), list(LEXICALIZATIONS)]
        for (name, value), allowed in zip(asdict(self).items(), choices, strict=True):
            if value not in allowed:
                raise UsageError(
                    f"--{name.replace('_', '-')} is {value!r}. Choose one of {', '.join(map(str, allowed))}."
                )

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Markovization":
        """Those that are missing or None take their defaults."""
        given = {one.name: options[one.name] for one in fields(cls) if options.get(one.name) is not None}
        if given.get("siblings") in [str(order) for order in range(MOST_CONTEXT + 1)]:
            given["siblings"] = int(given["siblings"])
        return cls(**given)

    @property
    def order(self) -> int:
        """How many siblings have columns of their own."""
        return 0 if isinstance(self.siblings, str) else self.siblings

    @property
    def head_columns(self) -> list[str]:
        """In the order of `head_context`. Smoothing sheds them from the end."""
        return ["head", *self._ancestor_columns, *(f"head_{one}" for one in self._head_parts)]

    @property
    def modifier_columns(self) -> list[str]:
        """In the order of `modifier_context`."""
        columns = ["side", "modifier", "head", "head_decision", *self._ancestor_columns]
        for distance in range(1, self.order + 1):
            columns += [f"sibling_{distance}_decision", f"sibling_{distance}"]
        columns += ["whole_rule"] * (self.siblings == ALL)
        return columns + [f"{owner}_{part}" for owner, part in self._lexical_parts]

    @property
    def schema(self) -> pa.Schema:
        columns = [pa.field(name, pa.string()) for name in ("style", *self.modifier_columns)]
        return versioned("rules", [*columns, pa.field("kept", pa.int64()), pa.field("dropped", pa.int64())])

    def head_context(self, phrase: Tree) -> Context:
        head = phrase.children[phrase.head]
        return (head.label, *self._ancestors(phrase), *(getattr(head, part) for part in self._head_parts))

    def modifier_context(self, phrase: Tree, at: int, history: History) -> Context:
        """`history` has the head's decision first, and ends with those of the nearer siblings."""
        nodes = {"head": phrase.children[phrase.head], "modifier": phrase.children[at]}
        inward = 1 if at < phrase.head else -1
        context = [LEFT if at < phrase.head else RIGHT, nodes["modifier"].label, nodes["head"].label]
        context += [_decision(history[0]), *self._ancestors(phrase)]
        for distance in range(1, self.order + 1):
            if distance < abs(at - phrase.head):
                context += [_decision(history[-distance]), phrase.children[at + inward * distance].label]
            else:
                context += ["", ""]
        if self.siblings == ALL:
            context.append(whole_rule(phrase, history) if len(history) == _step(phrase, at) else "")
        return (*context, *(getattr(nodes[owner], part) for owner, part in self._lexical_parts))

    @property
    def _head_parts(self) -> tuple[str, ...]:
        return LEXICALIZATIONS[self.head_lexicalization]

    @property
    def _lexical_parts(self) -> list[tuple[str, str]]:
        owners = {"modifier": LEXICALIZATIONS[self.modifier_lexicalization], "head": self._head_parts}
        return [(owner, part) for part in ("tag", "word") for owner in owners if part in owners[owner]]

    @property
    def _ancestor_columns(self) -> list[str]:
        return [f"ancestor_{height}" for height in range(1, self.ancestors + 1)]

    def _ancestors(self, phrase: Tree | None) -> list[str]:
        labels = []
        for _ in range(self.ancestors):
            labels.append(phrase.label if phrase else "")
            phrase = phrase and phrase.parent
        return labels


def outward(phrase: Tree) -> list[int]:
    """The order of the decisions: the head, its left modifiers, then its right ones."""
    return [*range(phrase.head, -1, -1), *range(phrase.head + 1, len(phrase.children))]


def _step(phrase: Tree, at: int) -> int:
    return phrase.head - at if at < phrase.head else at


def whole_rule(phrase: Tree, history: History) -> str:
    """Every child, with the decisions so far: `DT -JJ +NN* PP`. The star marks the head."""
    signs = {at: "+" if stays else "-" for at, stays in zip(outward(phrase), history, strict=False)}
    return " ".join(
        signs.get(at, "") + child.label + "*" * (at == phrase.head)
        for at, child in enumerate(phrase.children)
    )


def _decision(stays: bool) -> str:
    return "keep" if stays else "drop"


def count_rules(derivations: Iterable[tuple[str, Derivation]], markovization: Markovization) -> pa.Table:
    """A row for each style and context. A head's row has nulls where only modifiers have context."""
    counts: Counter[tuple[str, bool, Context, bool]] = Counter()
    for style, derivation in derivations:
        for rule in derivation.rules:
            if len(rule.keep) > 1:  # an only child stays with its parent
                order = outward(rule.phrase)
                history = tuple(rule.keep[at] for at in order)
                counts[style, True, markovization.head_context(rule.phrase), history[0]] += 1
                for step, at in enumerate(order[1:], 1):
                    context = markovization.modifier_context(rule.phrase, at, history[:step])
                    counts[style, False, context, history[step]] += 1
    columns = {True: markovization.head_columns, False: markovization.modifier_columns}
    rows = [
        {"style": style, "side": HEAD, "kept": count * stays, "dropped": count * (not stays)}
        | dict(zip(columns[is_head], context, strict=True))
        for (style, is_head, context, stays), count in counts.items()
    ]
    return sum_rules([pa.Table.from_pylist(rows, markovization.schema)])


def sum_rules(tables: Sequence[pa.Table]) -> pa.Table:
    """One row for each context, in sorted order, so that equal counts give equal bytes."""
    schema = tables[0].schema
    keys = schema.names[:-2]
    groups = pa.concat_tables(tables).group_by(keys, use_threads=False)
    summed = groups.aggregate([("kept", "sum"), ("dropped", "sum")]).sort_by(
        [(key, "ascending") for key in keys]
    )
    return pa.table(
        [summed[name] for name in (*keys, "kept_sum", "dropped_sum")], schema=schema
    ).combine_chunks()
