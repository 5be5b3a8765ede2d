"""A zone's record as a curve, with its limits, its alarms and its blind periods."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from crowdgauge.history.archive import Curve, Span
from crowdgauge.history.incidents import Incident
from crowdgauge.readings import RISING, Level, Limits
from crowdgauge.ui import theme
from crowdgauge.ui.plots import add_bands, time_plot

_LONGEST_S = 400 * 86400


class HistoryPlot:
    def __init__(self) -> None:
        self.widget = time_plot()
        self.widget.setLimits(xMin=0, minXRange=30, maxXRange=_LONGEST_S)
        self.blind = add_bands(self.widget, theme.UNKNOWN)
        self.alarms = add_bands(self.widget, theme.LEVELS[Level.CRITICAL], 70)
        dashed = {level: pg.mkPen(theme.LEVELS[level], dash=(6, 5)) for level in RISING[1:]}
        self.limits = [self.widget.plot(pen=pen, connect="pairs") for pen in dashed.values()]
        self._names = [pg.TextItem(level, theme.LEVELS[level], anchor=(1, 1)) for level in dashed]
        for name in self._names:
            name.setFont(theme.font(11))
            self.widget.addItem(name, ignoreBounds=True)
        self.curve = self.widget.plot(pen=pg.mkPen(theme.ACCENT, width=2))

    def show(
        self,
        figure: str,
        span: Span,
        curve: Curve,
        limits: Sequence[tuple[Span, Limits]],
        alarms: Sequence[Incident],
    ) -> None:
        steps = [(period, each) for period, found in limits if (each := found.get(figure))]
        values = curve.figures[figure]
        top = 1.12 * max([np.nanmax(values, initial=1), *(each[2] for _, each in steps)])
        # As steps, so that a lone value between two unknowns is still drawn.
        edges_s = np.column_stack([curve.times_s, curve.times_s + curve.step_s]).ravel()
        self.curve.setData(edges_s, values.repeat(2), connect="finite")
        for index, (line, name) in enumerate(zip(self.limits, self._names, strict=True)):
            line.setData(
                [end for period, _ in steps for end in (period.start_s, period.end_s)],
                [each[index] for _, each in steps for _ in range(2)],
            )
            name.setVisible(bool(steps))
            if steps:
                name.setPos(steps[-1][0].end_s, steps[-1][1][index])
        blind_s = curve.blind_s()
        self.blind.setOpts(x0=blind_s[:, 0], x1=blind_s[:, 1], height=top)
        ends_s = [max(each.end_s or span.end_s, each.start_s + 2 * curve.step_s) for each in alarms]
        self.alarms.setOpts(x0=[each.start_s for each in alarms], x1=ends_s, height=top)
        self.widget.setYRange(0, top, padding=0.03)

    def clear(self) -> None:
        for line in (self.curve, *self.limits):
            line.setData([], [])
        for bands in (self.blind, self.alarms):
            bands.setOpts(x0=[], x1=[])
        for name in self._names:
            name.hide()
