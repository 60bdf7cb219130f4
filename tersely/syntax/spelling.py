"""Spell units the way the parser saw text in training."""

from tersely.syntax.units import Kind, Unit, is_address

_PLAIN = str.maketrans(
    {
        "´": "'",
        "ʼ": "'",
        "’": "'",
        "‘": "'",
        "\u00ad": None,
        "\u200b": None,
        "\u200e": None,
        "\u200f": None,
        "\ufeff": None,
        "\0": None,
    }
)
_MARKS = {
    **dict.fromkeys(["``", "''", "“", "”", "„", "«", "»"], '"'),
    **dict.fromkeys(["`", "‘", "’"], "'"),
    **dict.fromkeys(["—", "―", "–", "---"], "--"),
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "…": "..."},
    **{"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]"},
}
# Written in capitals for emphasis, these would be tagged as names.
_EMPHATIC = frozenset("NOT NO NEVER IF UNLESS ONLY MUST DO DON'T CANNOT WITHOUT AND OR ALL".split())
_LONGEST_WORD = 48


def spell(units: list[Unit]) -> list[str]:
    """One form a unit, with no white space in it."""
    forms = [unit.text if unit.text.isalnum() else _plain(unit) for unit in units]
    shouted: list[int] = []
    for index, form in enumerate(forms):
        if len(form) > _LONGEST_WORD:
            forms[index] = form = form[:_LONGEST_WORD]
        if form.isupper():
            shouted.append(index)
        elif shouted and form != form.upper():
            _recase(forms, shouted)
            shouted = []
    _recase(forms, shouted)
    return forms


def _plain(unit: Unit) -> str:
    if unit.kind is Kind.CITATION:
        return "]"
    if is_address(unit.text):
        return "Website"  # left as it is, the parser takes it for punctuation
    form = _MARKS.get(unit.text) or "".join(unit.text.translate(_PLAIN).split())
    return form.encode(errors="replace").decode() or "_"  # a lone surrogate can't be hashed


def _recase(forms: list[str], shouted: list[int]) -> None:
    """The parser misses one negation in eight in text that is all capitals."""
    for index in shouted:
        if forms[index] in _EMPHATIC or (len(shouted) >= 4 and forms[index] != "I"):
            first = index == 0 or forms[index - 1] in ".!?"
            forms[index] = forms[index].capitalize() if first else forms[index].lower()
