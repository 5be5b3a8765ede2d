"""Density targets from head positions."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from crowdgauge_engine.card import STRIDE
from crowdgauge_training.labels.image import Points, inside


def density_target(
    heads_xy: Points, crop_wh: tuple[int, int], sigma_px: float | NDArray[np.float64]
) -> NDArray[np.float32]:
    """A Gaussian for each head in the crop, integrated over the cells.

    Each is scaled to sum to one, so that a head at the border loses nothing.
    """
    kept = inside(heads_xy, crop_wh)
    heads_xy, sigmas_px = heads_xy[kept], np.broadcast_to(sigma_px, len(kept))[kept, None]

    def shares(axis: int) -> NDArray[np.float64]:
        edges = np.arange(0, crop_wh[axis] + 1, STRIDE)
        mass = np.diff(ndtr((edges - heads_xy[:, axis, None]) / sigmas_px), axis=1)
        return np.asarray(mass / mass.sum(axis=1, keepdims=True))

    return (shares(1).T @ shares(0)).astype(np.float32)
