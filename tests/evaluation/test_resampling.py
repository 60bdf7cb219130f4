import numpy as np
import pytest
from scipy import stats

from tersely.evaluation.resampling import Resampling, Scores, holm

RANDOM = np.random.default_rng(1)
FIRST, SECOND = RANDOM.random(40), RANDOM.random(40)
MANY = Resampling(20_000)


def scores(values, weights=None, groups=None):
    column = np.array(values, float)[:, None]
    weights = np.ones_like(column) if weights is None else np.array(weights, float)[:, None]
    return Scores(column, weights, np.arange(len(column)) if groups is None else np.array(groups))


def test_the_interval_of_a_weighted_mean_agrees_with_scipy():
    def mean(values, weights, axis):
        return np.average(values, weights=weights, axis=axis)

    expected = stats.bootstrap((FIRST, SECOND), mean, paired=True, method="percentile", random_state=0)
    value, low, high = MANY.estimate(scores(FIRST, SECOND))
    assert value[0] == pytest.approx(mean(FIRST, SECOND, 0))
    assert (low[0], high[0]) == pytest.approx(expected.confidence_interval, abs=0.004)


def test_copies_within_a_document_do_not_narrow_the_interval():
    copied = scores(np.repeat(FIRST, 5), groups=np.repeat(np.arange(40), 5))
    np.testing.assert_allclose(Resampling().estimate(copied), Resampling().estimate(scores(FIRST)))


def test_the_seed_decides_the_interval():
    lows = [Resampling(seed=seed).estimate(scores(FIRST)).low[0] for seed in (1, 1, 2)]
    assert lows[0] == lows[1] != lows[2]


def test_the_p_value_agrees_with_scipys_exact_permutation_test():
    first, second = FIRST[:12] + 0.2, SECOND[:12]
    exact = stats.permutation_test((first - second,), np.mean, permutation_type="samples")
    estimate, p_values = MANY.compare(scores(first), scores(second))
    assert estimate.value[0] == pytest.approx(exact.statistic)
    assert p_values[0] == pytest.approx(exact.pvalue, abs=0.01)


def test_a_small_steady_gain_is_significant_and_no_gain_is_not():
    (_, low, high), p_values = Resampling().compare(scores(FIRST + 0.01), scores(FIRST))
    assert (low[0], high[0], p_values[0]) == pytest.approx((0.01, 0.01, 1 / 1001))
    assert Resampling().compare(scores(FIRST), scores(FIRST))[1][0] == 1


def test_systems_are_compared_only_where_both_were_scored():
    estimate, _ = Resampling().compare(scores([0, 1, 0.5], [0, 1, 1]), scores([0.1, 0.5, 0.5]))
    assert estimate.value[0] == 0.25


def test_one_sentence_has_no_interval_and_none_has_no_score():
    np.testing.assert_equal(np.ravel(Resampling().estimate(scores([0.5]))), [0.5, np.nan, np.nan])
    assert np.isnan(Resampling().estimate(scores([0, 0], [0, 0]))).all()


def test_holm():
    np.testing.assert_allclose(holm([0.04, 0.01, np.nan, 0.03, 0.9]), [0.09, 0.04, np.nan, 0.09, 0.9])
