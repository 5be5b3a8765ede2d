"""A level as a word, a shape and a colour, so that nobody has to tell red from green."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF

from crowdgauge.readings import Level
from crowdgauge.ui import theme

_CORNERS = {
    Level.BUSY: ((0, -1), (1, 0), (0, 1), (-1, 0)),
    Level.WARNING: ((0, -0.95), (1.05, 0.85), (-1.05, 0.85)),
    Level.CRITICAL: (
        (-0.42, -1),
        (0.42, -1),
        (1, -0.42),
        (1, 0.42),
        (0.42, 1),
        (-0.42, 1),
        (-1, 0.42),
        (-1, -0.42),
    ),
}


def paint_shape(painter: QPainter, centre: QPointF, radius: float, level: Level, ink: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    if level in _CORNERS:
        painter.drawPolygon(QPolygonF([centre + QPointF(x, y) * radius for x, y in _CORNERS[level]]))
        return
    if level is Level.UNKNOWN:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(ink, radius / 3))
    painter.drawEllipse(centre, 0.75 * radius, 0.75 * radius)


def paint_level(
    painter: QPainter, area: QRectF, level: Level | None, word: str, size_px: int, ink: str
) -> float:
    """From the area's left. Returns the width that it took."""
    painter.setFont(theme.font(size_px, bold=level is not None))
    indent = 1.15 * size_px if level else 0
    if level:
        paint_shape(
            painter,
            QPointF(area.left() + 0.42 * size_px, area.center().y()),
            0.42 * size_px,
            level,
            QColor(ink),
        )
    painter.setPen(QColor(ink))
    painter.drawText(area.adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, word)
    return indent + painter.fontMetrics().horizontalAdvance(word)
