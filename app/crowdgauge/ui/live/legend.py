"""The overlay's colour scale."""

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from crowdgauge.presenting import overlay
from crowdgauge.ui import theme

WIDTH, HEIGHT = 450, 32
_BAR_WIDTH = 240


def paint_legend(painter: QPainter, left: float, top: float) -> None:
    bar = QRectF(left + WIDTH - _BAR_WIDTH - 16, top + 4, _BAR_WIDTH, 9)
    painter.fillRect(bar, QColor(theme.LINE))
    painter.drawImage(bar, QImage(overlay.COLOURS_RGBA.tobytes(), 256, 1, QImage.Format.Format_RGBA8888))
    painter.setPen(QColor(theme.MUTED))
    painter.setFont(theme.font(12))
    painter.drawText(
        QRectF(left, top, bar.left() - left, HEIGHT), Qt.AlignmentFlag.AlignVCenter, overlay.UNIT
    )
    painter.setFont(theme.font(11))
    for tick in overlay.TICKS:
        x = bar.left() + overlay.position(tick) * bar.width()
        text = f"{tick}+" if tick == overlay.FULL_SCALE else str(tick)
        painter.drawText(QRectF(x - 16, bar.bottom() + 2, 32, 16), Qt.AlignmentFlag.AlignCenter, text)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(f"Legend: {overlay.UNIT}")

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            if self.width() >= WIDTH:
                paint_legend(painter, 0, 0)
