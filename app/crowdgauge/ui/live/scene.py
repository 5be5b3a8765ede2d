"""Paints a camera: its picture, the overlay, the zones, and why there is no count if there is none."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
from PyQt6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PyQt6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPolygonF, QRegion

from crowdgauge.counting.view import CameraView
from crowdgauge.measuring.geometry import Point, Polygon
from crowdgauge.presenting import wording
from crowdgauge.presenting.arrows import line_strokes, zone_strokes
from crowdgauge.presenting.overlay import overlay_bgra, without_people
from crowdgauge.readings import Level, Origin, Status, Unknown
from crowdgauge.ui import theme
from crowdgauge_engine.frames import Frame, size_wh

CHIP = QColor(13, 17, 23, 215)
_VEIL = QColor(13, 17, 23, 205)
_ROOMY_PX = 340


@dataclass(frozen=True)
class Look:
    opacity: float = 0.6
    private: bool = False


def fitted(frame_bgr: Frame, area: QRect) -> QRect:
    picture = QRect(area)
    size = QSize(*size_wh(frame_bgr)).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
    picture.setSize(size.expandedTo(QSize(1, 1)))
    picture.moveCenter(area.center())
    return picture


def outline_in(picture: QRectF, polygon: Polygon) -> QPolygonF:
    return QPolygonF(
        [picture.topLeft() + QPointF(x * picture.width(), y * picture.height()) for x, y in polygon]
    )


def paint_frame(painter: QPainter, picture: QRect, frame_bgr: Frame, private: bool) -> None:
    frame_bgr = without_people(frame_bgr) if private else frame_bgr
    # OpenCV scales several times as fast as Qt does.
    shown_bgra = cv2.cvtColor(cv2.resize(frame_bgr, _device_wh(painter, picture)), cv2.COLOR_BGR2BGRA)
    painter.drawImage(picture, _image(shown_bgra, QImage.Format.Format_RGB32))


def paint_mask(painter: QPainter, outline: QPolygonF) -> None:
    painter.setPen(QPen(QColor(theme.MUTED), 1))
    for brush in (QBrush(QColor(13, 17, 23, 130)), QBrush(QColor(theme.MUTED), Qt.BrushStyle.BDiagPattern)):
        painter.setBrush(brush)
        painter.drawPolygon(outline)


def paint_strokes(painter: QPainter, picture: QRectF, strokes: Iterable[list[Point]], colour: str) -> None:
    paths = [QPolygonF([picture.topLeft() + QPointF(*point) for point in each]) for each in strokes]
    for ink, width in ((CHIP, 6), (QColor(colour), 3)):
        painter.setPen(QPen(ink, width, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin))
        for path in paths:
            painter.drawPolyline(path)


def paint_chip(
    painter: QPainter, corner: QPointF, within: QRectF, text: str, ink: str, ground: QColor = CHIP
) -> None:
    painter.setFont(theme.font(13, bold=True))
    chip = QRectF(corner.x(), corner.y(), painter.fontMetrics().horizontalAdvance(text) + 18, 24)
    chip.moveRight(min(chip.right(), within.right()))
    chip.moveBottom(min(chip.bottom(), within.bottom()))
    chip.moveTopLeft(QPointF(max(chip.left(), within.left()), max(chip.top(), within.top())))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ground)
    painter.drawRoundedRect(chip, 5, 5)
    painter.setPen(QColor(ink))
    painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, text)


def label_corner(outline: QPolygonF) -> QPointF:
    return min(outline, key=lambda corner: corner.x() / 4 + corner.y()) + QPointF(4, 4)  # type: ignore[no-any-return,call-overload]


class Scene:
    """What lies on the picture changes only with a count, so it is drawn once and laid over each frame."""

    def __init__(self) -> None:
        self._layer_of: object = None
        self._layer = QImage()

    def paint(self, painter: QPainter, area: QRect, view: CameraView, look: Look) -> None:
        picture = area
        if view.feed.newest:
            picture = fitted(view.feed.newest.frame_bgr, area)
            paint_frame(painter, picture, view.feed.newest.frame_bgr, look.private)
        painter.save()
        painter.setClipRegion(QRegion(area) - QRegion(picture if view.feed.newest else QRect()))
        painter.fillRect(area, QColor(theme.VOID))
        painter.restore()
        ratio = painter.deviceTransform().m11()
        layer_of = (appearance(view), look, area, picture, ratio)
        if layer_of != self._layer_of:
            self._layer_of, self._layer = (
                layer_of,
                QImage(area.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied),
            )
            self._layer.setDevicePixelRatio(ratio)
            self._layer.fill(0)
            with QPainter(self._layer) as on_layer:
                on_layer.translate(-area.topLeft())
                _paint_layer(on_layer, area, picture, view, look.opacity)
        painter.drawImage(area.topLeft(), self._layer)


def appearance(view: CameraView) -> tuple[object, ...]:
    """All that is shown of a camera, but for its frame."""
    figures = [(reading.status, reading.count, reading.level) for reading in (*view.readings, *view.lines)]
    return (
        view.density,
        view.unknown,
        view.feed.origin,
        figures,
        view.settings,
        view.moved,
        wording.accuracy(view),
    )


def _paint_layer(painter: QPainter, area: QRect, picture: QRect, view: CameraView, opacity: float) -> None:
    roomy = area.width() >= _ROOMY_PX
    if view.density and opacity:
        pixels = overlay_bgra(view.density, _device_wh(painter, picture))
        painter.setOpacity(opacity)
        painter.drawImage(picture, _image(pixels, QImage.Format.Format_ARGB32_Premultiplied))
        painter.setOpacity(1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if view.unknown:
        _paint_unknown(painter, area, view.unknown, roomy)
    else:
        _paint_zones(painter, QRectF(picture), view, roomy)
    # An old picture must never be labelled live.
    live = view.feed.origin is Origin.LIVE
    if not (live and (view.unknown or not roomy)):
        colours = (theme.TEXT, CHIP) if live else (theme.BACKGROUND, QColor(theme.TEXT))
        corner = QPointF(area.left() + 8, area.top() + 8)
        paint_chip(painter, corner, QRectF(area), view.feed.origin.upper(), *colours)
    if view.moved and not view.unknown:
        corner, word = QPointF(area.left() + 8, area.bottom() - 32), wording.STATES[Status.MOVED]
        paint_chip(painter, corner, QRectF(area), word, theme.BACKGROUND, QColor(theme.UNKNOWN))


def _device_wh(painter: QPainter, picture: QRect) -> tuple[int, int]:
    ratio = painter.deviceTransform().m11()
    return max(round(picture.width() * ratio), 1), max(round(picture.height() * ratio), 1)


def _image(pixels: Frame, layout: QImage.Format) -> QImage:
    """Shares the array's memory."""
    return QImage(pixels.data, *size_wh(pixels), pixels.strides[0], layout)  # type: ignore[call-overload,no-any-return]


