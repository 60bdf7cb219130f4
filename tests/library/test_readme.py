import doctest
from pathlib import Path


def test_the_readmes_example_is_what_the_product_prints():
    outcome = doctest.testfile(
        str(Path(__file__).parents[2] / "README.md"), module_relative=False, encoding="utf-8"
    )

    assert outcome.attempted and not outcome.failed
