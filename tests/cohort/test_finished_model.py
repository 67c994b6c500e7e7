"""A typed or saved model in a new cohort: R's figures, planted truth, and unfair baselines."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from markerbook import CoxElasticNet, LogisticElasticNet, load_model, save_model
from markerbook.cohort import Doubts, cohort_for, final_model, read_samples, recalibrated, validate
from markerbook.errors import InputError
from markerbook.models import export
from markerbook.report.manuscript import validation_attention

R = json.loads((Path(__file__).parents[1] / "oracles" / "validation.json").read_text())
PEOPLE = pd.DataFrame(R["data"])
TERMS = "age - 75,0.06\nln(tau),1.2\nintercept,-1.2\n"
COX = TERMS + "baseline survival at 5,0.8\n"
FOLLOWED = {"time": "years", "positive": ["1"], "negative": ["0"], "competing": ["2"]}


@pytest.fixture
def run(csv, tmp_path):
    def of(model, people, outcome="case", prevalence=None, **options):
        if isinstance(model, str):
            (tmp_path / "typed.csv").write_text(f"term,coefficient\n{model}")
            model = tmp_path / "typed.csv"
        model, cohort = cohort_for(model, read_samples(csv(people)), outcome, **options)
        return model, validate(model, cohort, prevalence=prevalence, n_repeats=2)

    return of


def three(estimate):
    return [estimate.estimate, estimate.low, estimate.high]


def population(n, seed=0):
    """Risk rises with age and with `real`. `echo` follows age, and adds nothing to it."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"age": rng.uniform(60, 90, n), "real": rng.normal(size=n)})
    people["echo"] = people.age / 5 + rng.normal(size=n)
    risk = expit(-2 + 0.12 * (people.age - 75) + people.real)
    return people.assign(case=(rng.random(n) < risk) * 1).round(4), risk


def test_a_logistic_model_gets_the_figures_of_glm_and_proc(run):
    model, found = run(TERMS, PEOPLE)
    expected = R["binary"]
    assert three(found.model) == pytest.approx(expected["auc"], abs=2e-3)
    assert three(found.slope) == pytest.approx(expected["slope"], abs=1e-4)
    assert three(found.risks["calibration_intercept"]) == pytest.approx(expected["intercept"], 1e-4)
    for name in ("observed_over_expected", "brier"):
        assert found.risks[name].estimate == pytest.approx(expected[name])
    assert (found.gain.low > 0, found.cohort.covariates) == (True, ["age"])
    new = recalibrated(model, found.cohort).predict_proba(PEOPLE)[:, 1]
    np.testing.assert_allclose(new, expected["recalibrated"], atol=1e-6)


def test_a_recalibrated_models_cutoff_is_the_average_risk(run):
    model, found = run(TERMS, PEOPLE)
    assert expit(recalibrated(model, found.cohort).cutoff) == pytest.approx(PEOPLE.case.mean())


def test_a_cox_model_gets_the_figures_of_survival_and_riskregression(run, tmp_path):
    model, found = run(COX, PEOPLE, "status", **FOLLOWED)
    expected = R["timed"]
    assert (found.added.horizon, found.model.estimate) == (5, pytest.approx(expected["c_index"]))
    assert three(found.slope) == pytest.approx(expected["slope"], abs=1e-5)
    for name in ("observed_over_expected", "horizon_auc", "brier"):
        assert found.risks[name].estimate == pytest.approx(expected[name], abs=1e-5)
    save_model(recalibrated(model, found.cohort), tmp_path / "new.json")
    risks = load_model(tmp_path / "new.json").predict_risk(PEOPLE, 5)
    np.testing.assert_allclose(risks, expected["recalibrated"], atol=0.01)


@pytest.mark.parametrize("rows", ["S0(5),0.9983", "S0(5),0.8\nmean linear predictor,4.8"])
def test_an_uncentred_cox_model_runs_once_its_baseline_is_plain(run, rows):
    found = run(f"age,0.06\ntau,0.1\n{rows}", PEOPLE, "status", **FOLLOWED)[1]
    assert 0.7 < found.risks["observed_over_expected"].estimate < 1.3


