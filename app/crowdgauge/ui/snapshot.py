"""A picture of a camera that says what it shows, so that it cannot mislead once it has left the window."""

from datetime import datetime

from PyQt6.QtCore import QRect, QSize, Qt
from PyQt6.QtGui import QColor, QImage, QPainter

from crowdgauge.monitoring.view import CameraView
from crowdgauge.ui import legend, theme, wording
from crowdgauge.ui.scene import Scene
from crowdgauge_engine.frames import size_wh

_MIN_WIDTH, _CAPTION_HEIGHT = 1280, 64


def snapshot(view: CameraView, opacity: float, moment: datetime) -> QImage:
    size = QSize(*size_wh(view.feed.newest.frame_bgr)) if view.feed.newest else QSize(16, 9)
    size = size.scaled(size.expandedTo(QSize(_MIN_WIDTH, _MIN_WIDTH)), Qt.AspectRatioMode.KeepAspectRatio)
    area = QRect(0, 0, max(size.width(), _MIN_WIDTH), size.height())
    image = QImage(area.width(), area.height() + _CAPTION_HEIGHT, QImage.Format.Format_RGB32)
    image.fill(QColor(theme.PANEL))
    with QPainter(image) as painter:
        Scene().paint(painter, area, view, opacity)
        painter.setPen(QColor(theme.UNKNOWN if view.unknown else theme.TEXT))
        painter.setFont(theme.font(18, bold=True))
        painter.drawText(16, area.height() + 28, wording.summary(view))
        painter.setPen(QColor(theme.MUTED))
        painter.setFont(theme.font(13))
        details = [view.settings.name, moment.isoformat(" ", "seconds"), f"model {view.readings[0].model}"]
        painter.drawText(16, area.height() + 50, "  ·  ".join(details))
        if view.density and opacity:
            legend.paint_legend(painter, area.width() - legend.WIDTH - 8, area.height() + 16)
    return image
