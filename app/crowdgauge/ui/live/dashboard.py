"""The page that shows the cameras and the board."""

import time
from collections.abc import Sequence
from dataclasses import replace

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QSlider, QSplitter, QVBoxLayout, QWidget

from crowdgauge.alarms.events import Alarm
from crowdgauge.alarms.steady_levels import SteadyLevels
from crowdgauge.monitoring.monitor import Situation
from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Reading
from crowdgauge.ui import theme
from crowdgauge.ui.controls import button, card, row
from crowdgauge.ui.live import board
from crowdgauge.ui.live.board_rows import BoardRows
from crowdgauge.ui.live.count_panel import CountPanel
from crowdgauge.ui.live.count_plot import CountPlot
from crowdgauge.ui.live.legend import Legend
from crowdgauge.ui.live.plot_feed import PlotFeed
from crowdgauge.ui.live.scene import Look
from crowdgauge.ui.live.wall import Wall
from crowdgauge.ui.text import Label

_STEADY_S = 0.25
"""Figures that change faster cannot be read. A new state or level shows at once."""
_BOARD_EVERY_S = 0.5


class Dashboard(QWidget):
    def __init__(self, opacity_percent: int) -> None:
        super().__init__()
        self.wall, self.board, self.counts, self.plot = Wall(), board.Board(), CountPanel(), CountPlot()
        self.current: CameraView | None = None
        """The enlarged camera, or the one that was last."""
        self.readings: tuple[Reading, ...] = ()
        """As the board shows them. A new tuple each time that it changes."""
        self.overlay_on, self.private, self.enlarged = True, False, False
        self._chosen, self._names = "", list[str]()
        self._rows, self._plotted, self._board_s = BoardRows(), PlotFeed(self.plot), 0.0
        self._levels = SteadyLevels()
        self._states: object = None
        self._shown: dict[str, tuple[float, CameraView]] = {}
        self.wall.camera_clicked.connect(
            lambda name: self.choose(name, not self.enlarged or name != self._chosen)
        )
        self.board.camera_chosen.connect(self.choose)

        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, 100)
        self.slider.setValue(opacity_percent)
        self.slider.setFixedWidth(110)
        self.slider.setAccessibleName("Overlay opacity")
        self._all_cameras = button("All cameras", self.show_all)
        self._all_cameras.setProperty("compact", True)
        self._pictures = card()
        column = QVBoxLayout(self._pictures)
        column.setContentsMargins(8, 8, 8, 4)
        column.addWidget(self.wall, 1)
        column.addLayout(
            row(Legend(), None, self._all_cameras, Label("Overlay", 12, colour=theme.MUTED), self.slider)
        )
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        self.splitter.setHandleWidth(8)
        self.splitter.setChildrenCollapsible(False)
        self.splitter.addWidget(self._pictures)
        self.splitter.addWidget(self.plot)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([600, 170])
        self._side = QWidget()
        self._side_column = side = QVBoxLayout(self._side)
        side.setContentsMargins(0, 0, 0, 0)
        side.addWidget(self.counts)
        side.addWidget(self.board, 1)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.setSpacing(10)
        layout.addWidget(self.splitter, 1)
        layout.addWidget(self._side)

    @property
    def look(self) -> Look:
        return Look(self.slider.value() / 100 if self.overlay_on else 0, self.private)

    def choose(self, camera: str, enlarge: bool = True) -> None:
        """A node's camera gets only its plot. A name that is no camera's, such as a group's, shows all."""
        self._chosen, self.enlarged = camera, enlarge

    def show_all(self) -> None:
        self.enlarged = False

    @property
    def single(self) -> bool:
        return self.enlarged or len(self._names) == 1

    def step(self, cameras: int) -> None:
        if self._chosen in self._names:
            self.choose(
                self._names[(self._names.index(self._chosen) + cameras * self.enlarged) % len(self._names)]
            )

    def show_situation(self, situation: Situation, alarms: Sequence[Alarm]) -> None:
        now_s, before = time.monotonic(), self._shown
        situation = self._levelled(situation, alarms, now_s)
        self._names = [view.settings.name for view in situation.views]
        self._shown = {view.settings.name: self._steadied(view, now_s) for view in situation.views}
        views = [
            replace(self._shown[view.settings.name][1], feed=view.feed, unknown=view.unknown)
            for view in situation.views
        ]
        elsewhere = any(each.camera == self._chosen for each in situation.remote)
        if self._chosen not in self._names:
            self.enlarged = False
            if not elsewhere:
                self._chosen = next(iter(self._names or [each.camera for each in situation.remote]), "")
        index = self._names.index(self._chosen) if self._chosen in self._names else 0
        self.current = views[index] if views else None
        single = self.single
        self._arrange(with_pictures=bool(views) or not situation.remote)
        self.wall.show_views(views, index if single else None, self.look)
        self.counts.setVisible(single)
        self.plot.setVisible(single or elsewhere)
        self._all_cameras.setVisible(single and len(views) > 1)
        if self.current:
            self.counts.show_view(self.current)
        local = [reading for view in views for reading in view.readings]
        self._plotted.follow(local, situation.remote, self._chosen, time.time())
        unchanged = before.keys() == self._shown.keys() and all(
            before[name] is each for name, each in self._shown.items()
        )
        states = [(each.status, each.level) for each in situation.everything], alarms
        if not unchanged or states != self._states or now_s - self._board_s > _BOARD_EVERY_S:
            # The zones' labels on the pictures must agree with the board beside them.
            shown = {reading.place: reading for reading in local}
            ages = (replace(shown.get(each.place, each), age_s=each.age_s) for each in situation.readings)
            zoom = min(max(self.window().width() / 1400, 1), 2.5)  # type: ignore[union-attr]
            self._side.setFixedWidth(round(board.WIDTH * zoom))
            steadied = replace(situation, readings=tuple(ages))
            self.readings = steadied.everything
            self.board.show_rows(self._rows.of(steadied, alarms, now_s), zoom if views else 1)
            self._board_s, self._states = now_s, states

    def _levelled(self, situation: Situation, alarms: Sequence[Alarm], now_s: float) -> Situation:
        shown = {each.place: each for each in self._levels.of(situation.everything, alarms, now_s)}

        def levelled(readings: Sequence[Reading]) -> tuple[Reading, ...]:
            return tuple(shown[each.place] for each in readings)

        views = tuple(replace(view, readings=levelled(view.readings)) for view in situation.views)
        return replace(
            situation, views=views, readings=levelled(situation.readings), remote=levelled(situation.remote)
        )

    def _arrange(self, with_pictures: bool) -> None:
        """Where only nodes are watched, the board takes the pictures' place."""
        if with_pictures != (self.splitter.widget(0) is self._pictures):
            self.splitter.replaceWidget(0, self._pictures if with_pictures else self.board)
            self.splitter.setStretchFactor(0, 1)
            self._side.setVisible(with_pictures)
            if with_pictures:
                self._side_column.addWidget(self.board, 1)
                self.board.show()

    def _steadied(self, view: CameraView, now_s: float) -> tuple[float, CameraView]:
        def state(each: CameraView) -> object:
            return id(each.settings), [
                (reading.status, reading.level, reading.limits) for reading in each.readings
            ]

        shown = self._shown.get(view.settings.name)
        if (
            shown
            and state(shown[1]) == state(view)
            and (shown[1].density is view.density or now_s - shown[0] < _STEADY_S)
        ):
            return shown
        return now_s, view
