import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from markerbook.cohort import assembly, leaks
from markerbook.cohort.coding import choose_coding
from markerbook.errors import InputError

MARKERS = [f"m{number}" for number in range(40)]


def test_a_clean_cohort_keeps_every_marker_and_codes_its_covariates(people, cohort_of):
    cohort = cohort_of(people, covariates=["AGE", "sex"])
    assert cohort.markers.columns.tolist() == MARKERS
    assert cohort.y.tolist() == (people.dx == "case").tolist()
    rarer = people.sex.value_counts().idxmin()
    assert cohort.X[f"sex = {rarer}"].tolist() == (people.sex == rarer).tolist()
    assert cohort.groups is None


def test_numbered_batches_are_categories(people, cohort_of):
    cohort = cohort_of(people.assign(p=np.arange(120) % 3), covariates=["p"], batch="p")
    assert cohort.covariates == ["p = 1", "p = 2"]


LEAKS = {
    "tube": lambda y, rng: rng.permutation(120) * 7 + 1000,
    "Unnamed: 0": lambda y, rng: np.arange(120),
    "x1": lambda y, rng: (y + (rng.random(120) < 0.2)) % 2,
    "x2": lambda y, rng: y * rng.integers(1, 4, 120),
    "x4": lambda y, rng: np.where(y, rng.normal(size=120), np.nan),
    "dx_at_5y": lambda y, rng: y + rng.normal(size=120),
    "FollowUpYears": lambda y, rng: y + rng.normal(size=120),
    "MMSE2": lambda y, rng: y + rng.normal(size=120),
    "MMSE score": lambda y, rng: y + rng.normal(size=120),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_plain_leak_is_left_out_and_named_unless_it_is_kept(people, cohort_of, name):
    people[name] = LEAKS[name]((people.dx == "case").astype(int), np.random.default_rng(1))
    cohort = cohort_of(people)
    assert cohort.markers.columns.tolist() == MARKERS
    assert name in cohort.columns_left_out
    assert name in cohort_of(people, max_missing=0.9, keep=[name]).markers


def test_true_markers_with_suspect_words_in_their_names_stay(people, cohort_of):
    names = {"m1": "ID1", "m2": "Programmed cell death protein 1", "m3": "CDR1", "m4": "BID"}
    names |= {"m0": "High mobility group box 1", "m5": "DEAD-box helicase 5"}
    assert cohort_of(people.rename(columns=names)).markers.shape[1] == 40


@pytest.mark.parametrize("most", [3, 10**6])
def test_a_panel_of_genotypes_or_counts_is_not_taken_for_codes(people, cohort_of, most):
    people[MARKERS] = np.random.default_rng(2).integers(0, most, (120, 40))
    assert cohort_of(people).markers.shape[1] == 40


def test_a_covariate_that_gives_the_outcome_away_is_refused(people, cohort_of):
    with pytest.raises(InputError, match=r"give the outcome or its time away.*: clinic"):
        cohort_of(people.assign(clinic=people.dx + " ward"), covariates=["clinic"])
    with pytest.raises(InputError, match="no other role"):
        cohort_of(people, covariates=["dx"])


def test_separation_is_scikit_learns_auc_on_the_values_present(people):
    values, y = people[MARKERS[:3]].round().mask(people[MARKERS[:3]] > 10), people.dx == "case"
    expected = [roc_auc_score(y[v.notna()], v.dropna()) for _, v in values.items()]
    found = leaks.separation(values, y.to_numpy())
    np.testing.assert_allclose(found, np.maximum(expected, np.subtract(1, expected)))


@pytest.mark.parametrize(
    ("case", "control", "options"),
    [
        (1, 0, {}),
        (True, False, {}),
        ("Yes", "no", {}),
        ("AD", "Healthy", {}),
        (2, 1, {"positive": ["2"]}),
        ("MCI-C", "MCI-NC", {"positive": ["mci-c"]}),
        ("A", "B", {"negative": ["B"]}),
    ],
)
def test_the_cases_are_found(people, cohort_of, case, control, options):
    is_case = people.dx == "case"
    cohort = cohort_of(people.assign(dx=np.where(is_case, case, control)), **options)
    assert cohort.y.tolist() == is_case.tolist()


@pytest.mark.parametrize("labels", [(2, 1), ("AD", "DLB")])
def test_the_cases_are_not_guessed(people, cohort_of, labels):
    with pytest.raises(InputError, match="Name the cases with `positive`"):
        cohort_of(people.assign(dx=np.where(people.dx == "case", *labels)))


@pytest.mark.parametrize("name", ["CNSR", "is_censored", "Alive", "healthy", "dementia_free"])
def test_a_flag_for_the_spared_is_not_read_as_the_event(name):
    flags = pd.Series([1, 0, 1], name=name)
    with pytest.raises(InputError, match="could mark the people without the outcome"):
        choose_coding(flags, (), (), is_timed=True)
    assert choose_coding(flags, ["0"], (), is_timed=True).apply(flags).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("name", "labels"), [("case_control", [1, 0]), ("censoring", ["event", "censored"])]
)
def test_such_a_name_is_no_obstacle_where_the_meaning_is_plain(name, labels):
    column = pd.Series(labels, name=name)
    assert choose_coding(column, (), (), is_timed=True).apply(column).tolist() == [1, 0]