def test_delayed_entry_reaches_the_c_index_the_slope_and_the_new_hazards(run):
    people = PEOPLE.assign(exit=PEOPLE.age + PEOPLE.years).drop(columns="years")
    model, found = run(COX, people, "status", **FOLLOWED | {"time": "exit", "entry": "age"})
    assert found.model.estimate == pytest.approx(R["timed"]["late_c_index"], abs=1e-4)
    assert found.slope.estimate == pytest.approx(R["timed"]["late_slope"], abs=1e-4)
    ratio = found.risks["observed_over_expected"].estimate
    assert ratio == pytest.approx(R["timed"]["observed_over_expected"])
    assert recalibrated(model, found.cohort).hazards.entry == "age"


def test_without_an_intercept_there_are_no_risks_but_the_same_recalibrated_model(run):
    model, found = run(TERMS.replace("intercept,-1.2\n", ""), PEOPLE)
    assert (found.risks, found.no_risks) == ({}, "it has no intercept")
    new = recalibrated(model, found.cohort).predict_proba(PEOPLE)[:, 1]
    np.testing.assert_allclose(new, R["binary"]["recalibrated"], atol=1e-6)


@pytest.mark.parametrize(
    ("terms", "answers"),
    [
        ("real,1", {"yes"}),
        ("real,-1", {"worse"}),
        ("echo,1", {"not shown", "worse"}),
        ("age,0.001\necho,1", {"not shown", "worse"}),
        ("age,0.1", {"not shown"}),
        ("age,-0.1\nreal,1", {"not confirmed"}),
    ],
)
def test_only_a_marker_that_adds_in_a_model_that_works_gets_a_yes(run, terms, answers):
    assert run(terms, population(900)[0], covariates=["age"])[1].added.answer in answers


def test_an_age_outside_the_baseline_is_pointed_out(run):
    people = population(300)[0].rename(columns={"age": "age_bl"})
    assert "The baseline lacks age" in validation_attention(*run("echo,1", people))[0]


def test_without_covariates_the_gain_has_the_aucs_own_interval(run):
    found = run("tau,1", PEOPLE)[1]
    assert three(found.gain) == pytest.approx(np.subtract(three(found.model), 0.5))
    assert (found.added.answer, run("tau,-1", PEOPLE)[1].added.answer) == ("yes", "worse")


def test_a_score_that_follows_the_plate_is_confounded(run):
    rng, people = np.random.default_rng(1), population(600)[0]
    plate = rng.random(600) < 0.2 + 0.6 * people.case
    people = people.assign(plate=np.where(plate, "A", "B"), fake=plate + rng.normal(0, 0.3, 600))
    assert run("fake,1", people, covariates=["age"])[1].added.answer == "confounded"


def test_a_true_model_is_calibrated_in_a_case_control_sample_at_the_prevalence(run):
    people, risk = population(6_000)
    sample = people[(people.case == 1) | (people.index % 4 == 0)]
    found = run("intercept,-2\nage - 75,0.12\nreal,1", sample, prevalence=risk.mean())[1]
    ratio, bins = found.risks["observed_over_expected"], found.unchanged.calibration(5, risk.mean())
    assert ratio.low < 1 < ratio.high < 1.06
    assert found.risks["brier"].estimate == pytest.approx((risk * (1 - risk)).mean(), abs=0.01)
    np.testing.assert_allclose(bins.predicted, bins.observed, atol=0.04)


def test_a_matched_samples_model_learns_age_from_a_cohort(run):
    people, _ = population(8_000)
    by_age = people.sort_values("case", ascending=False).groupby(people.age.round())
    matched = people[(by_age.cumcount() < 2 * by_age.case.transform("sum")) & (people.age < 85)]
    fitted = LogisticElasticNet(penalty=1e-4, covariates=["age"])
    saved = export(fitted.fit(matched[["age", "real"]], matched.case))
    new, truth = population(2_000, seed=1)
    model, found = run(saved, new)
    mended = recalibrated(model, found.cohort, refit_covariates=True).predict_proba(new)[:, 1]
    assert np.abs(saved.predict_proba(new, truth.mean())[:, 1] - truth).mean() > 0.08
    assert np.abs(mended - truth).mean() < 0.02


