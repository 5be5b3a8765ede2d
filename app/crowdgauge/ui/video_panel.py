"""The live picture, with the overlay's legend and opacity control."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QSlider, QVBoxLayout, QWidget

from crowdgauge.monitoring.view import CameraView
from crowdgauge.ui import theme
from crowdgauge.ui.legend import Legend
from crowdgauge.ui.scene import Scene
from crowdgauge.ui.text import Label


class _Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(320, 180)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._scene = Scene()
        self._view: CameraView | None = None
        self._opacity = 0.0

    def show_view(self, view: CameraView, opacity: float) -> None:
        def looks(each: CameraView) -> tuple[object, ...]:
            return each.readings, each.feed, each.unknown, each.density

        if self._view is None or looks(view) != looks(self._view) or opacity != self._opacity:
            self._view, self._opacity = view, opacity
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self._view:
            with QPainter(self) as painter:
                self._scene.paint(painter, self.rect(), self._view, self._opacity)


class VideoPanel(QFrame):
    def __init__(self, opacity_percent: int) -> None:
        super().__init__()
        self.setObjectName("card")
        self.picture = _Picture()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, 100)
        self.slider.setValue(opacity_percent)
        self.slider.setMaximumWidth(130)
        self.slider.setAccessibleName("Overlay opacity")
        self._overlay_on = True
        controls = QHBoxLayout()
        controls.setContentsMargins(6, 0, 6, 0)
        controls.addWidget(Legend())
        controls.addStretch()
        controls.addWidget(Label("Overlay", 12, colour=theme.MUTED))
        controls.addWidget(self.slider, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addWidget(self.picture, 1)
        layout.addLayout(controls)

    @property
    def opacity(self) -> float:
        return self.slider.value() / 100 if self._overlay_on else 0

    def switch_overlay(self, on: bool) -> None:
        self._overlay_on = on
        self.slider.setEnabled(on)

    def show_view(self, view: CameraView) -> None:
        self.picture.show_view(view, self.opacity)
