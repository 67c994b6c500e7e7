import numpy as np
import pytest

from markerbook.errors import InputError


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.arange(12, 31), "Continuous outcomes are out of markerbook's scope"),
        (np.linspace(-1, 1, 120), "Continuous outcomes are out of markerbook's scope"),
        ([0, 0.5, 1, 2], "Several classes or grades are out of scope"),
        (["AD", "MCI", "control"], "Several classes or grades are out of scope"),
    ],
)
def test_an_outcome_of_another_kind_is_said_to_be_out_of_scope(people, cohort_of, values, message):
    with pytest.raises(InputError, match=message):
        cohort_of(people.assign(dx=np.resize(values, 120)))
