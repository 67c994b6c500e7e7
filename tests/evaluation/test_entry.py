"""With age as the time scale, planted truths about what a marker adds."""

import numpy as np
import pandas as pd
import pytest

from markerbook import CoxElasticNet, concordance, evaluate


def cohort(effect, n=900):
    """The hazard climbs with the time since entry, as where the ill were not enrolled."""
    rng = np.random.default_rng(0)
    age, own = rng.uniform(55, 85, n), rng.normal(size=n)
    years = 12 * rng.weibull(2.5, n) * np.exp(-effect * own / 2.5)
    X = pd.DataFrame({"follows_age": age + rng.normal(0, 2, n), "own": own})
    return X, pd.DataFrame({"time": age + years.clip(max=12), "event": years < 12, "entry": age})


@pytest.mark.parametrize(("effect", "answer"), [(0, "not shown"), (0.8, "yes")])
def test_a_marker_that_only_follows_age_gets_no_credit(effect, answer):
    result = evaluate(CoxElasticNet(penalty=0.001), *cohort(effect), n_repeats=2, horizon=5)
    assert result.gain.low > 0
    assert result.answer == answer


def test_folds_and_a_second_cohort_compare_only_people_at_risk_together():
    X, y = cohort(0.8)
    first, second = np.arange(450), np.arange(450, 900)
    result = evaluate(
        CoxElasticNet(penalty=0.001), X, y, horizon=5,
        splits=[(first, second), (second, first)], validation=(X, y),
    )  # fmt: skip

    def by_hand(train, test):
        score = CoxElasticNet(penalty=0.001).fit(X.iloc[train], y.iloc[train]).predict(X)
        return concordance(y.time[test], y.event[test], score[test], entry=y.entry[test]).estimate

    assert result.folds["held_out"][0] == pytest.approx(by_hand(first, second))
    assert result.challenges[-1].gain.estimate == pytest.approx(by_hand(y.index, y.index) - 0.5)
