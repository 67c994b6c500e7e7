"""What is in doubt and could change the result is asked, once; a clean cohort is asked nothing."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

from markerbook import CALFClassifier, evaluate, logistic_screen
from markerbook.cohort import Doubts, assemble, data_checks, leaks, read_samples
from markerbook.cohort.files import SampleTable
from markerbook.errors import InputError
from markerbook.parameters import Parameter
from markerbook.tables.columns import Table

MARKERS = [f"m{number}" for number in range(40)]


@pytest.fixture
def followed(people):
    return people.assign(t=np.random.default_rng(3).exponential(5, 120).round(2))


@pytest.fixture
def asked(cohort_of):
    def choices(frame, **options):
        with pytest.raises(Doubts) as raised:
            cohort_of(frame, **options)
        return [(c.option, list(c.values)) for doubt in raised.value.doubts for c in doubt.choices]

    return choices


TELLING = {
    "strong": lambda f, y, rng: y + rng.normal(0, 0.1, 120),
    "copy": lambda f, y, rng: f.t * 365.25,
    "agedem": lambda f, y, rng: (f.age + f.t).mask(rng.random(120) < 0.15),
    "older": lambda f, y, rng: f.age + y * rng.uniform(2, 4, 120),
    "PFS": lambda f, y, rng: f.t * rng.random(120) ** 2,
    "age_at_diabetes": lambda f, y, rng: 3 * y + rng.normal(60, 2, 120),
    "months since first symptom": lambda f, y, rng: y + rng.normal(9, 1, 120),
}


@pytest.mark.parametrize("name", TELLING)
def test_a_column_that_may_be_a_leak_is_neither_used_nor_dropped_unasked(
    followed, cohort_of, asked, name
):
    followed[name] = TELLING[name](followed, followed.dx == "case", np.random.default_rng(1))
    assert asked(followed, time="t") == [("exclude", [name]), ("keep", [name])]
    assert name not in cohort_of(followed, time="t", exclude=[name]).X
    assert name in cohort_of(followed, time="t", keep=[name]).X


def test_a_covariate_is_tried_beside_the_others(followed, asked):
    followed["later"] = followed.age + followed.t
    assert "later" in asked(followed, time="t", covariates=["age", "later"])[0][1]


def test_the_partial_correlation_is_that_of_the_residuals(people):
    values = people[["m0", "m1"]].mask(people[["m0", "m1"]] > 10)
    found = leaks._Regression(people.m2.to_numpy(), people[["age"]]).fit(values.to_numpy())[0]
    for r, (_, column) in zip(found, values.items(), strict=True):
        rows = people[column.notna()]
        rest = [
            rows[c] - np.polyval(np.polyfit(rows.age, rows[c], 1), rows.age)
            for c in (column.name, "m2")
        ]
        assert r == pytest.approx(abs(pearsonr(*rest)[0]))


def test_large_whole_numbers_are_a_marker(people, cohort_of):
    assert "ALB" in cohort_of(people.assign(ALB=np.rint(people.m0 * 5e6 + people.m1 * 1e6))).X


@pytest.mark.parametrize(
    "options", [{"markers": ["m1*", "mmse", "x"]}, {"exclude": ["*"], "keep": ["m1*", "mmse", "x"]}]
)
def test_given_the_markers_nothing_is_guessed(people, cohort_of, options):
    people = people.assign(mmse=np.arange(120) % 3, x=(people.dx == "case") + people.m2 / 99)
    cohort = cohort_of(people, **options)
    assert set(cohort.markers) == {"m1", *MARKERS[10:20], "mmse", "x"}
    assert not data_checks(cohort)[0].passed


@pytest.mark.parametrize(
    ("column", "codes"),
    [
        ("age", [999] * 6),
        ("age", [999]),
        ("age", [-1, -1]),
        ("age", [888, 888, 999, 999]),
        ("m3", [-99]),
        ("m3", [500, 500]),
        ("t", [9999, 9999]),
    ],
)
def test_a_code_is_asked_about_and_then_is_a_gap(followed, csv, cohort_of, asked, column, codes):
    rows = slice(0, len(codes) - 1)
    followed[column] = followed[column].astype(float)
    followed.loc[rows, column] = codes
    (option, named), other = asked(followed, time="t")
    assert (option, named, other) == (
        "missing",
        [str(c) for c in sorted({*codes})],
        ("keep", [column]),
    )
    samples = read_samples(csv(followed), missing=named)
    settled = assemble(samples, "dx", time="t", covariates=["age", "sex"])
    followed.loc[rows, column] = np.nan
    assert settled.X.equals(cohort_of(followed, time="t").X)


def test_missing_is_not_offered_where_it_would_blank_true_values(people, asked):
    people.loc[:5, "age"] = 0
    assert asked(people) == [("keep", ["age"])]


@pytest.mark.parametrize(("start", "spread"), [(43000, 200), (20150101, 1000), (2005, 0.5)])
def test_dates_do_not_pass_for_durations(followed, asked, start, spread):
    assert asked(followed.assign(t=np.rint(start + spread * followed.t)), time="t") == [
        ("keep", ["t"])
    ]


@pytest.mark.parametrize(
    ("name", "word", "is_plain"),
    [("miR_Ct", "ND", True), ("miR21", "Undetermined", True), ("miR21", "ND", False)],
)
def test_a_non_detect_is_the_highest_ct(people, cohort_of, asked, name, word, is_plain):
    cycles = np.random.default_rng(5).uniform(26, 37, 120).round(2)
    people[name] = np.where(cycles > 31, word, cycles.astype(object))
    if not is_plain:
        assert asked(people) == [("ct", [name]), ("keep", [name])]
    cohort = cohort_of(people, log=True, ct=[] if is_plain else [name])
    assert cohort.X[name].tolist() == np.where(cycles > 31, 40, cycles).tolist()


def test_raw_concentrations_get_their_logarithm_unless_told_otherwise(people, cohort_of):
    raw = people.assign(**2 ** people[MARKERS])
    np.testing.assert_allclose(cohort_of(raw).markers, people[MARKERS])
    np.testing.assert_allclose(cohort_of(raw, log=False).markers, raw[MARKERS])
    mixed = cohort_of(people.assign(m1=8 ** (people.m1 - 8)))
    assert [name for name, feature in mixed.features.items() if feature.log2] == ["m1"]


def test_one_message_lists_every_doubt_and_its_options_can_be_pasted(people, csv):
    is_case = people.dx == "case"
    people = people.assign(dx=1 + is_case, **{"1,6-x y": is_case + people.m9 / 99})
    people = people.astype({"m1": object, "m2": object})
    people.loc[:2, "age"], people.loc[4, "m1"], people.loc[5, "m2"] = 999, "UNK", "Filtered"
    file = csv(people)
    with pytest.raises(Doubts) as raised:
        assemble(read_samples(file), "dx", covariates=["age"], exclude=["m39"])
    pasted = {}
    for line in str(raised.value).splitlines():
        if line.endswith("positive 2") or "missing value:" in line or "afterwards:" in line:
            _, option, value = shlex.split(line.rpartition(": ")[2])
            pasted.setdefault(option, []).extend(Parameter(option, list[str]).convert(value))
    samples = read_samples(file, missing=pasted.pop("missing"))
    cohort = assemble(samples, "dx", covariates=["age"], **pasted)
    assert (list(cohort.markers), cohort.y.tolist()) == (MARKERS[:39], is_case.tolist())


def test_a_name_cut_at_its_comma_is_found(people, cohort_of):
    people = people.rename(columns={"m1": "1,6-Anhydroglucose"})
    assert cohort_of(people, exclude=["m2", "1", "6-Anhydroglucose"]).markers.shape[1] == 38


def test_control_probes_are_offered_and_are_never_markers(people, cohort_of):
    cohort = cohort_of(people.rename(columns={"m1": "NEG_A"}), markers=["*"])
    assert "NEG_A" not in cohort.X
    assert any(
        "NEG_A" in check.found and "controls" in check.found for check in data_checks(cohort)
    )


@pytest.mark.parametrize("seed", range(12))
def test_a_clean_cohort_is_asked_nothing(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([32, 60, 200]), rng.choice([3, 20, 150])
    is_case = rng.permutation(n) % 2
    z = rng.normal(size=(n, p)) + np.outer(is_case, np.arange(p) < 2)
    raw = np.exp(z + rng.uniform(0, 5, p))
    frame = pd.DataFrame([z, raw.round(1), rng.poisson(raw)][seed % 3]).add_prefix("m")
    frame = frame.assign(
        dx=is_case, age=rng.integers(50, 99, n), t=rng.exponential(np.exp(-z[:, 0]))
    )
    samples = SampleTable(Table(frame), None, [])
    assert assemble(samples, "dx", time="t", covariates=["age"]).markers.shape == (n, p)


def test_one_and_two_are_refused_in_python_too(people):
    X, y = people[MARKERS], 1 + (people.dx == "case")
    for use in (
        CALFClassifier().fit,
        logistic_screen,
        lambda *data: evaluate(CALFClassifier(), *data),
    ):
        with pytest.raises(InputError, match="y == 1 or y == 2"):
            use(X, y)


def test_a_code_among_the_controls_is_asked_about(people, cohort_of):
    people.loc[:5, "m39"] = 999
    with pytest.raises(Doubts, match="999 in 'm39'"):
        cohort_of(people, controls=["m39"])
