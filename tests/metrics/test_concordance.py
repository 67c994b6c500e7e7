import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from lifelines.utils import concordance_index

from markerbook.errors import InputError
from markerbook.metrics.concordance import compare_concordance, concordance


def censored_signs(time, event, entry=-1):
    """+1 where the row's person is known to fail before the column's, -1 for the reverse."""
    first = (time[:, None] <= time) * event[:, None].astype(int)
    first *= entry < time[:, None]
    return first - first.T


def kang_by_brute_force(time, event, risk, reference, entry=-1):
    """The gain and its variance, from the full covariance matrix of three U-statistics."""
    n, order = len(time), censored_signs(time, event, entry)
    kernels = [order * np.sign(x[:, None] - x) for x in (risk, reference)] + [order**2]
    covariance = np.array(
        [
            [
                4 * a.sum(1) @ b.sum(1)
                - 2 * (a * b).sum()
                - 2 * (2 * n - 3) * a.sum() * b.sum() / (n * (n - 1))
                for a in kernels
            ]
            for b in kernels
        ]
    ) / (n * (n - 1) * (n - 2) * (n - 3))
    new, old, comparable = (kernel.sum() / (n * (n - 1)) for kernel in kernels)
    slope = np.array([1, -1, -(new - old) / comparable]) / (2 * comparable)
    return (new - old) / (2 * comparable), slope @ covariance @ slope


def cohort(n, seed, decimals):
    rng = np.random.default_rng(seed)
    age, marker = rng.normal(size=(2, n))
    time = rng.exponential(np.exp(-age - 0.3 * marker)).round(decimals)
    return time, rng.random(n) < 0.4, (age + 0.3 * marker).round(decimals), age.round(decimals)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_estimate_matches_lifelines(decimals):
    time, event, risk, _ = cohort(700, 1, decimals)
    expected = concordance_index(time, -risk, event)
    assert concordance(time, event, risk).estimate == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_paired_test_matches_brute_force(decimals):
    data = cohort(700, 2, decimals)
    gain, variance = kang_by_brute_force(*data)
    result = compare_concordance(*data)
    assert result.estimate == pytest.approx(gain)
    assert result.standard_error**2 == pytest.approx(variance)
    assert result.concordance - result.reference == pytest.approx(gain)


small = st.integers(0, 6)


@given(st.lists(st.tuples(small, st.booleans(), small, small), min_size=6, max_size=40))
def test_heavy_ties_match_brute_force(rows):
    time, event, risk, reference = map(np.array, zip(*rows, strict=True))
    assume(censored_signs(time, event).any())
    gain, variance = kang_by_brute_force(time, event, risk, reference)
    result = compare_concordance(time, event, risk, reference)
    assert result.estimate == pytest.approx(gain)
    assert variance < 1e-9 or result.standard_error**2 == pytest.approx(variance)
    assert 0 <= result.p_value <= 1
    assert concordance(time, event, -risk).estimate == pytest.approx(1 - result.concordance)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_paired_test_with_delayed_entry_matches_brute_force(decimals):
    years, *data = cohort(300, 5, decimals)
    entry = np.random.default_rng(0).uniform(0, 8, 300).round(decimals)
    gain, variance = kang_by_brute_force(entry + years + 1, *data, entry)
    result = compare_concordance(entry + years + 1, *data, entry=entry)
    assert (result.estimate, result.standard_error**2) == pytest.approx((gain, variance))


def test_paired_test_keeps_its_size_when_two_scores_are_equally_good():
    rng = np.random.default_rng(3)
    rejected = []
    for _ in range(400):
        truth, first, second = rng.normal(size=(3, 200))
        time, event = rng.exponential(np.exp(-truth)), rng.random(200) < 0.5
        rejected.append(
            compare_concordance(time, event, truth + first, truth + second).p_value < 0.05
        )
    assert 0.02 < np.mean(rejected) < 0.09


def test_perfect_reversed_and_constant_scores():
    time, event = [1, 2, 3], [1, 1, 1]
    scores = [[3, 2, 1], [1, 2, 3], [7, 7, 7]]
    assert [concordance(time, event, risk).estimate for risk in scores] == [1, 0, 0.5]


def test_scores_in_the_same_order_do_not_differ():
    time, event, risk, _ = cohort(50, 4, 1)
    result = compare_concordance(time, event, risk, np.exp(risk))
    assert (result.estimate, result.standard_error, result.p_value) == (0, 0, 1)


@pytest.mark.parametrize(
    ("time", "event", "risk", "message"),
    [
        ([1, 2, 3], [0, 0, 0], [1, 2, 3], "no events"),
        ([1, 2, 3], [0, 0, 1], [1, 2, 3], "No pair"),
        ([1, 2, 3], [1, 2, 2], [1, 2, 3], "values are 1, 2"),
        ([1, 2, 3], ["yes", "no", "no"], [1, 2, 3], "must be a number"),
        ([1, -2, 3], [1, 1, 0], [1, 2, 3], "negative"),
        ([1, np.nan, 3], [1, 1, 0], [1, 2, 3], "time is missing"),
        ([1, 2, 3], [1, 1, 0], [1, np.nan, 3], "score is missing"),
        ([1, 2, 3], [1, 1, 0], [1, 2], "rows, not 3, 2"),
        (pd.to_timedelta([1, 2], "D"), [1, 0], [1, 2], "durations"),
        (pd.Series([1, 2]), [1, 0], pd.Series([1, 2], index=[1, 0]), "different orders"),
    ],
)
def test_bad_input_is_named(time, event, risk, message):
    with pytest.raises(InputError, match=message):
        concordance(time, event, risk)
