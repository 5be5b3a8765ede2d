"""Head points from a density map, for a person to correct."""

import math

import cv2
import numpy as np

from crowdgauge_engine.counter import DensityMap
from crowdgauge_training.labels.image import Points

_FAINTEST_HEAD = 0.25


def propose_heads(density: DensityMap, frame_wh: tuple[int, int], most: float = math.inf) -> Points:
    """Takes one person's worth from the heaviest spot, again and again."""
    cells, heads = np.pad(density.cells, 1), []
    spots = cv2.GaussianBlur(cells, (3, 3), 0.8, borderType=cv2.BORDER_CONSTANT)
    for _ in range(round(min(density.count, most))):
        row, column = np.add(np.unravel_index(spots[1:-1, 1:-1].argmax(), density.cells.shape), 1)
        patch = cells[row - 1 : row + 2, column - 1 : column + 2]
        if (mass := patch.sum()) < _FAINTEST_HEAD:
            break
        # Squared, so that a neighbour's share hardly pulls the point off this head.
        weights = patch**2 / np.square(patch).sum()
        heads.append(
            (column + weights.sum(axis=0) @ (-1, 0, 1) - 0.5, row + weights.sum(axis=1) @ (-1, 0, 1) - 0.5)
        )
        if mass > 1.3:
            patch -= np.minimum(weights, patch)
        else:
            patch[:] = 0
        spots = cv2.GaussianBlur(cells, (3, 3), 0.8, borderType=cv2.BORDER_CONSTANT)
    return np.asarray((np.reshape(heads, (-1, 2)) * frame_wh / density.cells.shape[::-1]).round(1))


def are_proposals(heads_xy: Points, density: DensityMap, frame_wh: tuple[int, int]) -> bool:
    """Whether these labels are just what this density map proposes. The first few nearly always settle it."""
    for most in (3, math.inf):
        proposed_xy, given_xy = propose_heads(density, frame_wh, most), heads_xy[: 3 if most == 3 else None]
        if proposed_xy.shape != given_xy.shape or not np.allclose(proposed_xy, given_xy, atol=0.11):
            return False
    return len(heads_xy) > 0
