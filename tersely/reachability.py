"""Follow the links between sentences."""

from collections.abc import Container, Iterable, Mapping


def reach(starts: Iterable[int], edges: Mapping[int, Iterable[int]], known: Container[int] = ()) -> set[int]:
    """The starts and all that their edges lead to. What is known is left out, and not followed."""
    pending, found = list(starts), set()
    while pending:
        if (at := pending.pop()) not in found and at not in known:
            found.add(at)
            pending += edges.get(at, ())
    return found
