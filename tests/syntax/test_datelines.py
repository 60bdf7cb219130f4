import pytest

from tersely.syntax.boundaries import dateline_length
from tersely.syntax.units import split_units


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("New Delhi, Feb 5 Congress has defended its role.", 5),
        ("Friday, March 3 I cannot sign the contract.", 0),
        ("Before Easter, March 3 I cannot sign the contract.", 0),
    ],
)
def test_only_a_place_and_a_date_make_a_dateline(text, units):
    assert dateline_length(split_units(text, 0, len(text))) == units
