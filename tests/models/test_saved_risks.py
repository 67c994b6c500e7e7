import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from numpy.testing import assert_allclose
from scipy.integrate import quad
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from markerbook import CoxElasticNet, evaluate, load_model, save_model
from markerbook.errors import InputError
from markerbook.methods.cox.hazards import BaselineHazards
from markerbook.metrics.follow_up import FollowUp
from markerbook.models import Hazards, export
from markerbook.runner.cli import main
from markerbook.tables.columns import typed_frame

FROZEN = Path(__file__).parents[1] / "frozen"
RNG, N = np.random.default_rng(0), 1_500
X = pd.DataFrame({"age": RNG.uniform(65, 85, N), "a": RNG.normal(size=N), "b": RNG.normal(size=N)})
X["sex"] = RNG.choice(["f", "m"], N)
BEND = np.abs(X.age - 75) / 5
RATES = [np.full(N, 0.05), 0.02 * np.exp(BEND + 0.6 * X.a), 0.03 * np.exp(BEND + (X.sex == "m"))]
TIMES = RNG.exponential(1 / np.array(RATES))
Y = pd.DataFrame({"time": TIMES.min(axis=0).clip(max=15)})
Y["event"], Y["competing"] = TIMES[1] == Y.time, TIMES[2] == Y.time
MODEL = CoxElasticNet(penalty=0.005, covariates=["age", "sex"])


def predict(folder, model, table, *options):
    (folder / "new.csv").write_text(table)
    result = CliRunner().invoke(main, ["predict", str(model), str(folder / "new.csv"), *options])
    return result, pd.read_csv(io.StringIO(result.stdout or "none"))


@pytest.mark.parametrize(
    "y",
    [Y, Y[["time", "event"]], Y.assign(entry=X.age, time=Y.time + X.age)],
    ids=["death", "plain", "age"],
)
def test_a_saved_model_with_curves_and_text_gives_the_estimators_risks(y, tmp_path):
    fitted = evaluate(MODEL, X, y, n_folds=2, n_repeats=1, challenges=False).model
    save_model(fitted, tmp_path / "model.json", entry="age")
    saved = load_model(tmp_path / "model.json")
    assert any(term.curve for term in saved.competing_terms) == ("competing" in y)
    expected = fitted.predict_risk(X, 7.3, y.get("entry"))
    # The saved hazards smooth the estimator's steps, which are large where few are at risk.
    apart = np.abs(saved.predict_risk(X, 7.3) - expected)
    assert apart.mean() < 0.01 and np.quantile(apart, 0.95) < 0.025
    again = saved.with_hazards_from(typed_frame(X), y)
    assert_allclose(again.predict_risk(X, 5), saved.predict_risk(X, 5))


def test_a_pipelines_risks_are_saved():
    numbers = X.drop(columns="sex")
    fitted = make_pipeline(StandardScaler(), CoxElasticNet(penalty=0.005)).fit(numbers, Y)
    expected = fitted[-1].predict_risk(fitted[0].transform(numbers), 10)
    assert_allclose(export(fitted).predict_risk(numbers, 10), expected, atol=0.005)


@given(st.integers(0, 10**6), st.integers(1, 120), st.integers(1, 6), st.booleans())
def test_no_step_of_a_saved_hazard_rests_on_few_people(seed, n_people, rows_each, late):
    rng, people = np.random.default_rng(seed), np.arange(n_people).repeat(rows_each)
    entry, status = rng.uniform(60, 70, len(people)), rng.integers(0, 3, n_people)[people]
    time = late * entry + rng.exponential(10.0 ** rng.integers(-1, 4), len(people))
    seen = FollowUp(time, status == 1, entry if late else None, status == 2)
    saved = Hazards.of(BaselineHazards.of(seen, np.zeros((2, len(seen)))), groups=people)
    for cause, points in enumerate([saved.event, saved.competing] if saved else [], 1):
        knots = [time for time, _ in points or []]
        assert len(knots) <= 102
        assert not np.isin(knots, [time, entry]).any()
        step = np.searchsorted(knots, time)
        for number in range(1, len(knots)):
            assert not 0 < len(set(people[(step == number) & (status == cause)])) < 5


def test_saved_hazards_follow_events_that_crowd_early():
    time = np.minimum(RNG.weibull(0.3, 3_000) * 30, 20)
    exact = BaselineHazards.of(FollowUp(time, time < 20), zero := np.zeros((1, len(time))))
    for horizon in (0.02, 0.08, 0.3, 7.7):
        saved = Hazards.of(exact).risks(zero[:, :1], horizon)
        assert saved == pytest.approx(np.mean(time <= horizon), abs=0.005)


def test_format_3_opens_and_its_risks_are_the_integral_of_its_hazards(tmp_path):
    def exact(a, age):
        def density(t):
            onset = np.exp(a) * (np.diff(np.interp([age, t], [60, 80, 90], [0, 0.4, 1.4])).item())
            death = np.exp(0.5 * a - 0.5) * 0.03 * (t - age)
            return np.exp(a) * (0.02 if t < 80 else 0.1) * np.exp(-onset - death)

        return quad(density, age, age + 10, points=[80])[0]

    path, table = FROZEN / "model_format_3.json", "id,a,age\nx,1,62\ny,-1,75.5\nz,0,85\nw,0,\n"
    assert json.loads(load_model(path).to_json()) == json.loads(path.read_text()) | {
        "cutoff": None, "classes": None, "settings": {}
    }  # fmt: skip
    result, rows = predict(tmp_path, path, table, "--horizon", "10")
    assert_allclose(rows.risk, [exact(1, 62), exact(-1, 75.5), np.nan, np.nan])
    assert rows.score.tolist() == [1, -1, 0, 0]
    assert "needs 'age' from 60 to 80" in rows.reason[2]
    assert "No risk for" in result.stderr
    assert "risk" not in predict(tmp_path, path, "id,a\nx,1\n")[1]


@pytest.mark.parametrize(
    ("version", "table", "horizon", "message"),
    [
        (1, "a\n1\n", "5", "needs a time-to-event model"),
        (2, "a\n1\n", "5", "saved before models held them"),
        (3, "a,age\n1,70\n", "16", "from 0 to 15"),
        (3, "a,age\n1,70\n", "0", "no risk at the horizon 0"),
        (3, "a,age\n1,70\n", "nan", "no risk at the horizon nan"),
        (3, "id,a\nx,1\n", "5", "lacks the column 'age'"),
        (3, "a,age\n1,25000\n", "5", "No sample lies within"),
    ],
)
def test_a_risk_that_cannot_be_given_is_an_error(version, table, horizon, message, tmp_path):
    path = FROZEN / f"model_format_{version}.json"
    result, _ = predict(tmp_path, path, table, "--horizon", horizon)
    assert result.exit_code and message in result.stderr


def test_one_published_baseline_survival_serves_its_own_horizon_only():
    model = load_model(FROZEN / "model_format_3.json").with_hazards(Hazards([(10, -np.log(0.9))]))
    assert_allclose(model.predict_risk(pd.DataFrame({"a": [0, 1]}), 10), [0.1, 1 - 0.9**np.e])
    with pytest.raises(InputError, match="only at 10"):
        model.predict_risk(pd.DataFrame({"a": [0]}), 5)
    with pytest.raises(ValueError, match="cannot fall"):
        replace(model.hazards, event=[(1, 0.2), (2, 0.1)])
