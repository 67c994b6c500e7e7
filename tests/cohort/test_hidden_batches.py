import numpy as np
import pytest

from markerbook.cohort import Doubts

MARKERS = [f"m{number}" for number in range(40)]


def with_lots(people, seed, *, tied=True, shift=1.0):
    """Two lots of reagent; if ``tied``, four in five cases had the second."""
    rng = np.random.default_rng([1, seed])
    second = rng.random(120) < (np.where(people.dx == "case", 0.8, 0.2) if tied else 0.5)
    people = people.assign(Charge=np.where(second, "B", "A"))
    people[MARKERS] += shift * np.outer(second, rng.normal(size=40))
    return people


@pytest.mark.parametrize("as_numbers", [False, True])
@pytest.mark.parametrize("markers", [[], ["m*"]])
def test_a_batch_under_any_name_is_asked_about(people, cohort_of, as_numbers, markers):
    frame = with_lots(people, 0)
    frame["Charge"] = (frame.Charge == "A") + 11 if as_numbers else frame.Charge
    with pytest.raises(Doubts, match="Charge could explain a gain") as raised:
        cohort_of(frame, markers=markers)
    (doubt,) = raised.value.doubts
    assert [choice.option for choice in doubt.choices] == ["batch", "covariates", "exclude"]
    for settled in ({"batch": "Charge"}, {"covariates": ["Charge"]}, {"exclude": ["Charge"]}):
        assert cohort_of(frame, markers=markers, **settled).markers.shape == (120, 40)


@pytest.mark.parametrize("seed", range(5))
def test_a_column_that_cannot_explain_a_gain_is_not_asked_about(people, cohort_of, seed):
    assert "Charge" in cohort_of(with_lots(people, seed, shift=0)).columns_left_out
    balanced = with_lots(people, seed, tied=False)
    balanced["Charge"] = balanced.groupby("dx").cumcount().mod(2).map({0: "A", 1: "B"})
    balanced[MARKERS] += np.outer(balanced.Charge == "A", np.ones(40))
    assert "Charge" in cohort_of(balanced).columns_left_out
    twin = with_lots(people, seed).assign(plate=lambda frame: frame.Charge)
    assert "Charge" in cohort_of(twin).columns_left_out
