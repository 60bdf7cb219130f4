import pytest

from tersely.errors import UsageError
from tersely.pipelines.runner import Runner


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--runner=DaskRunner"], "can lose rows"),
        (["--runner=NoSuchRunner"], "NoSuchRunner"),
        (["--rate", "0.5"], "no option --rate"),
        (["more.csv"], "'more.csv' is no option"),
        (["--direct_num_workers=4"], "--workers"),
        (["--num_workers=many"], "refused an option"),
    ],
)
def test_wrong_beam_options_are_refused(arguments, message):
    with pytest.raises(UsageError, match=message):
        Runner(1, arguments)
