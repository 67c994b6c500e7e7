"""Single precision, the screen and the sketch must leave every solution as it was."""

import numpy as np
import pytest

from markerbook import cox_path
from markerbook.methods.solvers import large_cohorts, proximal_newton, standard_columns


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(("l1_ratio", "late"), [(1, False), (0.3, False), (0, False), (1, True)])
def test_the_path_of_a_large_table_is_unchanged(monkeypatch, order, l1_ratio, late):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 40)) + rng.normal(size=(6000, 1))
    X[:, 2], X[:, 3], X[:, 4] = X[:, 1] + 0.05 * X[:, 2], np.arange(6000) < 9, 7
    entry = rng.uniform(0, 3, 6000) * late
    time = entry + rng.exponential(np.exp(0.3 * X[:, 0] + 3 * (X[:, 2] - X[:, 1])))
    data = np.asarray(X + 1e4, order=order), time.round(2) + 0.01, rng.random(6000) < 0.3
    options = {"l1_ratio": l1_ratio, "penalty_factor": np.arange(40) > 0, "entry": entry}
    plain = cox_path(*data, **options, n_lambdas=40)

    for module in (standard_columns, proximal_newton):
        monkeypatch.setattr(module, "LARGE", 0)
    monkeypatch.setattr(large_cohorts, "_NARROWEST", 0)
    large = cox_path(*data, **options, n_lambdas=40)

    np.testing.assert_allclose(large.lambdas, plain.lambdas, rtol=1e-6)
    np.testing.assert_allclose(large.coef * X.std(axis=0), plain.coef * X.std(axis=0), atol=1e-5)
