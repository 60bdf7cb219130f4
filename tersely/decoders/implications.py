"""Simplify clauses by what follows from those of the form "a needs b"."""

from collections.abc import Sequence

from tersely.constraints import HARD, Clause


def is_need(clause: Clause) -> bool:
    return clause.penalty == HARD and len(clause.given) == 1 and len(clause.any_of) == 1


def simplify(clauses: Sequence[Clause], size: int) -> list[Clause]:
    """Clauses that allow the same compressions, at the same penalties.

    Units that must stay are said to, once. A need that follows from others goes: if each word of a quotation
    needs its head and the opening mark, only the topmost has to say the latter.
    """
    needs: list[dict[int, None]] = [{} for _ in range(size)]
    others, staying = [], []
    for clause in clauses:
        if is_need(clause):
            needs[clause.given[0]][clause.any_of[0]] = None
        elif clause.penalty == HARD and not clause.given and len(clause.any_of) == 1:
            staying.append(clause.any_of[0])
        else:
            others.append(clause)
    stays = _reach(needs, staying)

    for unit, own in enumerate(needs):
        needs[unit] = {} if unit in stays else {one: None for one in own if one not in stays and one != unit}
    for unit, own in enumerate(needs):
        for needed in list(own) if len(own) > 1 else ():
            del own[needed]
            if needed not in _reach(needs, [unit]):
                own[needed] = None

    simple = [Clause((), (unit,), "implied") for unit in stays]
    simple += [Clause((unit,), (needed,), "implied") for unit, own in enumerate(needs) for needed in own]
    return simple + [
        clause._replace(given=[unit for unit in clause.given if unit not in stays] or clause.given[:1])
        for clause in others
        if stays.isdisjoint(clause.any_of)
    ]


def _reach(needs: list[dict[int, None]], starts: list[int]) -> set[int]:
    reached, pending = set(starts), list(starts)
    while pending:
        for needed in needs[pending.pop()]:
            if needed not in reached:
                reached.add(needed)
                pending.append(needed)
    return reached
