"""A picture of a camera that says what it shows, so that it cannot mislead once it has left the window."""

from datetime import datetime
from pathlib import Path

import platformdirs
from PyQt6.QtCore import QRect, QSize, Qt
from PyQt6.QtGui import QColor, QImage, QPainter
from PyQt6.QtWidgets import QWidget

from crowdgauge.counting.view import CameraView
from crowdgauge.presenting import wording
from crowdgauge.records.names import as_folder_name
from crowdgauge.ui import theme
from crowdgauge.ui.file_dialogs import ask_where_to_save
from crowdgauge.ui.live import legend
from crowdgauge.ui.live.scene import Look, Scene
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import size_wh

_MIN_WIDTH, _CAPTION_HEIGHT = 1280, 64


def snapshot(view: CameraView, look: Look, moment: datetime) -> QImage:
    size = QSize(*size_wh(view.feed.newest.frame_bgr)) if view.feed.newest else QSize(16, 9)
    size = size.scaled(size.expandedTo(QSize(_MIN_WIDTH, _MIN_WIDTH)), Qt.AspectRatioMode.KeepAspectRatio)
    area = QRect(0, 0, max(size.width(), _MIN_WIDTH), size.height())
    image = QImage(area.width(), area.height() + _CAPTION_HEIGHT, QImage.Format.Format_RGB32)
    image.fill(QColor(theme.PANEL))
    with QPainter(image) as painter:
        Scene().paint(painter, area, view, look)
        painter.setPen(QColor(theme.UNKNOWN if view.readings[0].count is None else theme.TEXT))
        painter.setFont(theme.font(18, bold=True))
        painter.drawText(16, area.height() + 28, wording.summary(view))
        painter.setPen(QColor(theme.MUTED))
        painter.setFont(theme.font(13))
        details = [view.settings.name, moment.isoformat(" ", "seconds"), f"model {view.readings[0].model}"]
        painter.drawText(16, area.height() + 50, "  ·  ".join(details))
        if view.density and look.opacity:
            legend.paint_legend(painter, area.width() - legend.WIDTH - 8, area.height() + 16)
    return image


def ask_to_save_snapshot(window: QWidget, view: CameraView, look: Look) -> None:
    # Of this moment, not of the one at which a file name has been typed.
    moment = datetime.now().astimezone()
    image = snapshot(view, look, moment)

    def save(path: Path) -> None:
        if not image.save(str(path)):
            raise UserError(
                f"{path} cannot be written: choose a .png or .jpg in a folder that you may write to."
            )

    name = f"{as_folder_name(view.settings.name)} {moment:%Y-%m-%d %H.%M.%S}.png"
    pictures = platformdirs.user_pictures_path()
    ask_where_to_save(window, "Save snapshot", (pictures if pictures.is_dir() else Path.home()) / name, save)