def _paint_zones(painter: QPainter, picture: QRectF, view: CameraView, labelled: bool) -> None:
    painter.save()
    painter.setClipRect(picture)
    for mask in view.settings.masks:
        paint_mask(painter, outline_in(picture, mask.polygon))
    chips, size = [], (picture.width(), picture.height())
    for zone, reading in zip(view.settings.zones, view.readings[1:], strict=True):
        level = Level.UNKNOWN if reading.count is None else reading.level
        colour = theme.LEVELS[level] if level else theme.TEXT
        outline = outline_in(picture, view.settings.around_heads(zone))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(colour), 4 if level in theme.FILLED else 2))
        painter.drawPolygon(outline)
        ground, ink = theme.FILLED.get(level, (CHIP, colour))
        paint_strokes(
            painter, picture, zone_strokes(view.settings.around_heads(zone), reading, size), theme.TEXT
        )
        chips.append((label_corner(outline), f"{zone.name}  {wording.people(reading)}", ink, QColor(ground)))
    for line, reading in zip(view.settings.lines, view.lines, strict=True):
        colour = (
            theme.LEVELS[reading.level] if reading.level else theme.UNKNOWN if reading.unknown else theme.TEXT
        )
        paint_strokes(painter, picture, strokes := line_strokes(line.points, size), colour)
        corner = picture.topLeft() + QPointF(*strokes[0][0]) - QPointF(0, 28)
        chips.append((corner, f"{line.name}  {wording.line_label(reading)}", colour, CHIP))
    for corner, text, ink, ground_colour in chips if labelled else ():
        paint_chip(painter, corner, picture, text, ink, ground_colour)
    painter.restore()


def _paint_unknown(painter: QPainter, area: QRect, unknown: Unknown, roomy: bool) -> None:
    painter.fillRect(area, _VEIL)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.UNKNOWN), 3))
    painter.drawRect(QRectF(area).adjusted(1.5, 1.5, -1.5, -1.5))
    middle, centred = area.height() // 2, Qt.AlignmentFlag.AlignHCenter
    painter.setFont(theme.font(32 if roomy else 17, bold=True))
    above = area.adjusted(0, 0, 0, -middle + (0 if roomy else 14))
    painter.drawText(above, centred | Qt.AlignmentFlag.AlignBottom, wording.STATES[unknown.status])
    if roomy:
        painter.setPen(QColor(theme.TEXT))
        painter.setFont(theme.font(16))
        painter.drawText(
            area.adjusted(30, middle + 10, -30, 0), centred | Qt.TextFlag.TextWordWrap, unknown.reason
        )
