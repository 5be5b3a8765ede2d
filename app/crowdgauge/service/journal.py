"""Logs each alarm, and each change in the state of a camera or a node."""

import logging
import queue
import threading

from crowdgauge.alarms.events import Event
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.view import MOVED, CameraView
from crowdgauge.reading import Origin, Status
from crowdgauge.records.recorder import Recorder

_log = logging.getLogger(__name__)


class Journal:
    """From its own thread, so that a stderr which nobody reads holds up no alarm."""

    def __init__(self, monitor: Monitor, recorder: Recorder) -> None:
        self._monitor, self._recorder = monitor, recorder
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._told: dict[str, str] = {}
        self._problems: dict[str, str] = {}
        self._closing = threading.Event()
        monitor.desk.listeners.append(self._events.put)
        self._thread = threading.Thread(target=self._tell_for_ever, name="journal", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)

    def _tell_for_ever(self) -> None:
        while not self._closing.wait(0.2):
            self._tell()
        self._tell()

    def _tell(self) -> None:
        states = {view.settings.name: self._state(view) for view in self._monitor.views()}
        for name, unknown in self._monitor.fleet.unknowns().items():
            states[name] = f"{unknown.status}. {unknown.reason}" if unknown else "in contact."
        for name, state in states.items():
            if self._told.get(name) != state:
                _log.info("%s: %s", name, state)
        problems = self._monitor.problems
        for part in self._problems | problems:
            if self._problems.get(part) != problems.get(part):
                _log.warning("%s", problems.get(part, f"{part.capitalize()}: in order."))
        self._told, self._problems = states, problems
        while not self._events.empty():
            _log.warning("%s", self._events.get())

    def _state(self, view: CameraView) -> str:
        if unknown := view.unknown or (MOVED if view.moved else None):
            return f"{unknown.status}. {unknown.reason}"
        if hidden := [each for each in view.readings if each.status is Status.OBSCURED]:
            return f"obscured. {hidden[0].reason} ({', '.join(each.zone for each in hidden)})"
        if self._recorder.folder_for(view.feed.origin) is None:
            return "not live, and so not recorded without --log."
        return "counting." if view.feed.origin is Origin.LIVE else "counting, but not live."
