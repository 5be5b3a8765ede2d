"""Arrows on a camera's picture: which way is in at a line, and where a zone's people go."""

import math
from collections.abc import Iterator

import numpy as np

from crowdgauge.measuring.geometry import Point, Polygon
from crowdgauge.readings import DIRECTION, Reading, movement_word


def arrow(start: Point, degrees: float, length: float) -> list[Point]:
    """One stroke, in pixels, at so many degrees clockwise from upwards."""

    def towards(origin: Point, turn: float, far: float) -> Point:
        angle = math.radians(degrees + turn)
        return origin[0] + far * math.sin(angle), origin[1] - far * math.cos(angle)

    tip = towards(start, 0, length)
    return [start, tip, towards(tip, 150, length / 3), tip, towards(tip, -150, length / 3)]


def line_strokes(points: Polygon, size_wh: tuple[float, float]) -> list[list[Point]]:
    (x0, y0), (x1, y1) = ((x * size_wh[0], y * size_wh[1]) for x, y in points)
    inwards = math.degrees(math.atan2(x1 - x0, y0 - y1)) + 90
    return [[(x0, y0), (x1, y1)], arrow(((x0 + x1) / 2, (y0 + y1) / 2), inwards, 0.035 * max(size_wh))]


def zone_strokes(corners: Polygon, reading: Reading, size_wh: tuple[float, float]) -> Iterator[list[Point]]:
    word, (x, y) = movement_word(reading), (np.mean(corners, axis=0).clip(0, 1) * size_wh).tolist()
    if (direction := reading.value(DIRECTION)) is not None and word != "stopped":
        for turn in (0, 180) if word == "two-way" else (0,):
            yield arrow((x, y), direction + turn, 0.06 * max(size_wh))
