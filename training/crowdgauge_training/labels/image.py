"""Labelled pictures."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float64]
"""N × 2, as x and y in pixels of the upright image."""


def inside(points_xy: Points, frame_wh: tuple[int, int]) -> NDArray[np.bool_]:
    return np.asarray(((points_xy >= 0) & (points_xy < frame_wh)).all(axis=1))


@dataclass(frozen=True, eq=False)
class LabelledImage:
    path: Path
    heads_xy: Points
    """Every labelled point, with duplicates and those beyond the edge, as published figures count them."""


@dataclass(frozen=True)
class EmptyScenes:
    """A folder of pictures with nobody in them."""

    folder: Path
    terms: str
