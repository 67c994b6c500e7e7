"""Fits to a large cohort: markers screened, and the penalty found along a short path.

Everything here is learned from the training rows, and each inner fold screens for itself. The
markers are read where they lie, and only the few that a step needs are copied.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from markerbook.evaluation.samples import Samples
from markerbook.kernels import fast_kernel
from markerbook.methods.clinical import ClinicalModel, likelihood_of
from markerbook.methods.folds import stratified_folds
from markerbook.methods.solvers.proximal_newton import PathSolver
from markerbook.methods.solvers.standard_columns import StandardColumns
from markerbook.metrics.binary import youden_cutoff

MOST_SCREENED = 3_000
# Inner folds are scored until they have held out this many of the rarer outcome.
ENOUGH_HELD_OUT = 200
# A path ends once its deviance has clearly risen, but not while it is cheap: the deviance can
# fall again when two similar markers enter together.
_CLEAR_RISE, _CHEAP_MARKERS = 20.0, 300
_TUNING_TOLERANCE, _TOLERANCE = 1e-2, 1e-3


def screened(samples: Samples, clinical: ClinicalModel, trainings: list[NDArray]) -> list[NDArray]:
    """For each set of rows, the markers that best follow the baseline's residuals there."""
    markers = np.flatnonzero(~samples.clinical)
    if len(markers) <= MOST_SCREENED:
        return [markers] * len(trainings)
    score = samples.clinical_score(clinical)
    residuals, inside = np.zeros((2, len(trainings), len(score)))
    for own, mask, rows in zip(residuals, inside, trainings, strict=True):
        found = likelihood_of(samples.outcome.for_model(rows))(score[rows]).residuals
        own[rows], mask[rows] = found - found.mean(), 1
    strengths = _strengths(np.asfortranarray(samples.values).T, residuals, inside)[:, markers]
    return [
        markers[np.sort(each.argpartition(-MOST_SCREENED)[-MOST_SCREENED:])] for each in strengths
    ]


@fast_kernel
def _strengths(columns: NDArray, residuals: NDArray, inside: NDArray) -> NDArray:
    """Squared correlations, but for a factor, within each set of rows. A gap counts as the mean."""
    found = np.zeros((len(inside), len(columns)), np.float32)
    x, known = np.empty(columns.shape[1]), np.empty(columns.shape[1])
    for j in range(len(columns)):
        for i in range(len(x)):
            is_known = not np.isnan(columns[j, i])
            x[i], known[i] = columns[j, i] if is_known else 0.0, is_known
        for k in range(len(inside)):
            count = total = squares = product = of_residuals = 0.0
            for i in range(len(x)):
                count += inside[k, i] * known[i]
                total += inside[k, i] * x[i]
                squares += inside[k, i] * x[i] * x[i]
                product += residuals[k, i] * x[i]
                of_residuals += residuals[k, i] * known[i]
            mean = total / max(count, 1.0)
            spread = squares - total * mean
            if spread > 1e-12 * squares:
                found[k, j] = (product - mean * of_residuals) ** 2 / spread
    return found


