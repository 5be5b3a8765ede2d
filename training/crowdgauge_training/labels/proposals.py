"""Head points from a density map, for a person to correct."""

import cv2
import numpy as np

from crowdgauge_engine.counter import DensityMap
from crowdgauge_training.labels.image import Points

_FAINTEST_HEAD = 0.25


def propose_heads(density: DensityMap, frame_wh: tuple[int, int]) -> Points:
    """Takes one person's worth from the heaviest spot, again and again."""
    cells, heads = np.pad(density.cells, 1), []
    spots = cv2.GaussianBlur(cells, (3, 3), 0.8, borderType=cv2.BORDER_CONSTANT)
    for _ in range(round(density.count)):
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
