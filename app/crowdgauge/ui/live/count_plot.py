"""Counts over time. An unknown is a shaded gap, never a line."""

from collections.abc import Sequence
from functools import partial
from html import escape

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout

from crowdgauge.ui import theme
from crowdgauge.ui.live.recent_counts import SPAN_S, RecentCounts
from crowdgauge.ui.plots import add_bands, time_plot
from crowdgauge.ui.text import Label

_SPANS_S = {"2 min": 120, "10 min": 600, "1 h": 3600, "24 h": SPAN_S}


class CountPlot(QFrame):
    """Follows the present until it is dragged or zoomed; a span's button brings it back."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setMinimumHeight(130)
        self._history = RecentCounts(1)
        self._span_s: int | None = None
        self.curves: list[pg.PlotDataItem] = []
        self.plot = time_plot()
        self.plot.setLimits(minXRange=10, maxXRange=SPAN_S)
        self._gaps = add_bands(self.plot, theme.UNKNOWN)
        self._zones: Sequence[str] | None = None
        self._key = Label(size_px=12)
        self._key.setTextFormat(Qt.TextFormat.RichText)
        self._key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.plot.getViewBox().sigRangeChangedManually.connect(self._stop_following)

        header = QHBoxLayout()
        self.title = Label("People over time", bold=True)
        header.addWidget(self.title)
        header.addSpacing(10)
        header.addWidget(self._key, 1)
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

    def show_history(
        self, history: RecentCounts, zones: Sequence[str] = (), first: str = "Whole view"
    ) -> None:
        self._history = history
        if (first, *zones) != self._zones:
            self._zones = (first, *zones)
            self._make_curves(first, zones)
        for button, span_s in zip(self.spans.buttons(), _SPANS_S.values(), strict=True):
            button.setVisible(span_s <= history.span_s)
        if (self._span_s or 0) > history.span_s:
            self.spans.buttons()[0].click()
        # Smooth lines are slow to draw when they are long.
        smooth = len(history.times_s) <= 600 or self._span_s == min(_SPANS_S.values())
        for curve, counts in zip(self.curves, history.counts.T, strict=True):
            curve.setData(history.times_s, counts, connect="finite", antialias=smooth)
        self._fit()

    def _make_curves(self, first: str, zones: Sequence[str]) -> None:
        for curve in self.curves:
            self.plot.removeItem(curve)
        colours = [theme.TEXT, *map(theme.zone_line, range(len(zones)))]
        keys = zip(
            [f"━ {first}", *(f"━ {name}" for name in zones), "■ Unknown"],
            [*colours, theme.UNKNOWN],
            strict=True,
        )
        self._key.setText(
            "&emsp;".join(f'<font color="{colour}">{escape(text)}</font>' for text, colour in keys)
        )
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
        visible = self._history.counts[(times_s >= first_s) & (times_s <= last_s)]
        top = 1.15 * np.nanmax(visible, initial=9)
        self.plot.setYRange(0, top, padding=0.07)
        self._gaps.setOpts(x0=gaps_s[:, 0], x1=gaps_s[:, 1], y0=0, height=top)
