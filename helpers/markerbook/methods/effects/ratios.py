"""Markers' odds or hazard ratios beside the covariates: each marker alone, or a few together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.optimize import brentq
from scipy.sparse.linalg import splu
from scipy.special import chdtrc, ndtri

from markerbook.columnwise import column_medians
from markerbook.errors import InputError
from markerbook.inputs import as_table, check_same_rows, covariate_mask, group_codes
from markerbook.methods.clinical import ClinicalModel, likelihood_of
from markerbook.methods.cox.unpenalised import cox_screen
from markerbook.methods.effects.scores import design_effects, joint_p_value, score_parts
from markerbook.methods.logistic.screen import logistic_screen
from markerbook.methods.logistic.unpenalised import orthonormal_design
from markerbook.methods.panel import NO_PRIOR, Regression
from markerbook.methods.solvers.additive import LikelihoodAt, posterior_mode
from markerbook.metrics.follow_up import FollowUp, is_time_to_event

Z = float(ndtri(0.975))
CELLS_IN_A_BLOCK = 1 << 23
LARGE_BATCH, MOST_BATCH_TERMS = 20, 50


@dataclass(frozen=True)
class PanelEffects:
    """One model of all the markers, and the likelihood-ratio test of what they add.

    ``terms`` has a row for each marker, and each covariate's term that is a straight line:
    ``coef``, ``standard_error``, the ``ratio`` per unit with its 95% ``low`` and ``high``, and
    ``p``. Without a finite estimate there are only the profile likelihood's limits and ``p``.
    """

    terms: pd.DataFrame
    chi_square: float
    p_value: float


def marker_effects(
    X: Any,
    y: Any,
    covariates: Sequence[Any] | None = None,
    groups: ArrayLike | None = None,
    *,
    batch: Any = None,
) -> pd.DataFrame:
    """A logistic or Cox model for each marker, with all that the baseline has and any ``batch``.

    A row per marker, the clearest first: the odds or hazard ``ratio`` per SD with its 95% ``low``
    and ``high``, ``p``, Benjamini and Hochberg's ``fdr``, and any ``problem`` with its fit.
    ``batch`` is a column or a table of labels. Repeated samples of ``groups`` widen the intervals.
    """
    from scipy.stats import false_discovery_control  # slow to import

    study = _Study(X, y, covariates, groups, batch)
    width = max(CELLS_IN_A_BLOCK // len(study.table), 16)
    blocks = (study.markers[start : start + width] for start in range(0, len(study.markers), width))
    found = pd.concat(map(study.screen, blocks)).set_axis(study.table.columns[study.markers])
    table = _ratios(found["coef"], found["standard_error"]).iloc[:, 2:]
    table["p"] = chdtrc(1, found["z"] ** 2)
    known = table["p"].notna()
    table.loc[known, "fdr"] = false_discovery_control(table["p"][known])
    order = np.argsort(-found["z"].abs().to_numpy(), kind="stable")
    return table.assign(problem=found["problem"]).iloc[order].rename_axis("marker")


def panel_effects(
    X: Any,
    y: Any,
    covariates: Sequence[Any] | None = None,
    groups: ArrayLike | None = None,
    *,
    batch: Any = None,
) -> PanelEffects:
    """The ordinary model of every column of ``X``, with any curves that the baseline has.

    It is for markers that were named before the outcome was seen. Only the test allows for
    ``batch``; it and the intervals allow for the repeated samples of ``groups``.
    """
    study = _Study(X, y, covariates, groups, batch)
    plain = study if batch is None else _Study(X, y, covariates, groups, None)
    markers, clinical = study.values(study.markers), plain.clinical
    lines = clinical.values(study.table)
    shape = clinical.fit_.departure
    fit = Regression.of(np.column_stack([markers, lines, shape(lines)]), study.likelihood_at)
    shaped = {*shape.curves, *(at for pair in shape.products for at in pair)}
    straight = {name: at for at, name in enumerate(clinical.terms_) if at not in shaped}
    names = [*study.table.columns[study.markers], *straight]
    shown = [*range(markers.shape[1]), *(markers.shape[1] + at for at in straight.values())]

    effects = np.ones(len(fit.coef))
    if study.people is not None:
        effects = design_effects(study.influence(fit), study.people)
    error = np.sqrt(np.abs(fit.covariance.diagonal()[1:]) * effects) / fit.scale
    known = np.where(fit.unbounded | np.isinf(fit.scale), np.nan, 1.0)
    terms = _ratios(pd.Series(fit.coef * known), pd.Series(error * known))
    for at in np.intersect1d(np.flatnonzero(fit.unbounded), shown):
        terms.loc[at, ["low", "high", "p"]] = _profiled(fit, at, study.likelihood_at, effects[at])

    full = Regression.of(np.hstack([study.own(markers), study.adjusters]), study.likelihood_at)
    chi_square = max(2 * (full.likelihood.log_likelihood - study.base.likelihood.log_likelihood), 0)
    p_value = joint_p_value(chi_square, study.parts(study.own(markers)), study.people)
    return PanelEffects(terms.iloc[shown].set_axis(names), chi_square, p_value)


class _Study:
    """Checked input, and the model without markers.

    A term for each batch would inflate the ratios where batches are small, and has no estimate
    where one lacks an outcome. So the batches are regressed out of the markers, and only large ones
    are in the model, shrunk as in the baseline. Curves and rare levels are regressed out too.
    """

    def __init__(self, X: Any, y: Any, covariates: Any, groups: Any, batch: Any) -> None:
        self.table, self.y = pd.DataFrame(as_table(X)), y
        check_same_rows(X, groups, batch)
        self.people, self.likelihood_at = group_codes(X, groups), likelihood_of(y)
        clinical = covariate_mask(self.table.columns, covariates)
        self.markers = np.flatnonzero(~clinical)
        if not len(self.markers):
            raise InputError("Every column is a covariate, so there are no markers.")
        known, names = self.table.loc[:, clinical].copy(), self.table.columns[clinical].tolist()
        indicators = []
        for number, (_, labels) in enumerate(pd.DataFrame(as_table(batch)).items()):
            codes, levels = pd.factorize(labels, use_na_sentinel=False)
            indicators.append(sparse.eye_array(len(levels), format="csr")[codes])
            if len(levels) <= min(len(codes) / LARGE_BATCH, MOST_BATCH_TERMS):
                known[f"batch {number}, as a label"] = pd.Categorical(codes)
        model = ClinicalModel(names, optional=known.columns[len(names) :].tolist())
        self.clinical = model.fit(known, y)
        lines, fit = model.values(known), model.fit_
        shapes = [fit.departure(lines)] * bool(fit.departure)
        lines = lines[:, model.blocks_ == 0]
        free = [lines[:, ~fit.rare[model.blocks_ == 0]], *shapes * (not fit.departure_is_rare)]
        self.adjusters = orthonormal_design(np.column_stack(free))[0][1:].T
        while (base := Regression.of(self.adjusters, self.likelihood_at)).unbounded.any():
            self.adjusters = self.adjusters[:, ~base.unbounded]
        self.base = base
        curves = fit.departure.curves.items()
        shapes += [np.maximum(lines[:, [at]], knots) for at, (knots, _) in curves]
        basis = orthonormal_design(np.column_stack([lines, *shapes]))[0].T
        indicators = [each / np.sqrt(each.sum(axis=0)) for each in indicators]
        self._known = sparse.hstack([sparse.csr_array(basis), *indicators], format="csr")
        # Sparse, since a biobank has thousands of plates. The ridge settles what is collinear.
        gram = self._known.T @ self._known + 1e-10 * sparse.eye_array(self._known.shape[1])
        self._solve = splu(gram.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve

    def values(self, columns: NDArray) -> NDArray:
        """With the median in any gap."""
        values = self.table.iloc[:, columns].to_numpy(float, na_value=np.nan, copy=True)
        gaps = np.isnan(values)
        values[:, gaps.all(axis=0)] = 0.0
        patchy = gaps.any(axis=0)
        medians = column_medians(values[:, patchy])
        values[:, patchy] = np.where(gaps[:, patchy], medians, values[:, patchy])
        return values

    def own(self, values: NDArray) -> NDArray:
        """What the covariates and batches leave of each marker, in units of its whole SD."""
        spread = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, ddof=1), np.inf)
        own = (values - values.mean(axis=0)) / spread
        own -= self._known @ self._solve(self._known.T @ own)
        return own * (own.std(axis=0) > 1e-6)

    def parts(self, values: NDArray) -> NDArray:
        """Each sample's part in the score for adding each column to the model without markers."""
        base = self.base
        both = np.ascontiguousarray(np.vstack([base.terms, values.T]))
        root = base.likelihood.information_root(both, np.arange(len(both)))
        slopes = base.covariance @ root[: len(base.terms)] @ root[len(base.terms) :].T
        beside = values - base.terms.T @ slopes
        return score_parts(beside, self.y, base.weights @ base.terms, base.likelihood)

    def influence(self, fit: Regression) -> NDArray:
        """Each sample's pull on each coefficient."""
        fit = fit.finite(self.likelihood_at)
        parts = score_parts(fit.terms.T, self.y, fit.weights @ fit.terms, fit.likelihood)
        return parts @ fit.covariance[:, 1:]

    def screen(self, columns: NDArray) -> pd.DataFrame:
        own, clinical = self.own(self.values(columns)), range(self.adjusters.shape[1])
        both = np.hstack([self.adjusters, own])
        if is_time_to_event(self.y):
            seen = FollowUp.read(self.y)
            found = cox_screen(both, seen.time, seen.event, list(clinical), entry=seen.entry)
        else:
            found = logistic_screen(both, self.y, list(clinical))
            found = found.assign(coef=found["beta"], problem=found["status"].replace("ok", ""))
        if self.people is not None:
            widening = np.sqrt(design_effects(self.parts(own), self.people))
            found["standard_error"] *= widening
            found["z"] /= widening
        found.loc[~own.any(axis=0), "problem"] = "constant, given the covariates and batch"
        return found


