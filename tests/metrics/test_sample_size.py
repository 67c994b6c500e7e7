import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from markerbook.errors import InputError
from markerbook.metrics import riley_sample_size

R = json.loads((Path(__file__).parents[1] / "oracles" / "panels.json").read_text())
RECURRENCE = {"share": 0.065 * 2.07, "hazard": 0.065 * 2, "r2": 0.051}


def test_the_worked_examples_of_riley_2020():
    assert [riley_sample_size(p, 0.05, r2=0.05).people for p in (30, 20)] == [5249, 3500]
    assert [riley_sample_size(p, **RECURRENCE).people for p in (30, 20)] == [5143, 3429]
    assert riley_sample_size(1, 0.5).people == 385


def test_each_criterion_equals_pmsampsize():
    assert list(astuple(riley_sample_size(24, 0.174, r2=0.288))) == R["binary_size"][:3]
    # pmsampsize rounds the number of events on its way to the greatest R².
    found = astuple(riley_sample_size(30, **RECURRENCE))[:2]
    np.testing.assert_allclose(found, R["survival_size"][:2], atol=1)


def test_the_overall_risk_by_the_horizon_is_then_within_its_margin():
    n = riley_sample_size(1, **RECURRENCE).overall_risk
    events = np.random.default_rng(0).poisson(n * 0.065 * 2.07, 20_000)
    assert 1.96 * np.std(-np.expm1(-2 * events / (n * 2.07))) == pytest.approx(0.05, rel=0.03)


def test_an_impossible_r2_is_refused():
    with pytest.raises(InputError, match=r"between 0 and 0\.29"):
        riley_sample_size(3, 0.05, r2=0.4)
