"""However a file spells death and entry, the outcome comes out the same, or the run asks."""

import numpy as np
import pytest

from markerbook.cohort import Doubts
from markerbook.errors import InputError

CAUSE = np.arange(120) % 3


@pytest.fixture
def followed(people):
    years = np.random.default_rng(3).exponential(5, 120).round(2) + 0.1
    return people.assign(dx=CAUSE, t=years)


@pytest.fixture
def aged(followed):
    return followed.assign(dx=CAUSE == 1, t=followed.age + followed.t)


def labelled(frame, *labels):
    return frame.assign(dx=np.array(labels)[CAUSE])


def choices(error):
    return [(c.option, *c.values) for doubt in error.value.doubts for c in doubt.choices]


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ("012", {"positive": ["1"], "competing": ["2"]}),
        ("012", {"positive": ["1"], "negative": ["0", "2"], "competing": ["2"]}),
        (("alive", "AD", "Died"), {"positive": ["AD"], "negative": ["alive", "died"]}),
        (("alive", "AD", "dead"), {"negative": ["alive", "dead"]}),
        (("alive", "AD", "dead"), {"positive": ["AD"], "negative": ["alive"]}),
        (("well", "AD", "death without dementia"), {"positive": ["AD"]}),
        (("well", "AD", "dementia-free death"), {"positive": ["AD"]}),
    ],
)
def test_a_label_for_death_is_a_competing_event(followed, cohort_of, labels, options):
    y = cohort_of(labelled(followed, *labels), time="t", **options).y
    np.testing.assert_array_equal(y.event + 2 * y.competing, CAUSE)


@pytest.mark.parametrize(
    ("labels", "negative"),
    [
        ("012", ["0", "2"]),
        (("alive", "1", "transplant"), ["alive", "transplant"]),
        (("non-converter", "AD", "non-AD dementia"), ["non-converter", "non-AD dementia"]),
        (("end of follow-up", "1", "end of life"), ["end of follow-up", "end of life"]),
        (("lost", "1", "died with dementia"), ["lost", "died with dementia"]),
        (("lost", "1", "censored (died)"), ["lost", "censored (died)"]),
        (("alive", "died of cancer", "died"), ["alive", "died"]),
    ],
)
def test_an_unclear_label_is_asked_about(followed, cohort_of, labels, negative):
    frame = labelled(followed, *labels)
    options = {"time": "t", "positive": [labels[1]], "negative": negative}
    with pytest.raises(Doubts) as raised:
        cohort_of(frame, **options)
    assert choices(raised) == [("competing", labels[2]), ("competing", "none")]
    assert list(cohort_of(frame, **options, competing=["none"]).y) == ["time", "event"]


def test_nobody_is_left_out_for_how_their_follow_up_ended(followed, cohort_of):
    frame = labelled(followed, "control", "stroke", "cancer").assign(died=CAUSE > 0)
    frame.loc[[0, 3], "dx"] = "lost", "moved"
    options = {"time": "t", "positive": ["stroke"], "negative": ["control"]}
    with pytest.raises(Doubts) as raised:
        cohort_of(frame.drop(columns="died"), **options)
    assert choices(raised) == [("competing", "cancer"), ("negative", "cancer")]
    for competing in ("cancer", "died"):
        y = cohort_of(frame, **options, competing=[competing]).y
        np.testing.assert_array_equal(y.event + 2 * y.competing, CAUSE)


def test_kinds_of_censoring_and_death_as_the_outcome_need_no_word(followed, cohort_of):
    frame = labelled(followed, "alive", "dead", "lost to follow-up")
    y = cohort_of(frame, time="t", negative=["alive", "lost to follow-up"]).y
    assert (list(y), len(y), y.event.sum()) == (["time", "event"], 120, 40)


@pytest.mark.parametrize("marks", [(0, 1), ("no", "Yes"), ("alive", "dead")])
def test_death_in_a_column_of_its_own(followed, cohort_of, marks):
    died = (CAUSE == 2) | ((CAUSE == 1) & (followed.age > 75))
    frame = followed.assign(dx=CAUSE == 1, death=np.array(marks)[died * 1])
    with pytest.raises(Doubts) as raised:
        cohort_of(frame, time="t", markers=["*"])
    assert choices(raised) == [("competing", "death"), ("exclude", "death")]
    cohort = cohort_of(frame, time="t", markers=["*"], competing=["Death"])
    np.testing.assert_array_equal(cohort.y.event + 2 * cohort.y.competing, CAUSE)
    assert "death" not in cohort.X
    assert "death" not in cohort_of(frame, time="t", markers=["*"], competing=["none"]).X


@pytest.mark.parametrize(
    ("name", "marks", "options", "message"),
    [
        ("died", (1, 2), {}, "1 or yes for those who did"),
        ("died", (np.nan, 1), {}, "0 or no for all others"),
        ("alive", (1, 0), {}, "such as 'died'"),
        ("died", (0, 1), {"covariates": ["died"]}, "part of the outcome"),
        ("died", (0, 1), {"competing": ["deid"]}, "no column, and no value"),
        ("died", (0, 1), {"time": None}, "needs `time`"),
    ],
)
def test_a_column_of_deaths_that_cannot_serve(followed, cohort_of, name, marks, options, message):
    frame = followed.assign(dx=CAUSE == 1, **{name: np.array(marks)[CAUSE // 2]})
    with pytest.raises(InputError, match=message):
        cohort_of(frame, **{"time": "t", "competing": [name], **options})


def test_age_is_the_time_scale_and_markers_may_follow_it(aged, cohort_of):
    aged["m1"] = aged.age + aged.m1
    aged.loc[0, "age"], aged.loc[1, "t"] = np.nan, aged.age[1]
    cohort = cohort_of(aged, time="t", entry="age")
    np.testing.assert_allclose(cohort.y[["entry", "time"]], aged[["age", "t"]][2:])
    assert cohort.samples_left_out == {"No entry time": 1, "No time at risk after entry": 1}
    assert {"age", "m1"} <= set(cohort.X)
    assert "age" not in cohort_of(aged, time="t", entry="age", covariates=[], markers=["*"]).X


def test_a_later_age_is_still_a_leak(aged, cohort_of):
    aged["last"] = aged.t + np.random.default_rng(0).exponential(15, 120)
    with pytest.raises(Doubts, match="follow-up time away: last"):
        cohort_of(aged, time="t", entry="age")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.assign(t=f.t - f.age), {"entry": "age"}, "not its length"),
        (lambda f: f.assign(t=f.t * 12), {"entry": "age"}, "looks like an age in years"),
        (lambda f: f.assign(seen="2020-01-31"), {"entry": "seen"}, "turn dates into"),
        (lambda f: f.assign(age_out=f.t), {"time": "age_out"}, "-p entry age\n"),
        (lambda f: f.assign(tstart=f.age), {}, "-p entry tstart"),
    ],
)
def test_an_entry_that_is_missed_or_on_another_scale(aged, cohort_of, change, options, message):
    with pytest.raises(InputError, match=message):
        cohort_of(change(aged), **{"time": "t", **options})
