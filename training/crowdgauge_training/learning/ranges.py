"""Fits how far a model's counts are off at each size of crowd."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from crowdgauge_engine.card import RANGE_POWERS, CountRange

_HELD_SHARE = 0.9


def fitted_range(counts: NDArray[np.float64], labelled: NDArray[np.float64]) -> CountRange:
    """A quantile regression of the errors' sizes, weighted so that small crowds matter as much as large."""
    terms, weights, each = counts[:, None] ** np.array(RANGE_POWERS), 1 / (counts + 10), np.eye(len(counts))
    costs = np.concatenate([np.zeros(len(RANGE_POWERS)), _HELD_SHARE * weights, (1 - _HELD_SHARE) * weights])
    solved = linprog(costs, A_eq=np.hstack([terms, each, -each]), b_eq=np.abs(counts - labelled))
    return CountRange(factors=solved.x[: len(RANGE_POWERS)].round(5).clip(0).tolist(), images=len(counts))
