"""What may be said about another computer's zones at one moment. Pure: the clock is passed in."""

import math
from dataclasses import dataclass, field, replace

from crowdgauge.capture.stream_clock import StreamClock
from crowdgauge.nodes.messages import Heard
from crowdgauge.readings import COUNT, MAX_AGE_S, Origin, Place, Reading, Sort, Status, Unknown

_PROOF_S = 0.4
"""One message, or a burst, may be old. Only a node that goes on sending is live."""
_FORGOTTEN_S = 10.0
_MOST_RUNS = 4
_AGE_STEP_S = 0.25
_WAITING = Unknown(Status.CONNECTING, "The node has not been heard yet.")
_GONE = Unknown(Status.OFFLINE, "The node has stopped or lost the broker.")
_SILENT = Unknown(Status.OFFLINE, "The node is silent.")
_LATE = Unknown(Status.STALE, "The node's messages arrive late.")
_TWINS = Unknown(Status.ERROR, "Two computers publish under this node's name.")


@dataclass
class _Run:
    """One start of the node's program. Its time of day plays no part, so a wrong clock changes nothing."""

    first_s: float
    heard_s: float = 0.0
    uptime_s: float = -1.0
    replaced: bool = False
    clock: StreamClock = field(default_factory=StreamClock)


class RemoteNode:
    def __init__(self, name: str) -> None:
        itself = Place(name, sort=Sort.NODE)
        self._runs: dict[str, _Run] = {}
        self._current: _Run | None = None
        self._sent_s = self._twins_s = -math.inf
        self._gone = False
        self._readings: tuple[Reading, ...] = (Reading(itself, {COUNT: _WAITING}, "", Origin.LIVE),)
        self._aged: tuple[object, tuple[Reading, ...]] = (None, ())

    def hear(self, message: Heard, now_s: float) -> bool:
        """Whether it shows the node as it is now. Raises ValueError if it is a repeat."""
        run = self._runs.get(message.run)
        if run and message.uptime_s <= run.uptime_s:
            raise ValueError("It has been heard before.")
        if run is None or now_s - run.heard_s > _FORGOTTEN_S:
            run = _Run(now_s)
        self._runs.pop(message.run, None)
        self._runs = dict([*self._runs.items(), (message.run, run)][-_MOST_RUNS:])
        run.heard_s, run.uptime_s = now_s, message.uptime_s
        sent_s = run.clock.captured_s(message.uptime_s + 1, now_s)
        if now_s - run.first_s < _PROOF_S:
            return False
        if run is not self._current:
            if run.replaced:
                self._twins_s = now_s
            if self._current:
                self._current.replaced = True
        self._current, self._readings, self._sent_s, self._gone = run, message.readings, sent_s, False
        self._aged = (None, ())
        return self.unknown(now_s) is None

    def hear_that_it_has_gone(self) -> None:
        self._gone = True

    def unknown(self, now_s: float) -> Unknown | None:
        if now_s - self._twins_s < 2 * _FORGOTTEN_S:
            return _TWINS
        if self._gone:
            return _GONE
        if self._current is None:
            return _WAITING
        if now_s - self._current.heard_s > MAX_AGE_S:
            return _SILENT
        return _LATE if now_s - self._sent_s > MAX_AGE_S else None

    def readings(self, now_s: float) -> tuple[Reading, ...]:
        """A node that has never been heard stands in for its zones."""
        unknown = self.unknown(now_s)
        # Rounded up, so that hundreds of readings need not be made anew for each frame of the window.
        waited_s = 0 if unknown else math.ceil((now_s - self._sent_s) / _AGE_STEP_S) * _AGE_STEP_S
        if self._aged[0] != (unknown, waited_s):
            aged = tuple(_aged(each, waited_s, unknown) for each in self._readings)
            self._aged = (unknown, waited_s), aged
        return self._aged[1]


def _aged(reading: Reading, waited_s: float, unknown: Unknown | None) -> Reading:
    age_s = None if unknown or reading.age_s is None else reading.age_s + waited_s
    if unknown or (reading.count is not None and (age_s or 0) > MAX_AGE_S):
        return reading.blanked(unknown or _LATE, age_s)
    return replace(reading, age_s=age_s)
