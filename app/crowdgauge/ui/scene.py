"""Paints a camera: its picture, the overlay, the zones, and why there is no count if there is none."""

import cv2
from PyQt6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Level, Origin, Unknown
from crowdgauge.ui import theme, wording
from crowdgauge.ui.overlay import overlay_bgra
from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.frames import Frame, size_wh

_CHIP = QColor(13, 17, 23, 215)
_VEIL = QColor(13, 17, 23, 205)


class Scene:
    def __init__(self) -> None:
        self._overlay_of: tuple[DensityMap, tuple[int, int]] | None = None
        self._overlay = QImage()

    def paint(self, painter: QPainter, area: QRect, view: CameraView, opacity: float) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, QColor("#05070a"))
        picture = QRect(area)
        if view.feed.newest:
            frame_bgr = view.feed.newest.frame_bgr
            fitted = QSize(*size_wh(frame_bgr)).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
            picture.setSize(fitted.expandedTo(QSize(1, 1)))
            picture.moveCenter(area.center())
            self._paint_picture(painter, picture, frame_bgr, view.density, opacity)
        if view.unknown:
            _paint_unknown(painter, area, view.unknown)
        else:
            _paint_zones(painter, QRectF(picture), view)
        # An old picture must never be labelled live.
        if not (view.unknown and view.feed.origin is Origin.LIVE):
            live = view.feed.origin is Origin.LIVE
            corner = QPointF(area.left() + 12, area.top() + 12)
            colours = (theme.TEXT, _CHIP) if live else (theme.BACKGROUND, QColor(theme.TEXT))
            _paint_chip(painter, corner, QRectF(area), wording.ORIGINS[view.feed.origin], *colours)

    def _paint_picture(
        self, painter: QPainter, picture: QRect, frame_bgr: Frame, density: DensityMap | None, opacity: float
    ) -> None:
        ratio = painter.deviceTransform().m11()
        shown_wh = round(picture.width() * ratio), round(picture.height() * ratio)
        # OpenCV scales several times as fast as Qt does.
        shown_bgr = cv2.resize(frame_bgr, shown_wh)
        shown_bgra = cv2.cvtColor(shown_bgr, cv2.COLOR_BGR2BGRA)
        painter.drawImage(picture, _image(shown_bgra, QImage.Format.Format_RGB32))
        if density and opacity:
            if self._overlay_of != (density, shown_wh):
                self._overlay_of = (density, shown_wh)
                self._overlay = _image(
                    overlay_bgra(density, shown_wh), QImage.Format.Format_ARGB32_Premultiplied
                ).copy()
            painter.setOpacity(opacity)
            painter.drawImage(picture, self._overlay)
            painter.setOpacity(1)


def _image(pixels: Frame, layout: QImage.Format) -> QImage:
    """Shares the array's memory."""
    return QImage(pixels.data, *size_wh(pixels), pixels.strides[0], layout)  # type: ignore[call-overload,no-any-return]


def _paint_zones(painter: QPainter, picture: QRectF, view: CameraView) -> None:
    chips = []
    for zone, reading in zip(view.settings.zones, view.readings[1:], strict=True):
        level = Level.UNKNOWN if reading.count is None else reading.level
        colour = theme.LEVELS[level] if level else theme.TEXT
        corners = [
            picture.topLeft() + QPointF(x * picture.width(), y * picture.height()) for x, y in zone.polygon
        ]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(colour), 2))
        painter.drawPolygon(QPolygonF(corners))
        anchor = min(corners, key=lambda corner: corner.x() + corner.y()) + QPointF(4, 4)
        chips.append((anchor, f"{zone.name}  {wording.people(reading)}", colour))
    for anchor, text, colour in chips:
        _paint_chip(painter, anchor, picture, text, colour, _CHIP)


def _paint_chip(
    painter: QPainter, corner: QPointF, within: QRectF, text: str, ink: str, ground: QColor
) -> None:
    painter.setFont(theme.font(13, bold=True))
    chip = QRectF(corner.x(), corner.y(), painter.fontMetrics().horizontalAdvance(text) + 18, 24)
    chip.moveRight(min(chip.right(), within.right()))
    chip.moveBottom(min(chip.bottom(), within.bottom()))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ground)
    painter.drawRoundedRect(chip, 5, 5)
    painter.setPen(QColor(ink))
    painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, text)


def _paint_unknown(painter: QPainter, area: QRect, unknown: Unknown) -> None:
    painter.fillRect(area, _VEIL)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.UNKNOWN), 3))
    painter.drawRect(QRectF(area).adjusted(1.5, 1.5, -1.5, -1.5))
    middle, centred = area.height() // 2, Qt.AlignmentFlag.AlignHCenter
    painter.setFont(theme.font(32, bold=True))
    painter.drawText(
        area.adjusted(0, 0, 0, -middle),
        centred | Qt.AlignmentFlag.AlignBottom,
        wording.STATES[unknown.status],
    )
    painter.setPen(QColor(theme.TEXT))
    painter.setFont(theme.font(16))
    painter.drawText(
        area.adjusted(30, middle + 10, -30, 0), centred | Qt.TextFlag.TextWordWrap, unknown.reason
    )