class ShortPath:
    """An elastic net of the rows ``train``, tuned as ``model`` would be, but in long strides.

    ``penalty`` is per marker, where the estimators' own is an average over all their columns.
    """

    def __init__(
        self, model: Any, samples: Samples, train: NDArray, clinical: ClinicalModel, seed: int
    ) -> None:
        self._ratio, self._most = model.l1_ratio, getattr(model, "max_markers", None)
        groups = None if samples.groups is None else samples.groups[train]
        folds = stratified_folds(samples.strata(train, model.n_folds), model.n_folds, seed, groups)
        folds = folds[: -(-ENOUGH_HELD_OUT * len(folds) // samples.rarer_outcome(train))]
        inner = [train[rows] for rows, _ in folds]
        markers, *screens = screened(samples, clinical, [train, *inner])
        baseline = _Baseline.of(samples, clinical)
        nets = [_Net(samples, baseline, *each) for each in zip(inner, screens, strict=True)]
        self.penalty = self._tuned(nets, samples, train)
        del nets
        self._net = _Net(samples, baseline, train, markers)
        self._solver = self._net.start.branch(self._ratio, _TOLERANCE)
        self._solve()
        self.markers = self._net.markers_of(self._solver)

    def scores(self) -> tuple[NDArray, NDArray]:
        """Everyone's score, and the markers' part of it."""
        return self._net.scores(self._solver)

    def _solve(self) -> None:
        """At the penalty or, if too many markers would enter there, as near to it as is allowed."""
        if self._most:
            tuned, self.penalty = self.penalty, self._net.start.largest_penalty / self._ratio
            while self.penalty > tuned:
                self._solver.solve(lower := max(0.95 * self.penalty, tuned))
                if len(self._net.markers_of(self._solver)) > self._most:
                    break
                self.penalty = lower
            self._solver = self._net.start.branch(self._ratio, _TOLERANCE)
        self._solver.solve(self.penalty)

    def _tuned(self, nets: list["_Net"], samples: Samples, train: NDArray) -> float:
        """By the deviance of all the training rows less that of each fold's own."""
        everyone = likelihood_of(samples.outcome.for_model(train))
        solvers = [net.start.branch(self._ratio, _TUNING_TOLERANCE) for net in nets]
        tried = {}
        for penalty in self._penalties(nets[0], len(train)):
            tried[penalty] = 0.0
            for net, solver in zip(nets, solvers, strict=True):
                solver.solve(penalty)
                own, score = net.fitted(solver, train)
                tried[penalty] += 2 * (own - everyone(score).log_likelihood)
            n_markers = len(nets[0].markers_of(solvers[0]))
            has_risen = tried[penalty] > min(tried.values()) + _CLEAR_RISE
            if n_markers > (self._most or np.inf) or (has_risen and n_markers > _CHEAP_MARKERS):
                break
        return min(tried, key=tried.__getitem__)

    def _penalties(self, net: "_Net", n_rows: int) -> list[float]:
        span = 1e-2 if len(net.markers) > n_rows else 1e-3
        step, span = (0.7, span) if self._ratio else (0.5, 1e-7)
        largest = (net.start.largest_penalty or 1.0) / max(self._ratio, 1e-3)
        return (largest * step ** np.arange(np.log(span) / np.log(step) + 1)).tolist()


@dataclass(frozen=True)
class _Baseline:
    """Everyone's unpenalised terms. Those too rare to estimate keep their shrunken ``offset``."""

    terms: NDArray
    offset: NDArray

    @classmethod
    def of(cls, samples: Samples, clinical: ClinicalModel) -> "_Baseline":
        values, fit = clinical.values(samples.covariate_table), clinical.fit_
        departure = fit.departure(values)
        terms = [values[:, (clinical.blocks_ == 0) & ~fit.rare]]
        terms += [departure] * (bool(fit.departure) and not fit.departure_is_rare)
        offset = values @ (fit.line.slopes * fit.rare) + departure * fit.departure_is_rare
        return cls(np.column_stack(terms), offset)


class _Net:
    """The baseline's terms and some ``markers`` in the given rows, in single precision."""

    def __init__(self, samples: Samples, baseline: _Baseline, rows: NDArray, markers: NDArray):
        outcome, self._samples, self._baseline = samples.outcome, samples, baseline
        if outcome.time is not None:  # Risk sets are then read in the order in which they lie.
            rows = rows[np.argsort(-outcome.time[rows], kind="stable")]
        self.markers, self._rows, n_free = markers, rows, baseline.terms.shape[1]
        self._of_markers = slice(n_free, n_free + len(markers))
        self._source = np.asfortranarray(samples.values).T
        self._fill = samples.fill_values(rows, markers)
        self._centre = baseline.terms[rows].mean(axis=0)
        values = np.empty((self._of_markers.stop, len(rows)), np.float32)
        values[:n_free] = (baseline.terms[rows] - self._centre).T
        _copy_departures(self._source, markers, self._fill, rows, values[n_free:])
        self._columns = StandardColumns(values.T, np.arange(len(rows)), outcome.time is None)
        del values
        likelihood_at, offset = likelihood_of(outcome.for_model(rows)), baseline.offset[rows]
        self._likelihood_at = lambda eta: likelihood_at(eta + offset)
        factors = np.zeros(len(self._columns.values))
        factors[self._of_markers] = 1
        self.start = PathSolver(self._columns, self._likelihood_at, np.arange(len(rows)), factors)

    def markers_of(self, solver: PathSolver) -> NDArray:
        return self.markers[solver.original_coef()[self._of_markers] != 0]

    def fitted(self, solver: PathSolver, rows: NDArray) -> tuple[float, NDArray]:
        """The log-likelihood of its own rows, and the scores of ``rows``, which include those."""
        own, score = solver.linear_predictor(), np.full(len(self._baseline.offset), np.nan)
        score[self._rows] = own + self._baseline.offset[self._rows]
        others = rows[np.isnan(score[rows])]
        score[others] = self.scores(solver, others)[0]
        return self._likelihood_at(own).log_likelihood, score[rows]

    def scores(self, solver: PathSolver, rows: NDArray | None = None) -> tuple[NDArray, NDArray]:
        rows = self._samples.everyone if rows is None else rows
        coef, baseline = solver.original_coef(), self._baseline
        free, weights, intercept = np.split(coef, [self._of_markers.start, self._of_markers.stop])
        panel = _weighted_departures(self._source, self.markers, self._fill, rows, weights)
        clinical = (baseline.terms[rows] - self._centre) @ free + baseline.offset[rows]
        return panel + clinical + intercept.sum() - self._columns.mean @ coef, panel


@fast_kernel
def _copy_departures(
    columns: NDArray, which: NDArray, fill: NDArray, rows: NDArray, out: NDArray
) -> None:
    """Each value less its column's ``fill``, so that single precision loses nothing of note."""
    for k in range(len(which)):
        x = columns[which[k]]
        for i in range(len(rows)):
            out[k, i] = 0.0 if np.isnan(x[rows[i]]) else x[rows[i]] - fill[k]


@fast_kernel
def _weighted_departures(
    columns: NDArray, which: NDArray, fill: NDArray, rows: NDArray, weights: NDArray
) -> NDArray:
    total = np.zeros(len(rows))
    for k in np.flatnonzero(weights):
        x = columns[which[k]]
        for i in range(len(rows)):
            total[i] += 0.0 if np.isnan(x[rows[i]]) else weights[k] * (x[rows[i]] - fill[k])
    return total


@dataclass(frozen=True)
class ScoredFit:
    """What a fold asks of a fitted model, answered from everyone's score."""

    samples: Samples
    train: NDArray
    markers: NDArray
    total: NDArray
    panel: NDArray

    def score(self, rows: NDArray) -> NDArray:
        return self.total[rows]

    def predictions(
        self, rows: NDArray, training_score: NDArray, terms: NDArray
    ) -> tuple[NDArray, NDArray, NDArray | None]:
        outcome, score = self.samples.outcome, self.total[rows]
        if outcome.time is not None:
            terms = np.column_stack([terms, self.panel])
            return score, outcome.risks(self.train, rows, self.total, terms), None
        return score, expit(score), score > youden_cutoff(outcome.event[self.train], training_score)

    def selected(self) -> NDArray:
        return np.isin(np.flatnonzero(~self.samples.clinical), self.markers)
