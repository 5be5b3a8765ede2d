from datetime import UTC, datetime

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent

from crowdgauge.presenting.overlay import overlay_bgra
from crowdgauge.ui.live.count_plot import CountPlot
from crowdgauge.ui.live.recent_counts import SPAN_S, RecentCounts
from crowdgauge.ui.time_axis import TimeAxis
from crowdgauge_engine.counter import DensityMap

NOON_S = 1_800_000_000


def test_an_outage_or_a_sleep_leaves_a_gap():
    history = RecentCounts(1)
    for second, count in [(0, 5), (1, 6), (1, None), (1, 7), (2, 8), (60, 9)]:
        history.add(second, [count])
    np.testing.assert_array_equal(history.counts[:, 0], [5, np.nan, 8, np.nan, 9])
    assert history.gaps_s().tolist() == [[0, 2], [2, 60]]


def test_history_keeps_a_day_in_order():
    history = RecentCounts(1)
    for second in [*range(0, 2 * SPAN_S, 3), 2 * SPAN_S - 50]:
        history.add(second, [1])
    assert (np.diff(history.times_s) > 0).all()
    assert SPAN_S - 60 <= np.ptp(history.times_s) < 1.1 * SPAN_S


def test_the_axis_tells_londons_two_half_past_ones_apart(qapp, london):
    first_s = datetime(2026, 10, 25, 0, 30, tzinfo=UTC).timestamp()
    axis = TimeAxis()
    ((step_s, ticks_s),) = axis.tickValues(first_s, first_s + 3600, 300)
    assert axis.tickStrings(ticks_s, 1, step_s) == ["01:30 BST", "01:00 GMT", "01:30 GMT"]


def test_the_wheel_zooms_and_a_span_button_follows_again(qtbot, qapp):
    plot, history = CountPlot(), RecentCounts(1)
    qtbot.addWidget(plot)
    with qtbot.waitExposed(plot):
        plot.show()
    for second in range(200):
        history.add(NOON_S + second, [second])
    plot.show_history(history)
    plot.grab()  # The view maps the mouse by what it last painted.
    where, buttons = (
        QPointF(plot.plot.rect().center()),
        (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier),
    )
    turn = QWheelEvent(where, where, QPoint(), QPoint(0, 480), *buttons, Qt.ScrollPhase.NoScrollPhase, False)
    qapp.sendEvent(plot.plot.viewport(), turn)
    zoomed = plot.plot.viewRange()[0]
    assert np.ptp(zoomed) < 100
    history.add(NOON_S + 200, [1])
    plot.show_history(history)
    assert plot.plot.viewRange()[0] == zoomed
    plot.spans.buttons()[0].click()
    assert plot.plot.viewRange()[0] == [NOON_S + 80, NOON_S + 200]


def test_the_overlays_colours_depend_on_the_crowd_and_not_on_the_grid():
    def colour(people, rows, columns):
        cells = np.full((rows, columns), people / rows / columns, np.float32)
        return overlay_bgra(DensityMap(cells), (8, 8))[4, 4].tolist()

    assert colour(0, 45, 80) == [0, 0, 0, 0]
    assert colour(700, 45, 80) == pytest.approx(colour(700, 90, 160), abs=3)
    assert colour(700, 45, 80) != colour(1400, 45, 80)
