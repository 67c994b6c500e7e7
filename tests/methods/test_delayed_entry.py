import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose

from markerbook import CoxElasticNet, concordance, cox_path
from markerbook.methods.clinical import ClinicalModel
from markerbook.methods.cox.tuning import tune_cox
from markerbook.methods.cox.unpenalised import cox_screen, fit_cox

R = json.loads((Path(__file__).parents[1] / "oracles/delayed_entry.json").read_text())
X, TIME, EVENT, ENTRY = (np.array(R[key]) for key in ("X", "time", "event", "entry"))
Y = pd.DataFrame({"time": TIME, "event": EVENT, "entry": ENTRY})


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_fits_match_r(ties):
    expected, fit = R["fits"][ties], fit_cox(X, TIME, EVENT, ties, entry=ENTRY)
    assert_allclose(fit.coef, expected["coef"], atol=1e-7)
    assert_allclose(fit.standard_error, expected["se"], rtol=1e-4)
    assert_allclose(fit.expected, expected["expected"], atol=1e-6)
    assert fit.likelihood_ratio == pytest.approx(2 * np.diff(expected["loglik"])[0])
    screen = cox_screen(X, TIME, EVENT, [0], ties, entry=ENTRY)
    assert_allclose(screen.coef, expected["adjusted"], atol=1e-7)
    path = cox_path(X, TIME, EVENT, l1_ratio=0.5, lambdas=R["lambdas"], ties=ties, entry=ENTRY)
    assert_allclose(path.coef, expected["path"], atol=1e-5)


def test_tuning_matches_cv_glmnet():
    fold = np.array(R["fold"])
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in (1, 2, 3)]
    options = {"l1_ratios": 0.5, "lambdas": R["lambdas"], "stop_early": False, "entry": ENTRY}
    (deviance,) = tune_cox(X, TIME, EVENT, folds, **options).deviance
    assert_allclose(deviance * EVENT.mean(), R["cv_deviance_per_person"], rtol=1e-4)


def test_concordance_matches_r():
    found = concordance(TIME, EVENT, X[:, 0], entry=ENTRY)
    assert_allclose([found.estimate, found.standard_error], [R["concordance"], R["concordance_se"]])


def test_estimators_read_entry_from_the_outcome_and_censor_competing_events():
    y = Y.assign(competing=(EVENT == 0) & (TIME > 80))
    table = pd.DataFrame(X, columns=list("abcde"))
    lifelines = CoxPHFitter().fit(table.join(Y), "time", "event", entry_col="entry")
    model = CoxElasticNet(penalty=0, ties="efron").fit(table, y)
    assert_allclose(model.coef_, lifelines.params_, atol=1e-4)
    assert model.score(table, y) == concordance(TIME, EVENT, X @ model.coef_, entry=ENTRY).estimate
    clinical = ClinicalModel(list(table), curves=False).fit(table, y)
    assert_allclose(clinical.fit_.line.slopes, R["fits"]["breslow"]["coef"], atol=1e-4)


def test_more_markers_than_people_meet_the_ridge_conditions():
    wide = np.random.default_rng(0).normal(size=(40, 200))
    time, event, entry = TIME[:40], EVENT[:40], ENTRY[:40]
    (coef,) = cox_path(wide, time, event, l1_ratio=0, lambdas=[0.5], entry=entry).coef
    hazards = np.exp(wide @ coef) * ((entry < time[:, None]) & (time >= time[:, None]))
    score = event @ (wide - hazards @ wide / hazards.sum(axis=1, keepdims=True))
    assert_allclose(score / 40, 0.5 * coef * wide.var(axis=0), atol=1e-5)


def test_a_column_that_orders_the_events_has_no_estimate():
    time = TIME + np.arange(len(TIME)) / 1000
    assert not fit_cox(-time[:, None], time, EVENT, entry=ENTRY).converged
