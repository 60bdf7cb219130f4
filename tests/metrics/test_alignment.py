from itertools import compress, groupby, product

from hypothesis import given, settings
from hypothesis import strategies as st

from tersely.metrics.alignment import align, is_subsequence


def dropped_spans(keep):
    return sum(not kept for kept, _ in groupby(keep))


@given(st.text("abc", max_size=8), st.text("abc", max_size=5))
@settings(deadline=None, derandomize=True, max_examples=400)
def test_it_has_as_few_dropped_spans_as_enumeration_finds(source, short):
    masks = [m for m in product([False, True], repeat=len(source)) if "".join(compress(source, m)) == short]
    keep = align(source, short)
    assert is_subsequence(source, short) == bool(masks)
    if masks:
        assert tuple(keep) in masks
        assert dropped_spans(keep) == min(map(dropped_spans, masks))
    else:
        assert keep is None


def test_a_repeated_word_goes_with_its_phrase():
    assert align(["The", "dog", "saw", "the", "cat"], ["The", "cat"]) == [False, False, False, True, True]
