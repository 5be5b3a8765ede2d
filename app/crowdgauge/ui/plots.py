"""What the window's plots have in common."""

import pyqtgraph as pg
from PyQt6.QtGui import QColor

from crowdgauge.ui import theme
from crowdgauge.ui.time_axis import TimeAxis


def time_plot() -> pg.PlotWidget:
    plot = plain_plot(bottom=TimeAxis())
    plot.setMouseEnabled(x=True, y=False)
    plot.getAxis("left").setWidth(44)
    return plot


def plain_plot(**axes: pg.AxisItem) -> pg.PlotWidget:
    plot = pg.PlotWidget(background=theme.PANEL, axisItems=axes, enableMenu=False)
    plot.hideButtons()
    plot.setMouseEnabled(x=False, y=False)
    plot.disableAutoRange()
    plot.showGrid(y=True, alpha=0.6)
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme.LINE)
        axis.setTextPen(theme.MUTED)
        axis.setStyle(tickFont=theme.font(11), maxTickLevel=0)
    return plot


def add_bands(plot: pg.PlotWidget, colour: str, alpha: int = 45) -> pg.BarGraphItem:
    """Stretches of time, shaded behind the curves."""
    shade = QColor(colour)
    shade.setAlpha(alpha)
    bands = pg.BarGraphItem(x0=[], x1=[], y0=0, height=1, brush=shade, pen=pg.mkPen(None))
    bands.setZValue(-1)
    plot.addItem(bands, ignoreBounds=True)
    return bands
