"""The page that shows the cameras and the board."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QSlider, QSplitter, QVBoxLayout, QWidget

from crowdgauge.counting.view import CameraView
from crowdgauge.presenting.board_rows import board_rows, with_held_levels
from crowdgauge.readings import Origin, Place
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.ui import theme
from crowdgauge.ui.controls import button, card, row
from crowdgauge.ui.live import board
from crowdgauge.ui.live.count_panel import CountPanel
from crowdgauge.ui.live.count_plot import CountPlot
from crowdgauge.ui.live.legend import Legend
from crowdgauge.ui.live.plot_feed import PlotFeed
from crowdgauge.ui.live.scene import Look
from crowdgauge.ui.live.wall import Wall
from crowdgauge.ui.text import Label

_STEADY_S = 0.25
"""Figures that change faster cannot be read. A new state or level shows at once."""
_BOARD_EVERY_S, _NARROWEST_PICTURES_PX = 0.5, 620


class Dashboard(QWidget):
    def __init__(self, opacity_percent: int, log_for: Callable[[Origin], Path]) -> None:
        super().__init__()
        self.wall, self.board, self.counts, self.plot = Wall(), board.Board(), CountPanel(), CountPlot()
        self.current: CameraView | None = None
        """The enlarged camera, or the one that was last."""
        self.shown: Snapshot | None = None
        """As the board shows it. A new one each time that it changes."""
        self.overlay_on, self.private, self.enlarged = True, False, False
        self._chosen, self._names = Place(""), list[str]()
        self._plotted, self._board_s = PlotFeed(self.plot, log_for), 0.0
        self._states: object = None
        self._shown: dict[str, tuple[float, CameraView]] = {}
        self.wall.camera_clicked.connect(
            lambda name: self.choose(name, not self.enlarged or Place(name) != self._chosen)
        )
        self.board.place_chosen.connect(self.choose_place)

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
            below := row(Legend(), self._all_cameras, Label("Overlay", 12, colour=theme.MUTED), self.slider)
        )
        below.setStretch(0, 1)
        self.setMinimumWidth(_NARROWEST_PICTURES_PX + board.WIDTH)  # So the board never widens the window.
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
        self._chosen, self.enlarged = Place(camera), enlarge

    def choose_place(self, place: Place) -> None:
        """A node's camera gets only its plot. What is no camera, such as a group, shows all."""
        self._chosen, self.enlarged = place.whole, True

    def show_all(self) -> None:
        self.enlarged = False

    @property
    def single(self) -> bool:
        return self.enlarged or len(self._names) == 1

    def step(self, cameras: int) -> None:
        if (index := self._index()) is not None:
            self.choose(self._names[(index + cameras * self.enlarged) % len(self._names)])

    def _index(self) -> int | None:
        return next((index for index, name in enumerate(self._names) if Place(name) == self._chosen), None)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        snapshot, before, now_s = with_held_levels(snapshot), self._shown, snapshot.steady_s
        self._names, remote = [view.settings.name for view in snapshot.views], snapshot.nodes.readings
        self._shown = {view.settings.name: self._steadied(view, now_s) for view in snapshot.views}
        views = [
            replace(self._shown[view.settings.name][1], feed=view.feed, unknown=view.unknown)
            for view in snapshot.views
        ]
        chosen = self._chosen.node, self._chosen.name
        elsewhere = any((each.place.node, each.place.name) == chosen for each in remote)
        if self._index() is None:
            self.enlarged = False
            if not elsewhere and snapshot.everything:
                self._chosen = snapshot.everything[0].place.whole
        index, single = self._index() or 0, self.single
        self.current = views[index] if views else None
        self._arrange(with_pictures=bool(views) or not remote)
        self.wall.show_views(views, index if single else None, self.look)
        self.counts.setVisible(single)
        self.plot.setVisible(single or elsewhere)
        self._all_cameras.setVisible(single and len(views) > 1)
        if self.current:
            self.counts.show_view(self.current)
        local = [reading for view in views for reading in view.readings]
        self._plotted.follow(local, remote, self._chosen, snapshot.unix_s)
        unchanged = [*map(id, before.values())] == [*map(id, self._shown.values())]
        states = [(each.status, each.level) for each in snapshot.everything], snapshot.alarms.raised
        if not unchanged or states != self._states or now_s - self._board_s > _BOARD_EVERY_S:
            # The zones' labels on the pictures must agree with the board beside them.
            shown = {reading.place: reading for reading in local}
            ages = (replace(shown.get(each.place, each), age_s=each.age_s) for each in snapshot.readings)
            zoom = min(max(self.window().width() / 1400, 1), 2.5)  # type: ignore[union-attr]
            self.shown = replace(snapshot, readings=tuple(ages))
            rows = board_rows(self.shown)
            room = max(self.window().width() - _NARROWEST_PICTURES_PX, board.WIDTH)  # type: ignore[union-attr]
            self._side.setFixedWidth(min(self.board.width_for(len(rows), zoom), room))
            self.board.show_rows(rows, zoom if views else 1, alone=not views)
            self._board_s, self._states = now_s, states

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
