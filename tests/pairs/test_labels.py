import pytest

from tersely.pairs.labels import match_units
from tersely.pairs.lossy import restore
from tersely.pairs.pair import parse_pair
from tersely.syntax.units import split_units


@pytest.mark.parametrize(
    ("text", "compression", "expected"),
    [
        ("On Monday, the firm's boss left.", "The firm left.", "00011011"),
        ("the cat and the dog ran", "the dog ran", "000111"),
        ("The cat ran.", "A kitten fled.", None),
    ],
)
def test_match_units(text, compression, expected):
    mask = match_units(split_units(text, 0, len(text)), compression)

    assert (mask and "".join(str(int(stays)) for stays in mask)) == expected


def test_the_lossy_copy_loses_its_marks_and_keeps_its_mask():
    fields = {"tokens": ["the", "<unk>", "bbc", "hired", "##"], "keep": [1, 0, 1, 1, 0]}

    pair = restore(parse_pair(fields | {"pos": ["DT", "NNP", "NNP", "VBD", "CD"]}))

    the, name, bbc, hired, number = pair.text.split()
    assert (the, bbc, hired, pair.keep) == ("The", "BBC", "hired", (True, False, True, True, False))
    assert name.istitle() and number[0].isdigit()
    assert restore(parse_pair(fields)).text == "the <unk> bbc hired ##"
