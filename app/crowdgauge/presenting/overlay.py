"""A density map as colours, for the eye only: no count is taken from it."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.frames import Frame

UNIT = "People per 1% of the picture"
FULL_SCALE = 40.0
"""Fixed, so that a colour means the same at all times and a quiet scene never looks alarming."""
TICKS = (0, 1, 5, 10, 20, 40)
_PRIVATE_WH = (12, 7)
_BLUR = 0.021
"""Of the picture's side: wide enough that heads merge into a crowd."""
# Position on the scale, then red, green, blue and opacity. There is no green, which would say "safe".
_STOPS = np.array(
    [
        (0.00, 30, 90, 255, 0),
        (0.07, 30, 90, 255, 0),
        (0.18, 40, 110, 255, 170),
        (0.36, 150, 70, 240, 220),
        (0.54, 240, 50, 130, 245),
        (0.76, 255, 140, 30, 255),
        (1.00, 255, 245, 170, 255),
    ]
)
COLOURS_RGBA: NDArray[np.uint8] = np.stack(
    [np.interp(np.linspace(0, 1, 256), _STOPS[:, 0], channel) for channel in _STOPS[:, 1:].T], axis=1
).astype(np.uint8)
_PREMULTIPLIED_BGRA = np.column_stack(
    [COLOURS_RGBA[:, 2::-1] * (COLOURS_RGBA[:, 3:] / 255), COLOURS_RGBA[:, 3]]
).astype(np.uint8)


def position(people: float) -> float:
    """From 0 to 1 along the scale. The square root leaves room for both a lone walker and a crush."""
    return math.sqrt(people / FULL_SCALE)


def overlay_bgra(density: DensityMap, size_wh: tuple[int, int]) -> NDArray[np.uint8]:
    """Premultiplied, as Qt blends fastest."""
    cells = density.cells
    blurred = cv2.GaussianBlur(cells, (0, 0), _BLUR * math.sqrt(cells.size), borderType=cv2.BORDER_REFLECT)
    positions = np.sqrt((blurred * (cells.size / 100 / FULL_SCALE)).clip(0, 1))
    return np.asarray(cv2.resize(_PREMULTIPLIED_BGRA[(positions * 255).astype(np.uint8)], size_wh), np.uint8)


def without_people(frame_bgr: Frame) -> Frame:
    """The privacy view: small, dim, and too blurred to make anybody out."""
    sampled = cv2.resize(frame_bgr, (8 * _PRIVATE_WH[0], 8 * _PRIVATE_WH[1]))
    tiles = cv2.resize(sampled, _PRIVATE_WH, interpolation=cv2.INTER_AREA)
    return cv2.resize(tiles // 2, None, fx=8, fy=8, interpolation=cv2.INTER_CUBIC)