def test_labels_typed_in_several_ways_are_one_label(people, cohort_of):
    clean = cohort_of(people)
    people.loc[:5, "dx"] = people.dx[:6].str.upper() + "."
    people.loc[:5, "sex"] = people.sex[:6].str.lower()
    assert cohort_of(people).y.equals(clean.y)
    assert_frame_equal(cohort_of(people).X, clean.X)


def test_a_third_class_is_left_out_only_once_the_cases_are_named(people, cohort_of):
    people.loc[:9, "dx"] = "MCI"
    with pytest.raises(InputError, match="not obvious"):
        cohort_of(people)
    assert cohort_of(people, positive=["case"]).samples_left_out == {"Another outcome (MCI)": 10}
    assert len(cohort_of(people, positive=["case", "MCI"]).X) == 120


def test_values_under_the_limit_are_low_and_other_gaps_wait_for_the_folds(people, cohort_of):
    people.loc[0, "dx"] = None
    lowest = np.floor(people.m1[4:].min() * 10) / 10  # the SD is a little under 1
    people["m1"] = people.m1.astype(object)
    people.loc[1:3, "m1"] = ["<LOD", "NDEF", "TAG"]
    np.testing.assert_array_equal(cohort_of(people).X.m1[:3], [lowest, np.nan, np.nan])
    assert cohort_of(people, log=True).X.m1.iloc[0] == np.log2(lowest)


def test_sparse_and_constant_markers_and_empty_samples_are_left_out(people, cohort_of):
    people.loc[::3, "m1"], people["m2"], people.loc[5, MARKERS[:30]] = np.nan, 1.5, np.nan
    cohort = cohort_of(people, exclude=["m3*"])
    assert set(cohort.markers) == set(MARKERS[:30]) - {"m1", "m2", "m3"}
    assert cohort.samples_left_out == {"Most markers missing": 1}


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"dx": "case"}, {}, "only one class"),
        ({"dx": ["case"] * 9 + ["control"] * 111}, {}, "Too few cases: 9"),
        ({"t": [-1.0] + [2.0] * 119}, {"time": "t"}, r"'t' is negative in row 1 \(000\)"),
        ({"t": "2020-01-31"}, {"time": "t"}, "turn dates into"),
        ({"m5": [1.5] * 119 + ["high"]}, {}, r"(?s)'m5'.*'high' in row 120.*exclude"),
        ({"age": [70] * 119 + ["old"]}, {}, "'age'.*'old'"),
        ({}, {"covariates": ["agee"]}, "Did you mean 'age'"),
        ({}, {"exclude": ["zz*"]}, "no column"),
        ({}, {"positive": ["cases"]}, "Did you mean 'case'"),
        ({}, {"covariates": ["sample_id"]}, "'sample_id'"),
        ({"m1": np.linspace(-1, 1, 120)}, {"log": True}, "'m1' has negative values"),
    ],
)
def test_faults_are_named(people, cohort_of, change, options, message):
    with pytest.raises(InputError, match=message):
        cohort_of(people.assign(**change), **options)


def test_too_many_markers_are_refused(people, cohort_of, monkeypatch):
    monkeypatch.setattr(assembly, "MOST_MARKERS", 39)
    with pytest.raises(InputError, match="over the limit"):
        cohort_of(people)


def test_repeated_people_need_a_group(people, cohort_of):
    people["patient_id"] = np.arange(120) // 2
    with pytest.raises(InputError, match=r"(?s)row 1 \(000\), row 2.*-p group patient_id"):
        cohort_of(people)
    assert cohort_of(people, group="patient_id").groups.tolist() == people.patient_id.tolist()


def test_a_copied_row_is_refused_under_any_id(people, cohort_of):
    with pytest.raises(InputError, match=r"row 8 \(007\), row 121 \(copy\)"):
        cohort_of(pd.concat([people, people[7:8].assign(sample_id="copy")]))


def test_equal_rows_of_a_small_coarse_panel_are_no_copies(people, cohort_of):
    small = people.iloc[:, :6].round(1)
    assert small.duplicated(["m0", "m1"]).any()
    assert len(cohort_of(small).X) == 120


def test_technical_replicates_share_a_fold_unasked(people, cohort_of):
    again = people.assign(sample_id=people.sample_id + "b")
    again[MARKERS] += np.random.default_rng(4).normal(0, 0.1, (120, 40))
    groups = cohort_of(pd.concat([people, again])).groups
    assert len(set(groups)) == 120
    assert (groups[:120] == groups[120:]).all()