def test_a_models_own_people_do_not_confirm_it(run, people, cohort_of):
    cohort = cohort_of(people)
    fitted = LogisticElasticNet(penalty=0.02, covariates=cohort.covariates).fit(cohort.X, cohort.y)
    counts = {"samples": len(cohort.y), "events": cohort.event.sum()}
    for provenance in (counts, None):
        found = run(final_model(cohort, fitted, 0, provenance), people, "dx")[1]
        assert (found.gain.low > 0, found.added.answer) == (True, "not confirmed")


@pytest.mark.parametrize("options", [{"prevalence": 0.1}, {"group": "who"}])
def test_a_models_own_people_are_known_whatever_the_options(run, options):
    people = population(400)[0].assign(who=np.arange(400) % 390)
    saved = export(LogisticElasticNet(penalty=0.01).fit(people[["age", "real"]], people.case))
    found = run(saved, people, **options)[1]
    assert (found.gain.low > 0, found.added.answer) == (True, "not confirmed")


def test_a_cox_models_own_people_are_known_by_its_hazards(run):
    first, second = PEOPLE[:200], PEOPLE[200:]
    y = pd.DataFrame({"time": first.years, "event": first.status == 1})
    saved = export(CoxElasticNet(penalty=0.01).fit(first[["age", "tau"]], y))
    for people in (first, second):
        names = [c.name for c in run(saved, people, "status", **FOLLOWED)[1].added.challenges]
        assert ("New people" in names) == (people is first)


def test_a_shorter_follow_up_in_months_does_not_pass_for_years(run):
    people = PEOPLE.assign(t=PEOPLE.years / PEOPLE.years.quantile(0.9) * 120)
    with pytest.raises(Doubts, match="Give both in one unit"):
        run(TERMS + "S0(20),0.5", people, "status", **FOLLOWED | {"time": "t"})


def test_a_saved_model_brings_its_labels_and_checks_the_scale(run):
    first, second = (population(300, seed)[0] for seed in (0, 1))
    fitted = LogisticElasticNet(penalty=0.01).fit(first[["age", "real"]], first.case)
    saved = export(fitted, labels=["DLB", "AD"])
    second["case"] = np.where(second.case, "AD", "DLB")
    assert run(saved, second)[1].n_events == (second.case == "AD").sum()
    with pytest.raises(InputError, match="another scale"):
        run(saved, second.assign(age=second.age * 12))


def test_people_count_once_and_only_with_every_predictor(run):
    people = PEOPLE.assign(who=np.arange(400) % 390, tau=PEOPLE.tau.mask(PEOPLE.index < 7))
    found = run(TERMS, people, group="who")[1]
    assert (found.n_samples, sum(found.left_out.values())) == (390, 10)


def test_a_score_of_categories_is_tested_once_its_role_is_known(run):
    people = PEOPLE.assign(pet=np.where(PEOPLE.tau > 3, "high", "low"))
    with pytest.raises(Doubts, match="-p markers pet"):
        run("age,0.05\npet = high,1", people)
    assert run("age,0.05\npet = high,1", people, markers=["pet"])[1].gain.estimate > 0.02


@pytest.mark.parametrize(
    ("terms", "options", "message"),
    [
        (COX, {"outcome": "status", **FOLLOWED, "time": "t"}, "Give both in one unit"),
        (COX, {}, "name the follow-up as `time`"),
        (COX, {"outcome": "status", **FOLLOWED, "prevalence": 0.1}, "leave `prevalence` out"),
        ("age,0.06\ntau,0.1\nS0(5),0.8", {"outcome": "status", **FOLLOWED}, "average person"),
        ("case,1\ntau,1", {}, "part of the outcome"),
    ],
)
def test_a_model_that_does_not_suit_the_cohort_is_refused(run, terms, options, message):
    with pytest.raises(InputError, match=message):
        run(terms, PEOPLE.assign(t=PEOPLE.years * 365), **options)
