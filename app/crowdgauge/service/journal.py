"""Logs each alarm, and each change in the state of a camera, a node or a part of the program."""

import logging
from collections import deque

from crowdgauge.alarms.events import Event
from crowdgauge.counting.view import MOVED, CameraView
from crowdgauge.health import RECORD
from crowdgauge.presenting.wording import DELAYED
from crowdgauge.readings import Origin, Status
from crowdgauge.records.recorder import Recorder
from crowdgauge.station.station import Station

_log = logging.getLogger(__name__)


class Journal:
    """In a loop of its own, so that a stderr which nobody reads holds up no alarm."""

    def __init__(self, station: Station, recorder: Recorder) -> None:
        self._station, self._recorder, self._events = station, recorder, deque[Event]()
        self._told, self._problems = dict[str, str](), dict[str, str]()
        station.listen(self._events.append)
        self._loop = station.health.repeat("Journal", self._tell)

    def close(self) -> None:
        self._loop.close(1)

    def _tell(self) -> float:
        snapshot = self._station.snapshot()
        states, problems = (
            {each.settings.name: self._state(each) for each in snapshot.views},
            {**snapshot.problems},
        )
        for name, unknown in snapshot.nodes.unknowns.items():
            states[name] = f"{unknown.status}. {unknown.reason}" if unknown else "in contact."
        for name, state in states.items():
            if self._told.get(name) != state:
                _log.info("%s: %s", name, state)
        for part in self._problems | problems:
            if self._problems.get(part) != problems.get(part):
                _log.warning(
                    "%s", problems.get(part, "Recording again." if part == RECORD else f"{part}: in order.")
                )
        self._told, self._problems = states, problems
        while self._events:
            _log.warning("%s", self._events.popleft())
        return 0.2

    def _state(self, view: CameraView) -> str:
        if unknown := view.unknown or (MOVED if view.moved else None):
            return f"{unknown.status}. {unknown.reason}"
        if hidden := {
            each.place.zone: each.unknown
            for each in view.readings
            if each.unknown and each.status is Status.OBSCURED
        }:
            return f"obscured. {next(iter(hidden.values())).reason} ({', '.join(hidden)})"
        if self._recorder.folder_for(view.feed.origin) is None:
            return "not live, and so not recorded without --log."
        state = "counting." if view.feed.origin is Origin.LIVE else "counting, but not live."
        state += f" {DELAYED}" if view.feed.newest and view.feed.newest.delayed else ""
        return f"{state} {view.opinion}" if view.opinion and view.opinion.disagreement else state
