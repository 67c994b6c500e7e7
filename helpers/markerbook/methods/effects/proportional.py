"""Whether a Cox model's hazard ratios stay the same over time."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from markerbook.inputs import check_same_rows, column_names, group_codes, numeric_matrix
from markerbook.methods.clinical import likelihood_of
from markerbook.methods.effects.scores import AtRisk, joint_p_value
from markerbook.methods.panel import Regression
from markerbook.metrics.follow_up import FollowUp

ALL_TERMS = "All terms"


def proportional_hazards(X: Any, y: Any, groups: ArrayLike | None = None) -> pd.DataFrame:
    """Grambsch and Therneau's (1994) score test for each column of ``X``, and for all together.

    It asks whether an effect in the Cox model of ``X`` follows the Kaplan-Meier curve, as R's
    ``cox.zph`` does by default. ``trend`` is positive if the hazard ratio rises with time. ``p``
    allows for the repeated samples of ``groups``. A column without a finite effect is left out.
    """
    follow_up, values, people = FollowUp.read(y), numeric_matrix(X), group_codes(X, groups)
    check_same_rows(X, follow_up.time, groups)
    likelihood_at = likelihood_of(y)
    fit = Regression.of(values, likelihood_at)
    tested = ~fit.unbounded & np.isfinite(fit.scale)
    fit = fit.finite(likelihood_at)
    sets, terms = AtRisk(follow_up, fit.weights @ fit.terms), fit.terms[1:].T
    survival = np.cumprod(1 - sets.events / sets.over_people(np.ones(len(values))))
    clock = 1 - np.append(1.0, survival[:-1])
    clock -= np.average(clock, weights=sets.events)

    shared = sets.information(terms, clock)[:, tested]
    slopes = np.linalg.lstsq(sets.information(terms), shared, rcond=1e-10)[0]
    variance = sets.information(terms[:, tested], clock**2) - shared.T @ slopes
    parts = sets.parts(terms[:, tested], clock) - sets.parts(terms) @ slopes
    score, rows = parts.sum(axis=0), {}
    blocks = {name: [at] for at, name in enumerate(column_names(X)[tested])}
    for name, at in (blocks | {ALL_TERMS: list(range(len(score)))}).items():
        trend = np.linalg.pinv(variance[np.ix_(at, at)]) @ score[at]
        chi_square = float(score[at] @ trend)
        rows[name] = (
            np.nan if name == ALL_TERMS else np.sign(trend.item()),
            chi_square,
            joint_p_value(chi_square, parts[:, at], people),
        )
    return pd.DataFrame.from_dict(rows, orient="index", columns=["trend", "chi_square", "p"])