def _ratios(coef: pd.Series, error: pd.Series) -> pd.DataFrame:
    logs = {"ratio": coef.where(error.notna()), "low": coef - Z * error, "high": coef + Z * error}
    with np.errstate(over="ignore"):
        ratios = {name: np.exp(each) for name, each in logs.items()}
    p = chdtrc(1, (coef / error) ** 2)
    return pd.DataFrame({"coef": coef, "standard_error": error, **ratios, "p": p})


def _profiled(
    fit: Regression, column: int, likelihood_at: LikelihoodAt, design_effect: float
) -> list[float]:
    """The limits of a ratio whose estimate is 0, infinite or any at all, and the test of 1."""
    own, others = fit.terms[column + 1], np.delete(fit.terms, column + 1, axis=0)

    def chi_square(weight: float) -> float:
        precision = np.full(len(others), NO_PRIOR)
        best = posterior_mode(others, precision, lambda eta: likelihood_at(eta + weight * own))[1]
        return 2 * (fit.likelihood.log_likelihood - best.log_likelihood) / design_effect

    start, limits = fit.weights[column + 1], [-np.inf, np.inf]
    end = -np.copysign(10.0, start)
    if chi_square(end) > Z**2:
        limit = brentq(lambda weight: chi_square(weight) - Z**2, start, end, xtol=1e-4)
        limits[int(start < 0)] = limit / fit.scale[column]
    with np.errstate(over="ignore"):
        return [*np.exp(limits), chdtrc(1, max(chi_square(0.0), 0.0))]
