import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from markerbook.errors import InputError
from markerbook.methods.cox.hazards import BaselineHazards
from markerbook.methods.cox.unpenalised import cox_screen, fit_cox
from markerbook.metrics.follow_up import FollowUp

R = json.loads((Path(__file__).parents[1] / "oracles/survival.json").read_text())
PEOPLE = pd.DataFrame(R["people"])
X, OUTCOME = PEOPLE[["age", "female", "a", "b"]], (PEOPLE.time, PEOPLE.event)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
@pytest.mark.parametrize("name", ["coef", "standard_error", "aic", "likelihood_ratio", "expected"])
def test_fit_matches_r_survival(ties, name):
    assert_allclose(getattr(fit_cox(X, *OUTCOME, ties), name), R[ties][name], rtol=2e-5)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_screen_matches_r_survival(ties):
    screen = cox_screen(X, *OUTCOME, ["age", "female"], ties)
    assert_allclose(screen[["coef", "standard_error", "p"]], R[ties]["screen"], rtol=1e-4)


def test_risk_by_horizon_matches_r_survival():
    log_hazard = X @ fit_cox(X, *OUTCOME).coef
    scores = np.asarray(log_hazard)[None]
    hazards = BaselineHazards.of(FollowUp.checked(*OUTCOME), scores)
    assert_allclose(hazards.risks(scores, R["horizon"]), R["risk"], rtol=1e-6)


@pytest.mark.parametrize(("ties", "expected"), [("breslow", 0.14097), ("efron", 0.19495)])
def test_six_people_with_ties(ties, expected):
    fit = fit_cox(np.c_[[1, 1, 0, 1, 0, 1]], [1, 1, 2, 2, 3, 4], [1, 1, 1, 1, 1, 0], ties)
    assert fit.coef[0] == pytest.approx(expected, abs=1e-5)


def test_redundant_columns_change_nothing():
    fit = fit_cox(X.assign(total=X.a + X.age, flat=0.1), *OUTCOME)
    assert_allclose(fit.coef, [*R["breslow"]["coef"], 0, 0], rtol=1e-5)
    assert fit.aic == pytest.approx(R["breslow"]["aic"])


def test_screen_flags_unusable_markers_and_goes_on():
    odd = X.assign(flat=3.0, months=12 * X.age, never=(PEOPLE.event == 0) * X.female)
    screen = cox_screen(odd, *OUTCOME, ["age", "female"])
    assert screen.index[screen.p.isna()].tolist() == ["flat", "months", "never"]
    assert screen.problem["never"] == "no finite estimate"
    assert screen.problem["months"].startswith("constant")


def test_screen_without_covariates_is_each_marker_alone():
    assert cox_screen(X, *OUTCOME).coef["a"] == pytest.approx(fit_cox(X.a, *OUTCOME).coef["a"])


def test_a_covariate_without_events_is_named():
    with pytest.raises(InputError, match="never alone has no finite estimate"):
        cox_screen(X.assign(never=(PEOPLE.event == 0) * X.female), *OUTCOME, ["never"])


def test_a_column_that_orders_the_events_does_not_converge():
    assert not fit_cox(-PEOPLE.index.to_series(), PEOPLE.index.to_series(), PEOPLE.event).converged
