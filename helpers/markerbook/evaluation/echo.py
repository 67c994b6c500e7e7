"""The part of a model's score that only echoes the covariates.

A marker may trace a shape of the covariates that the outcome alone is too noisy to teach the
baseline. The model's own score teaches it far better, and a function of the covariates that
imitates that score is as fair a baseline as any.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from markerbook.evaluation.trial import Scores
from markerbook.methods.solvers.additive import fit_additive

# A split must lower the squared error by this many times the variance, which noise seldom does.
CLEAR_SPLIT, DEEPEST, FEWEST_IN_A_LEAF = 10.0, 8, 5
# A score has so little noise, beside an outcome, that more rows would teach nothing further.
MOST_TEACHERS = 30_000


def echoes(scores: Scores) -> list[NDArray | None]:
    """For each split, the covariates' imitation of the model in the held-out rows."""
    samples = scores.samples
    found: list[NDArray | None] = []
    clinical = samples.everyones_clinical_model
    values = clinical.values(samples.covariate_table)
    for (train, test), fold in zip(scores.splits, scores.by_split, strict=True):
        if fold.training_score is None:
            found.append(None)
            continue
        some = slice(None, None, -(-len(train) // MOST_TEACHERS))
        seen, target = values[np.append(train[some], test)], fold.training_score[some].astype(float)
        found.append(
            _imitate(seen, clinical.blocks_, np.arange(len(target)), target)[len(target) :]
        )
    return found


def _imitate(values: NDArray, blocks: NDArray, train: NDArray, score: NDArray) -> NDArray:
    """Lines, curves and products, and the leaves of a tree for steps that depend on each other."""
    straight = np.column_stack([np.ones(len(train)), values[train][:, blocks == 0]])
    rest = score - straight @ np.linalg.lstsq(straight, score)[0]
    noise = max(rest.std(), 1e-3 * score.std(), 1e-12)
    target = (score - score.mean()) / noise
    smooth = fit_additive(values[train], blocks, partial(_Normal, target), curves=True)
    unexplained = np.var(target - smooth.score(values[train]))
    # Grown in full and then pruned, since the first split of an interaction may gain nothing.
    tree = DecisionTreeRegressor(
        max_depth=DEEPEST,
        min_samples_leaf=FEWEST_IN_A_LEAF,
        ccp_alpha=CLEAR_SPLIT * unexplained / len(train),
        random_state=0,
    )

    def with_leaves(seen: NDArray) -> NDArray:
        with config_context(skip_parameter_validation=True):
            leaf = tree.fit(seen[train], rest / noise).apply(seen)
        if tree.get_n_leaves() == 1:
            return smooth.score(values)
        leaves = leaf[:, None] == np.unique(leaf)
        both = np.column_stack([values, leaves])
        numbers = np.append(blocks, np.full(leaves.shape[1], blocks.max() + 1))
        return fit_additive(both[train], numbers, partial(_Normal, target), curves=True).score(both)

    # One tree may also split along the smooth fit. The two err in different places.
    views = [values, np.column_stack([values, smooth.departure(values)])]
    return np.mean([with_leaves(view) for view in views[: 1 + bool(smooth.departure)]], axis=0)


class _Normal:
    """The likelihood of a target whose errors have unit variance."""

    def __init__(self, target: NDArray, eta: NDArray) -> None:
        self.residuals = target - eta
        self.log_likelihood = -self.residuals @ self.residuals / 2

    def information_root(self, columns: NDArray, which: NDArray) -> NDArray:
        return columns[which]
