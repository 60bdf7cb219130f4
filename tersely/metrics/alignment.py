"""Which tokens of a source a compression keeps."""

from collections.abc import Sequence


def align(source: Sequence[str], compression: Sequence[str]) -> list[bool] | None:
    """Keep or drop for each token of the source, or None if the compression is no subsequence of it.

    Case is ignored, since a new first word gets a capital. Where repeated words allow several
    alignments, this is one with the fewest dropped spans. Ties go to the later word, since a determiner
    or preposition belongs with what follows it.
    """
    long, short = list(map(str.lower, source)), list(map(str.lower, compression))
    try:
        earliest = _earliest(long, short)
    except ValueError:
        return None
    latest = [len(long) - 1 - place for place in reversed(_earliest(long[::-1], short[::-1]))]
    if earliest != latest:
        choices = [
            [place for place in range(first, last + 1) if long[place] == token]
            for token, first, last in zip(short, earliest, latest, strict=True)
        ]
        earliest = _fewest_gaps([*choices, [len(long)]])
    kept = set(earliest)
    return [place in kept for place in range(len(long))]


def is_subsequence(source: Sequence[str], compression: Sequence[str]) -> bool:
    remaining = map(str.lower, source)
    return all(token in remaining for token in map(str.lower, compression))


def _earliest(long: list[str], short: list[str]) -> list[int]:
    place = -1
    return [place := long.index(token, place + 1) for token in short]


def _fewest_gaps(choices: list[list[int]]) -> list[int]:
    """gaps(j, p) = min(gaps(j - 1, p - 1), 1 + min of gaps(j - 1, q) over q < p)."""
    rows = [{-1: (0, -1)}]  # for each place of token j: the gaps so far, and the place of token j - 1
    for places in choices:
        before, row = rows[-1], {}
        waiting, jumps = sorted(before, reverse=True), []
        for place in places:
            while waiting and waiting[-1] < place:
                earlier = waiting.pop()
                jumps.append((before[earlier][0] + 1, earlier))
            jumps = [min(jumps, key=_preference)]
            step = [(before[place - 1][0], place - 1)] if place - 1 in before else []
            row[place] = min(jumps + step, key=_preference)
        rows.append(row)
    path = list(choices[-1])
    for row in reversed(rows[2:]):
        path.append(row[path[-1]][1])
    return path[:0:-1]


def _preference(option: tuple[int, int]) -> tuple[int, int]:
    gaps, place = option
    return gaps, -place
