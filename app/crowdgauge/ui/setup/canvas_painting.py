"""Paints what is being drawn, over the camera's picture."""

from itertools import pairwise

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF

from crowdgauge.measuring.geometry import Polygon
from crowdgauge.presenting.arrows import arrow, line_strokes
from crowdgauge.ui import theme
from crowdgauge.ui.live.scene import label_corner, outline_in, paint_chip, paint_mask, paint_strokes
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.camera import CameraSettings

HANDLE_PX = 6
FLOOR_COLOUR = "#5fdbe8"
_GRID_BEYOND_M = 12


def _stroke(
    painter: QPainter,
    outline: QPolygonF,
    colour: str,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
    closed: bool = True,
) -> None:
    """On a dark edge, so that it shows on any picture."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(QColor(0, 0, 0, 150), 4), QPen(QColor(colour), 2, style)):
        painter.setPen(pen)
        (painter.drawPolygon if closed else painter.drawPolyline)(outline)


def paint_settings(painter: QPainter, picture: QRectF, camera: CameraSettings, selected: int | None) -> None:
    size = picture.width(), picture.height()
    for mask in camera.masks:
        paint_mask(painter, outline_in(picture, mask.polygon))
    for index, zone in enumerate(camera.zones):
        colour, drawn = theme.zone_line(index), outline_in(picture, zone.polygon)
        if zone.on_floor and index == selected:
            heads = outline_in(picture, camera.around_heads(zone))
            _stroke(painter, heads, colour, Qt.PenStyle.DotLine)
            painter.setPen(QPen(QColor(colour), 1))
            painter.drawLines([QLineF(drawn[k], heads[k]) for k in range(len(zone.polygon))])
        _stroke(painter, drawn, colour)
        paint_chip(painter, label_corner(drawn), picture, zone.name, colour)
        if zone.one_way is not None:
            paint_strokes(
                painter,
                picture,
                [arrow(tuple(np.mean(zone.polygon, axis=0) * size), zone.one_way, 60)],
                colour,
            )
    for line in camera.lines:
        paint_strokes(painter, picture, strokes := line_strokes(line.points, size), theme.TEXT)
        paint_chip(
            painter,
            picture.topLeft() + QPointF(*strokes[1][1]) + QPointF(6, 0),
            picture,
            f"{line.name}: in",
            theme.TEXT,
        )


def paint_metre_grid(painter: QPainter, picture: QRectF, calibration: Calibration) -> None:
    sides_m = (calibration.width_m, calibration.length_m)
    xs_m, ys_m = (np.arange(-_GRID_BEYOND_M, min(side_m, 60) + _GRID_BEYOND_M + 1) for side_m in sides_m)
    points = calibration.floor.in_frame(np.stack(np.meshgrid(xs_m, ys_m), axis=-1)) * (
        picture.width(),
        picture.height(),
    )
    points += (picture.left(), picture.top())
    lines = []
    for line in (*points, *points.transpose(1, 0, 2)):
        seen = line[(np.abs(line) < 10 * picture.width()).all(axis=1)]
        if len(seen) > 1:
            lines.append(QLineF(*seen[0], *seen[-1]))
    colour = QColor(FLOOR_COLOUR)
    colour.setAlpha(150)
    painter.setPen(QPen(colour, 1))
    painter.drawLines(lines)


def paint_rectangle(painter: QPainter, picture: QRectF, corners: Polygon) -> None:
    outline = outline_in(picture, corners)
    _stroke(painter, outline, FLOOR_COLOUR, closed=len(corners) == 4)
    for (start, end), name in zip(pairwise(range(len(corners))), ("Width", "Length"), strict=False):
        paint_chip(
            painter, (outline[start] + outline[end]) / 2 - QPointF(30, 12), picture, name, FLOOR_COLOUR
        )


def paint_handles(
    painter: QPainter, picture: QRectF, corners: Polygon, closed: bool, cursor: QPointF | None
) -> None:
    outline = outline_in(picture, corners)
    _stroke(painter, outline + QPolygonF([cursor] if cursor else []), theme.TEXT, closed=closed)
    painter.setPen(QPen(QColor(theme.BACKGROUND), 1.5))
    painter.setBrush(QColor(theme.TEXT))
    for index in range(len(corners)):
        painter.drawEllipse(outline[index], HANDLE_PX, HANDLE_PX)
