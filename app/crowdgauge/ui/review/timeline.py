"""The recording's counts as its timeline: a click goes there, and a span can be marked."""

from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QColor

from crowdgauge.history.archive import Span
from crowdgauge.ui import theme
from crowdgauge.ui.history.history_plot import HistoryPlot


class Timeline(QObject):
    clicked = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__()
        self.plot, shade = HistoryPlot(), QColor(theme.TEXT)
        shade.setAlpha(30)
        self.widget, self.cursor = self.plot.widget, pg.InfiniteLine(pen=pg.mkPen(theme.TEXT, width=2))
        self.marked = pg.LinearRegionItem(brush=shade, pen=pg.mkPen(theme.MUTED, width=3))
        self.widget.setFixedHeight(150)
        for item in (self.marked, self.cursor):
            self.widget.addItem(item, ignoreBounds=True)
        self.widget.scene().sigMouseClicked.connect(self._click)

    def cover(self, span: Span) -> None:
        self.widget.setLimits(minXRange=2)
        self.widget.setXRange(span.start_s, span.end_s, padding=0.01)
        self.marked.setBounds((span.start_s, span.end_s))
        self.marked.setRegion((span.start_s, span.end_s))
        self.marked.hide()

    def mark(self, end: int, unix_s: float) -> None:
        """Its start, or with 1 its end."""
        first_s, last_s = self.marked.getRegion()
        self.marked.setRegion((min(first_s, unix_s), unix_s) if end else (unix_s, max(last_s, unix_s)))
        self.marked.show()

    def _click(self, event: Any) -> None:
        self.clicked.emit(self.widget.getViewBox().mapSceneToView(event.scenePos()).x())
