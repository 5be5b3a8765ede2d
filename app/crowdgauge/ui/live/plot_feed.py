"""Keeps every camera's recent counts, and gives the plot those of one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from crowdgauge.history.archive import Span, open_archive
from crowdgauge.readings import WHOLE_FRAME, Origin, Place, Reading, Sort
from crowdgauge.ui.background import in_background
from crowdgauge.ui.live.count_plot import CountPlot
from crowdgauge.ui.live.recent_counts import SPAN_S, RecentCounts

_PLOT_EVERY_S = 0.5
_REMOTE_SPAN_S = 3600
"""A day of hundreds of zones would take hundreds of megabytes. The history has it."""


class PlotFeed:
    def __init__(self, plot: CountPlot, log_for: Callable[[Origin], Path]) -> None:
        self._log_for, self._filled = log_for, WeakSet[RecentCounts]()
        self._plot, self._plotted_for = plot, object()
        self._recent: dict[tuple[str, ...], RecentCounts] = {}

    def follow(
        self, local: Sequence[Reading], remote: Sequence[Reading], chosen: Place, unix_s: float
    ) -> None:
        states = [(each.place, each.status) for each in local]
        plotted_for = (unix_s // _PLOT_EVERY_S, chosen, states, self._plot.isVisible())
        if plotted_for == self._plotted_for:
            return
        self._plotted_for, before, self._recent = plotted_for, self._recent, {}
        for readings, span_s in ((local, SPAN_S), (remote, _REMOTE_SPAN_S)):
            by_camera = defaultdict(list)
            for each in (each for each in readings if each.place.sort is not Sort.LINE):
                by_camera[each.place.node, each.place.name].append(each)
            for (node, name), own in by_camera.items():
                series = (node, name, *(each.place.zone for each in own))
                recent = self._recent[series] = before.get(series) or RecentCounts(len(own), span_s)
                recent.add(int(unix_s), [each.count for each in own])
                if (node, name) == (chosen.node, chosen.name) and self._plot.isVisible():
                    self._fill(recent, own, int(unix_s))
                    self._plot.title.setText("People over time" if readings is local else chosen.full_name)
                    first = "Whole view" if series[2] == WHOLE_FRAME else series[2]
                    self._plot.show_history(recent, series[3:], first)

    def _fill(self, recent: RecentCounts, readings: Sequence[Reading], unix_s: int) -> None:
        """With what was recorded before a restart or an edit, once it is looked at."""
        if recent in self._filled:
            return
        self._filled.add(recent)
        log, span = self._log_for(readings[0].origin), Span(unix_s - recent.span_s, int(recent.times_s[0]))

        def recorded() -> NDArray[np.float64]:
            with open_archive(log) as archive:
                return archive.counts([each.place for each in readings], span)

        in_background(self._plot, recorded, recent.put_before, lambda _: None)
