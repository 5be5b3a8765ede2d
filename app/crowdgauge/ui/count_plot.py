"""Counts over time. An unknown is a shaded gap, never a line."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QPushButton, QVBoxLayout

from crowdgauge.ui import theme
from crowdgauge.ui.history import SPAN_S, History
from crowdgauge.ui.text import Label
from crowdgauge.ui.time_axis import TimeAxis

_SPANS_S = {"2 min": 120, "10 min": 600, "1 h": 3600, "24 h": SPAN_S}


class CountPlot(QFrame):
    """Follows the present until it is dragged or zoomed; a span's button brings it back."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setMinimumHeight(150)
        self._history = History(1)
        self._span_s: int | None = None
        self.curves: list[pg.PlotDataItem] = []
        self.plot = pg.PlotWidget(background=theme.PANEL, axisItems={"bottom": TimeAxis()}, enableMenu=False)
        self._style_plot()
        shade = QColor(theme.UNKNOWN)
        shade.setAlpha(45)
        self._gaps = pg.BarGraphItem(x0=[], x1=[], y0=0, height=1, brush=shade, pen=pg.mkPen(None))
        self.plot.addItem(self._gaps, ignoreBounds=True)
        self.plot.getViewBox().sigRangeChangedManually.connect(self._stop_following)

        header = QHBoxLayout()
        header.addWidget(Label("People over time", bold=True))
        header.addSpacing(10)
        header.addWidget(Label("━ Whole view", 12))
        header.addSpacing(6)
        header.addWidget(Label("■ Unknown", 12, colour=theme.UNKNOWN))
        header.addStretch()
        self.spans = QButtonGroup(self)
        for text, span_s in _SPANS_S.items():
            button = QPushButton(text)
            button.setCheckable(True)
            button.setProperty("compact", True)
            button.clicked.connect(partial(self._follow, span_s))
            self.spans.addButton(button)
            header.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 10, 6)
        layout.addLayout(header)
        layout.addWidget(self.plot)
        self.spans.buttons()[0].click()

    def _style_plot(self) -> None:
        self.plot.hideButtons()
        self.plot.setMouseEnabled(x=True, y=False)
        self.plot.disableAutoRange()
        self.plot.setLimits(minXRange=10, maxXRange=SPAN_S)
        self.plot.showGrid(y=True, alpha=0.6)
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(theme.LINE)
            axis.setTextPen(theme.MUTED)
            axis.setStyle(tickFont=theme.font(11), maxTickLevel=0)
        self.plot.getAxis("left").setWidth(44)

    def show_history(self, history: History) -> None:
        self._history = history
        if (series := history.counts.shape[1]) != len(self.curves):
            self._make_curves(series)
        # Smooth lines are slow to draw when they are long.
        smooth = len(history.times_s) <= 600 or self._span_s == min(_SPANS_S.values())
        for curve, counts in zip(self.curves, history.counts.T, strict=True):
            curve.setData(history.times_s, counts, connect="finite", antialias=smooth)
        self._fit()

    def _make_curves(self, series: int) -> None:
        for curve in self.curves:
            self.plot.removeItem(curve)
        colours = [theme.TEXT, *map(theme.zone_line, range(series - 1))]
        self.curves = [self.plot.plot(pen=pg.mkPen(colour, width=2)) for colour in colours]
        for curve in self.curves:
            curve.setClipToView(True)
            curve.setDownsampling(auto=True, method="peak")

    def _follow(self, span_s: int) -> None:
        self._span_s = span_s
        self._fit()

    def _stop_following(self) -> None:
        self._span_s = None
        self.spans.setExclusive(False)
        for button in self.spans.buttons():
            button.setChecked(False)
        self.spans.setExclusive(True)
        self._fit()

    def _fit(self) -> None:
        times_s, gaps_s = self._history.times_s, self._history.gaps_s()
        if not len(times_s):
            return
        self.plot.setLimits(xMin=times_s[-1] - SPAN_S, xMax=times_s[-1])
        if self._span_s:
            self.plot.setXRange(times_s[-1] - self._span_s, times_s[-1], padding=0)
        first_s, last_s = self.plot.viewRange()[0]
        visible = self._history.counts[(times_s >= first_s) & (times_s <= last_s), 0]
        top = 1.15 * np.nanmax(visible, initial=9)
        self.plot.setYRange(0, top, padding=0.07)
        self._gaps.setOpts(x0=gaps_s[:, 0], x1=gaps_s[:, 1], y0=0, height=top)
