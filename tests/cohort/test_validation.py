import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index
from sklearn.metrics import roc_auc_score

from markerbook import CoxElasticNet, LogisticElasticNet, evaluate
from markerbook.cohort import check_columns, other_people, read_samples, validate
from markerbook.errors import InputError
from markerbook.models.conversion import export


@pytest.fixture
def validated(cohort_of, csv):
    def run(first, second, **options):
        cohort = cohort_of(first, covariates=["age"], **options)
        kind = CoxElasticNet if "time" in options else LogisticElasticNet
        model = kind(penalty=0.05, covariates=["age"])
        result = evaluate(model, cohort.X, cohort.y, n_folds=2, n_repeats=1)
        saved = export(result.model, features=cohort.features, fill_values=cohort.X.median())
        new = read_samples(csv(second))
        check_columns(cohort, new)
        return validate(saved, other_people(saved, cohort, new), n_repeats=1), result.model

    return run


def test_external_aucs_are_scikit_learns(people, validated):
    first, second = people[:70], people[70:]
    found, model = validated(first, second.iloc[:, ::-1])
    y = second.dx == "case"
    assert found.model.estimate == pytest.approx(roc_auc_score(y, model.decision_function(second)))


def test_external_concordance_is_lifelines(people, validated):
    people["t"] = np.random.default_rng(0).exponential(5, 120)
    second = people[70:]
    found, model = validated(people[:70], second, time="t")
    expected = concordance_index(second.t, -model.predict(second), second.dx == "case")
    assert found.model.estimate == pytest.approx(expected)


def test_a_second_cohort_may_not_end_follow_up_in_a_new_way(people, validated):
    people["t"] = np.random.default_rng(0).exponential(5, 120)
    people.loc[110:, "dx"] = "died"
    with pytest.raises(InputError, match="has died, which the first cohort lacks"):
        validated(people[:70], people[70:], time="t")


def test_people_in_both_cohorts_are_left_out(people, validated):
    renamed = people[60:].assign(sample_id="new" + people.sample_id)
    remeasured = people[60:].copy()
    remeasured.iloc[:10, 4:] = np.random.default_rng(1).normal(8, 1, (10, 40))
    for second in (renamed, remeasured):
        found, _ = validated(people[:70], second)
        assert (found.n_samples, found.left_out) == (50, {"Also in the development data": 10})


def test_two_studies_may_number_their_samples_alike(people, validated):
    second = people[70:].assign(sample_id=people.sample_id[:50].to_numpy())
    assert validated(people[:70], second)[0].n_samples == 50


def test_a_person_counts_once(people, validated):
    assert validated(people[:70], pd.concat([people[70:], people[-5:]]))[0].n_samples == 50


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (lambda people: people[:70], "also in the development data: 70"),
        (lambda people: people[70:].drop(columns="m9"), "lacks m9"),
        (lambda people: people[70:].assign(dx=1), "Code both cohorts alike"),
        (lambda people: people[70:].assign(m9=["UNK", *people.m9[71:]]), "-p missing UNK"),
    ],
)
def test_an_unfit_second_cohort_is_refused(people, validated, second, message):
    with pytest.raises(InputError, match=message):
        validated(people[:70], second(people))


def test_the_sera_in_both_geo_series_are_recognised(real_data, reference):
    from markerbook.cohort.repeats import seen_before
    from markerbook.datasets.serum_mirna import load_both_cohorts

    first, second = (cohort.expression for cohort in load_both_cohorts())
    expected = pd.read_csv(reference / "GSE150693_overlap_with_GSE120584.csv")["gsm_150693"]
    assert set(second.index[seen_before(first, second)]) == set(expected)
