import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.special import expit

from markerbook import LogisticElasticNet, load_model, save_model
from markerbook.errors import InputError
from markerbook.log_odds import at_prevalence
from markerbook.models import export
from markerbook.runner.cli import main

FROZEN = Path(__file__).parents[1] / "frozen"
RNG = np.random.default_rng(0)
PEOPLE = pd.DataFrame(RNG.normal(0, 1, (40_000, 2)), columns=["a", "b"])
TRUE_RISK = expit(-2.5 + PEOPLE.a - 0.5 * PEOPLE.b)
IS_CASE = RNG.random(len(PEOPLE)) < TRUE_RISK
SAMPLED = IS_CASE | (RNG.random(len(PEOPLE)) < 0.15)


@pytest.fixture(scope="module")
def model():
    return export(LogisticElasticNet(penalty=1e-5).fit(PEOPLE[SAMPLED], IS_CASE[SAMPLED]))


def test_a_case_control_model_gives_the_planted_risks_at_the_prevalence(model):
    assert model.case_share == IS_CASE[SAMPLED].mean()
    assert model.predict_proba(PEOPLE)[:, 1].mean() > 3 * IS_CASE.mean()
    risk = model.predict_proba(PEOPLE, prevalence=IS_CASE.mean())[:, 1]
    assert np.abs(risk - TRUE_RISK).mean() < 0.005


@given(st.floats(0.001, 0.999), st.floats(0.001, 0.999))
def test_correcting_twice_is_correcting_once_and_changes_no_call(model, first, second):
    few, twice = PEOPLE[:20], model.at_prevalence(first).at_prevalence(second)
    expected = at_prevalence(model.predict_proba(few)[:, 1], model.case_share, second)
    np.testing.assert_allclose(twice.predict_proba(few)[:, 1], expected)
    np.testing.assert_array_equal(twice.predict(few), model.predict(few))


def test_the_command_corrects_only_the_probability(model, tmp_path):
    save_model(model, tmp_path / "model.json")
    PEOPLE[:9].to_csv(tmp_path / "new.csv", index=False)
    files = [str(tmp_path / name) for name in ("model.json", "new.csv")]
    printed = CliRunner().invoke(main, ["predict", *files, "--prevalence", "0.1"]).stdout
    rows = pd.DataFrame(csv.DictReader(io.StringIO(printed))).set_index("predicted").astype(float)
    np.testing.assert_allclose(rows.score, model.decision_function(PEOPLE[:9]))
    np.testing.assert_allclose(rows.probability, model.predict_proba(PEOPLE[:9], 0.1)[:, 1])


def test_an_earlier_reports_model_has_its_share_in_its_counts():
    old = replace(
        load_model(FROZEN / "model_format_1.json"), provenance={"samples": 8, "events": 4}
    )
    assert old.at_prevalence(0.2).intercept == pytest.approx(old.intercept + np.log(0.25))


def test_what_cannot_be_corrected_is_refused(model):
    for saved, prevalence, message in [
        (load_model(FROZEN / "model_format_1.json"), 0.1, "does not record the share of cases"),
        (load_model(FROZEN / "model_format_2.json"), 0.1, "does not apply"),
        (model, 13, "0.13 does for 13%"),
    ]:
        with pytest.raises(InputError, match=message):
            saved.at_prevalence(prevalence)


@pytest.mark.parametrize("matched", [False, True])
def test_a_case_control_sample_of_paquid_gives_the_cohorts_risk(real_data, matched):
    from markerbook.datasets import load_paquid

    people = load_paquid()[0]
    people = people[(people.status > 0) | (people.time >= 10)].sample(frac=1, random_state=0)
    is_case = (people.status == 1) & (people.time <= 10)
    X, first = people[["DSST", "MMSE"]], np.arange(len(people)) % 2 == 0
    strata = people.MMSE[first] if matched else np.zeros(first.sum())
    n_cases = is_case[first].groupby(strata).transform("sum")
    chosen = is_case[first] | ((~is_case[first]).groupby(strata).cumsum() <= n_cases)
    fitted = LogisticElasticNet(penalty=1e-4, covariates=["MMSE"])
    saved = export(fitted.fit(X[first][chosen], is_case[first][chosen]))
    risks = [saved.predict_proba(X[~first], p)[:, 1].mean() for p in (None, is_case[~first].mean())]
    assert risks[0] > 2 * is_case[~first].mean()
    assert risks[1] == pytest.approx(is_case[~first].mean(), abs=0.02)
