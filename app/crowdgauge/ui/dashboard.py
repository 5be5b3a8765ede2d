"""The page that shows the cameras."""

import time
from collections.abc import Sequence
from dataclasses import replace

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QSplitter, QWidget

from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Reading
from crowdgauge.ui.camera_list import CameraList
from crowdgauge.ui.count_panel import CountPanel
from crowdgauge.ui.count_plot import CountPlot
from crowdgauge.ui.history import History
from crowdgauge.ui.video_panel import VideoPanel
from crowdgauge.venue.model import CameraSettings

_FIGURES_EVERY_S = 0.5
"""Figures that change faster cannot be read. A change of state or level is shown at once."""


class Dashboard(QWidget):
    def __init__(self, opacity_percent: int) -> None:
        super().__init__()
        self.cameras, self.video = CameraList(), VideoPanel(opacity_percent)
        self.counts, self.plot = CountPanel(), CountPlot()
        self.current: CameraView | None = None
        self._histories: dict[CameraSettings, History] = {}
        self._figures_for: object = None
        self._readings: tuple[Reading, ...] = ()
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        self.splitter.setHandleWidth(10)
        self.splitter.setChildrenCollapsible(False)
        self.splitter.addWidget(self.video)
        self.splitter.addWidget(self.plot)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([600, 190])
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 10, 10, 10)
        layout.setSpacing(10)
        layout.addWidget(self.cameras)
        layout.addWidget(self.splitter, 1)
        layout.addWidget(self.counts)

    def show_views(self, views: Sequence[CameraView]) -> None:
        now_s = time.time()
        self._histories = {
            view.settings: self._histories.get(view.settings) or History(len(view.readings)) for view in views
        }
        self.cameras.list_cameras([view.settings.name for view in views])
        self.current = current = views[self.cameras.currentRow()] if views else None
        if current is None:
            return
        states = [(view.settings, each.status, each.level) for view in views for each in view.readings]
        figures_for = (now_s // _FIGURES_EVERY_S, current.settings, states)
        if figures_for != self._figures_for:
            self._figures_for, self._readings = figures_for, current.readings
            self._show_figures(views, current, int(now_s))
        # The zones' labels on the picture must agree with the panel beside it.
        self.video.show_view(replace(current, readings=self._readings))

    def _show_figures(self, views: Sequence[CameraView], current: CameraView, unix_s: int) -> None:
        for view in views:
            self._histories[view.settings].add(unix_s, [reading.count for reading in view.readings])
        self.cameras.show_views(views)
        self.counts.show_view(current)
        self.plot.show_history(self._histories[current.settings])
