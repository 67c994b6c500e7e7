import numpy as np
import pandas as pd
import pytest

from markerbook.errors import InputError
from markerbook.metrics.follow_up import FollowUp

Y = pd.DataFrame(
    {"time": [75.3, 80, 91], "event": [1, 0, 0], "entry": [70.3, 66, 90], "competing": [0, 0, 1]}
)


def test_every_column_survives_subsetting_in_any_letter_case():
    table = FollowUp.read(Y.rename(columns=str.title).assign(person_id=7))[[2, 0]].table()
    pd.testing.assert_frame_equal(table.astype(float), Y.iloc[[2, 0]].reset_index(drop=True) * 1.0)


def test_time_since_entry_keeps_its_ties():
    since = FollowUp.checked([65.1, 75.3], [1, 1], [60.1, 70.3]).since_entry()
    assert since.time.tolist() == [5, 5]
    assert since.entry is None


def test_the_causes_can_be_exchanged():
    other = FollowUp.read(Y).of_competing()
    np.testing.assert_array_equal([other.event, other.competing], [Y.competing, Y.event])


@pytest.mark.parametrize("name", ["start", "tstart", "t0", "age_at_entry", "ENTRY", "died"])
def test_no_column_is_passed_over(name):
    with pytest.raises(InputError, match=f"also has .*{name}"):
        FollowUp.read(Y.assign(**{name: 0}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"entry": [75.3, 66, 92]}, "not before the time in 2 of 3"),
        ({"entry": [np.nan, 66, 90]}, "entry time is missing"),
        ({"entry": [-9, 66, 90]}, "1 entry times are negative"),
        ({"entry": pd.Timestamp("2020-01-01")}, "dates"),
        ({"competing": [1, 0, 1]}, "both the event and a competing event"),
        ({"event": [1, 0, 2]}, "column of its own"),
    ],
)
def test_impossible_follow_up_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        FollowUp.read(Y.assign(**change))
