"""Polygons whose corners are fractions of the frame."""

from functools import lru_cache
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Point: TypeAlias = tuple[float, float]
Polygon: TypeAlias = tuple[Point, ...]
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


@lru_cache(maxsize=512)
def cell_shares(polygon: Polygon, rows: int, columns: int) -> NDArray[np.float32]:
    """How much of each cell lies inside. A sample on an edge goes to exactly one of two neighbours."""
    xs, ys = ((np.arange(cells * _SAMPLES) + 0.5) / (cells * _SAMPLES) for cells in (columns, rows))
    inside = np.zeros((len(ys), len(xs)), bool)
    for edge in _edges(polygon):
        (x0, y0), (x1, y1) = sorted(edge, key=lambda point: point[1])
        if y0 < y1:
            spanned = (y0 <= ys) & (ys < y1)
            inside[spanned] ^= xs < (x0 + (ys[spanned, None] - y0) * (x1 - x0) / (y1 - y0))
    return np.asarray(inside.reshape(rows, _SAMPLES, columns, _SAMPLES).mean(axis=(1, 3), dtype=np.float32))
