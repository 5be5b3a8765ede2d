"""What a picture shows in each tile of a coarse grid, whoever is or is not in it."""

from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.frames import Frame, size_wh

Tiles: TypeAlias = NDArray[Any]
"""A number, or a yes or no, for each tile."""
TILE_PX = 32
"""Of a frame at its working size: a few heads in a dense crowd."""
PATTERN_PX = 8
"""A tile's side in `shades` and `pattern`."""
_CODEC_GRAIN, _LEAST_SLOPE, _SOFT = 0.46, 1.0, 0.18
"""Grey levels that compression adds to any picture; grey levels a pixel; and edges against slope."""


def halved(working_bgr: Frame) -> Frame:
    """To a whole number of tiles."""
    columns, rows = (max(round(side / TILE_PX), 1) for side in size_wh(working_bgr))
    return cv2.resize(working_bgr, (columns * TILE_PX // 2, rows * TILE_PX // 2))


def around(tiles: Tiles, side: int = 3) -> Tiles:
    """The mean of each tile and its neighbours."""
    return cv2.blur(np.asarray(tiles, np.float32), (side, side))


def most_around(tiles: Tiles, side: int = 3) -> Tiles:
    return cv2.dilate(np.asarray(tiles, np.float32), np.ones((side, side), np.uint8))


def regridded(cells: Tiles, grid: tuple[int, ...]) -> Tiles:
    """The mean over each cell of another grid, of so many rows and columns."""
    return cv2.resize(cells, grid[1::-1], interpolation=cv2.INTER_AREA)


def people_on(cells: Tiles, grid: tuple[int, ...]) -> Tiles:
    """The same people, on another grid."""
    return np.asarray(regridded(cells, grid) * (cells.size / (grid[0] * grid[1])))


def _band(shades: Tiles) -> Tiles:
    return cv2.subtract(shades, cv2.GaussianBlur(shades, (5, 5), 0), dtype=cv2.CV_32F)


def _halved(values: Tiles, times: int = 1) -> Tiles:
    """Step by step, for which OpenCV has much faster code than for one long step."""
    for _ in range(times):
        values = cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return values


class Detail:
    """Contrasts are in grey levels, of the brightest colour, so that coloured light takes none away."""

    def __init__(self, half_bgr: Frame) -> None:
        blue, green, red = cv2.split(half_bgr)
        half = cv2.max(cv2.max(blue, green), red)
        self._half = half
        self.shades = _halved(half)
        quarter = self.shades.astype(np.float32)
        self.pattern = _band(quarter)
        self.medium = np.sqrt(_halved(self.pattern * self.pattern, 3))
        """Of what is about the size of a head."""
        edges = _band(half)
        self.fine = np.sqrt(_halved(edges * edges, 4))
        """Of edges, which are the first to go out of focus."""
        self.colour_bgr = _halved(half_bgr, 4).astype(np.float32)
        self.brightness = _halved(quarter, 3)
        self.grain = around(self.fine) / (around(self.medium) + 0.01)
        """About 0.8 in a sharp picture, 0.4 in a blurred one, and 2 in noise."""
        self.contrast = most_around(self.fine / (around(self.brightness) + 20))
        """Of the sharpest edges nearby. It stays when the light is dimmed, and goes in smoke."""

    def soft_share(self) -> Tiles:
        """Of each tile, how much has shading but no edge in focus. A sharp rim does not hide a soft drop."""
        half = self._half.astype(np.float32)
        across, down = (cv2.Sobel(half, cv2.CV_32F, *way, scale=1 / 8) for way in ((1, 0), (0, 1)))
        edges = half - cv2.GaussianBlur(half, (3, 3), 0)
        slope, sharp = _halved(across * across + down * down, 2), _halved(edges * edges, 2) - _CODEC_GRAIN**2
        return _halved(((slope > _LEAST_SLOPE**2) & (sharp < _SOFT**2 * slope)).astype(np.float32), 2)

    def likeness(self, pattern: Tiles) -> Tiles:
        """From -1 to 1: how far each tile shows that pattern, in whatever light."""
        energy = _halved(pattern * pattern, 3)
        return np.asarray(_halved(pattern * self.pattern, 3) / (np.sqrt(energy) * self.medium + 0.1))


def spread(marks: Tiles) -> Tiles:
    """From tiles to the pixels of a pattern."""
    return cv2.resize(
        marks.astype(np.uint8), None, fx=PATTERN_PX, fy=PATTERN_PX, interpolation=cv2.INTER_NEAREST
    )
