"""Elastic-net Cox paths.

Every program gets the same penalties, and our objective is checked to be no worse than theirs.
The Python peers run in ``PEER_PYTHON``, or else in this interpreter.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.cox_inputs import PEERS, Cohort, metabolites, run_peer, sera
from benchmarks.harness import Comparison, Timing, measure
from markerbook import CoxElasticNet, cox_path
from markerbook.methods.cox.path import CoxProblem
from markerbook.methods.solvers.risk_sets import RiskSets


def objective(cohort: Cohort, l1_ratio: float, lambdas: NDArray, coef: NDArray) -> NDArray:
    X, sets = cohort.X.to_numpy(), RiskSets.of(cohort.time, cohort.event)
    loss = np.array([-sets.at(eta).log_likelihood for eta in coef @ X.T]) / len(X)
    b = coef * X.std(axis=0)
    return loss + lambdas * ((l1_ratio * abs(b) + (1 - l1_ratio) * b**2 / 2) @ cohort.factors)


def paths(
    feature: str, cohort: Cohort, l1_ratio: float, count: int, target: float | None = None
) -> Iterator[Comparison]:
    """The first ``count`` penalties of the default path; a row for each peer."""
    options = {"l1_ratio": l1_ratio, "penalty_factor": cohort.factors}
    lambdas = CoxProblem.checked(*cohort, cohort.factors, "breslow").grid(l1_ratio)[:count]
    ours, path = measure(lambda: cox_path(*cohort, lambdas=lambdas, **options))
    least = objective(cohort, l1_ratio, lambdas, path.coef)
    for name in PEERS:
        answer = run_peer(name, cohort, l1_ratio=l1_ratio, lambdas=lambdas, repeats=3)
        if answer is None:
            yield Comparison(feature, str(cohort), ours, name, None, target)
            continue
        coef = np.array(answer["result"])
        done = len(coef)
        excess = objective(cohort, l1_ratio, lambdas[:done], coef) - least[:done]
        assert excess.min() > -1e-10, f"{name} reached a lower objective on {cohort}"
        assert excess[: count // 3].max() < 1e-3, f"{name} solved another problem on {cohort}"
        label = name if done == count else f"{name} (stopped after {done} penalties)"
        yield Comparison(feature, str(cohort), ours, label, Timing(answer["seconds"]), target)


def estimator(cohort: Cohort, l1_ratio: float) -> Comparison:
    y = pd.DataFrame({"time": cohort.time, "event": cohort.event}, cohort.X.index)
    ours, _ = measure(lambda: CoxElasticNet(l1_ratio, covariates=["age"]).fit(cohort.X, y))
    return Comparison(f"CoxElasticNet({l1_ratio}), tuned", str(cohort), ours)


def comparisons() -> Iterator[Comparison]:
    inner, wide = metabolites(3870, seed=11), sera()
    cox_path(*inner, l1_ratio=1)  # loads the compiled code

    yield from paths("Cox lasso, 100 penalties", inner, 1, 100, target=5)
    yield from paths("Cox elastic net, 100 penalties", inner, 0.5, 100, target=5)
    yield from paths("Cox lasso, 30 penalties", inner, 1, 30, target=2)
    yield from paths("Cox lasso, p >> n", wide, 1, 100, target=2)
    yield from paths("Cox elastic net, p >> n", wide, 0.5, 100, target=2)
    yield from paths("Cox lasso, yearly ties", inner._replace(time=np.ceil(inner.time)), 1, 30)
    few = inner.event & (np.cumsum(inner.event) % 10 == 0)
    yield from paths("Cox lasso, few events", inner._replace(event=few), 1, 30)
    for l1_ratio in (1, 0):
        yield estimator(wide, l1_ratio)
    yield from paths("Cox lasso, 30 penalties", metabolites(5374, seed=12, n_panels=10), 1, 30)
    for n_people in (54_000, 500_000):
        yield from paths(
            "Cox lasso, 30 penalties", tall := metabolites(n_people, seed=12), 1, 30, 4
        )
        yield estimator(tall, 1)
