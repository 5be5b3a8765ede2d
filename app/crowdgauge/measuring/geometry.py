"""Polygons whose corners are fractions of the frame."""

import math
from functools import lru_cache, reduce
from itertools import combinations
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Point: TypeAlias = tuple[float, float]
Polygon: TypeAlias = tuple[Point, ...]
_FLAT = 0.03
_SAMPLES = 8
"""Along each side of a cell."""


def _edges(polygon: Polygon) -> list[tuple[Point, Point]]:
    return list(zip(polygon, polygon[1:] + polygon[:1], strict=True))


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def area(polygon: Polygon) -> float:
    return abs(sum(_turn((0, 0), a, b) for a, b in _edges(polygon))) / 2


def crosses_itself(polygon: Polygon) -> bool:
    return any(
        _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0
        for (a, b), (c, d) in combinations(_edges(polygon), 2)
    )


def is_convex(polygon: Polygon) -> bool:
    """Strictly: no corner is within two degrees or so of lying flat."""
    sines = [
        _turn(a, b, c) / (math.dist(a, b) * math.dist(b, c) or 1)
        for (a, b), (_, c) in zip(_edges(polygon), _edges(polygon[1:] + polygon[:1]), strict=True)
    ]
    return min(sines) > _FLAT or max(sines) < -_FLAT


def mapped(
    homography: NDArray[np.floating], points_xy: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The points' images, and their third coordinates, which change sign at the horizon."""
    homogeneous = np.asarray(points_xy, np.float64) @ homography[:, :2].T + homography[:, 2]
    depth = homogeneous[..., 2]
    return homogeneous[..., :2] / np.where(depth == 0, 1, depth)[..., None], depth


def cell_shares(
    polygon: Polygon, rows: int, columns: int, without: tuple[Polygon, ...] = ()
) -> NDArray[np.float32]:
    """How much of each cell lies inside. A sample on an edge goes to exactly one of two neighbours."""
    inside = _samples_inside(polygon, rows, columns)
    if without:
        inside &= _samples_outside(without, rows, columns)
    return np.asarray(
        cv2.resize(inside.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA), np.float32
    )


@lru_cache(maxsize=8)
def _samples_outside(masks: tuple[Polygon, ...], rows: int, columns: int) -> NDArray[np.bool_]:
    """The same for every zone of a camera."""
    return ~reduce(np.logical_or, (_samples_inside(mask, rows, columns) for mask in masks))


def _samples_inside(polygon: Polygon, rows: int, columns: int) -> NDArray[np.bool_]:
    xs, ys = ((np.arange(cells * _SAMPLES) + 0.5) / (cells * _SAMPLES) for cells in (columns, rows))
    inside = np.zeros((len(ys), len(xs)), bool)
    for edge in _edges(polygon):
        (x0, y0), (x1, y1) = sorted(edge, key=lambda point: point[1])
        if y0 < y1:
            spanned = (y0 <= ys) & (ys < y1)
            inside[spanned] ^= xs < (x0 + (ys[spanned, None] - y0) * (x1 - x0) / (y1 - y0))
    return inside


def turned(polygon: Polygon, degrees: int) -> Polygon:
    """With its frame, clockwise by quarter turns."""
    for _ in range(degrees % 360 // 90):
        polygon = tuple((round(1 - y, 12), x) for x, y in polygon)
    return polygon
