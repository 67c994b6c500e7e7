import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from markerbook.errors import InputError
from markerbook.methods.solvers.risk_sets import RiskSets


def by_definition(X, time, event, eta, ties, entry):
    """Log-likelihood, score and information, one event at a time."""
    value, score, information = eta[event].sum(), X[event].sum(axis=0), 0
    for moment in np.unique(time[event]):
        at_risk = (time >= moment) & (entry < moment)
        tied = (event & (time == moment))[at_risk]
        for rank in range(tied.sum()):
            logs = eta[at_risk] + np.log1p(-(ties == "efron") * tied * rank / tied.sum())
            shares = np.exp(logs - logsumexp(logs))
            mean = shares @ X[at_risk]
            value, score = value - logsumexp(logs), score - mean
            information += (X[at_risk] - mean).T * shares @ (X[at_risk] - mean)
    return value, score, information


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10_000),
    n=st.integers(1, 40),
    n_times=st.sampled_from([1, 4, 1000]),
    spread=st.sampled_from([0, 1, 30, 2000]),
    ties=st.sampled_from(["breslow", "efron"]),
    late=st.booleans(),
)
def test_likelihood_and_derivatives_match_their_definition(seed, n, n_times, spread, ties, late):
    rng = np.random.default_rng(seed)
    spread = min(spread, 30) if late else spread
    X, eta = rng.normal(size=(n, 3)), spread * rng.normal(size=n)
    time, event = rng.integers(n_times, size=n).astype(float), rng.random(n) < 0.6
    kept = rng.random(n) < 0.8
    event[0] = kept[0] = True
    entry = time - rng.integers(1, n_times + 1, size=n) if late else np.full(n, -1.0)

    at = RiskSets.of(time, event, ties, entry if late else None).subset(kept).at(eta)

    value, score, information = by_definition(
        X[kept], time[kept], event[kept], eta[kept], ties, entry[kept]
    )
    root = at.information_root(np.ascontiguousarray(X.T))
    assert at.log_likelihood == pytest.approx(value, abs=1e-9)
    np.testing.assert_allclose(X.T @ at.residuals, score, atol=1e-9)
    np.testing.assert_allclose(root @ root.T, information, atol=1e-9)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_a_perfect_predictor_has_no_deviance(ties):
    time = np.array([1.0, 1, 1, 2, 3, 3])
    assert RiskSets.of(time, time > 0, ties).deviance(-100 * time) == pytest.approx(0, abs=1e-12)


def test_no_events_and_unknown_ties_are_refused():
    time = np.arange(3.0)
    with pytest.raises(InputError, match="needs events"):
        RiskSets.of(time, time < 0)
    with pytest.raises(InputError, match="'breslow' or 'efron'"):
        RiskSets.of(time, time > 0, "exact")
