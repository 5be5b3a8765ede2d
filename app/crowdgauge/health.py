"""The one register of how each part of the program is, and the one policy for work that repeats."""

import logging
from dataclasses import dataclass
from enum import Enum, auto

from crowdgauge.clock import Clock, Repeating, Step
from crowdgauge.readings import Status, Unknown

_log = logging.getLogger(__name__)
STUCK_AFTER_S = 20
RECORD, DISK, OVERLOAD, BROKER, WINDOW = "Record", "Disk", "Overload", "Broker", "Window"


class Alarming(Enum):
    NEVER = auto()
    WHILE_LIVE = auto()
    """While something live is watched."""
    ALWAYS = auto()


@dataclass(frozen=True)
class PartHealth:
    problem: Unknown | None
    alarming: Alarming

    @property
    def fault(self) -> Unknown | None:
        """The problem, where it is an alarm."""
        alarms = self.problem and self.alarming is not Alarming.NEVER
        return Unknown(Status.ERROR, self.problem.reason) if self.problem and alarms else None


class Health:
    """Any thread may call it."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._parts, self._beats_s = clock, dict[str, PartHealth](), dict[str, float]()

    def report(self, part: str, problem: Unknown | str | None, alarming: Alarming = Alarming.NEVER) -> None:
        problem = Unknown(Status.ERROR, problem) if isinstance(problem, str) else problem
        self._parts[part] = PartHealth(problem, alarming)

    def forget(self, part: str) -> None:
        self._parts.pop(part, None)

    def parts(self) -> dict[str, PartHealth]:
        return self._parts.copy()

    def stuck(self) -> tuple[str, ...]:
        """The parts that only a restart would mend. A dead camera or a full disk is none."""
        since_s = self._clock.steady_s() - STUCK_AFTER_S
        return tuple(part for part, beat_s in self._beats_s.copy().items() if beat_s < since_s)

    def repeat(self, part: str, step: Step, *, vital: bool = False) -> Repeating:
        """A step that fails is an alarm, and is tried again. A `vital` one is stuck unless it succeeds."""

        def guarded() -> float:
            try:
                wait_s = step()
            except Exception as error:  # Nobody would notice that it had stopped, unless told.
                if not ((before := self._parts.get(part)) and before.problem):
                    _log.exception("%s has failed", part)
                self.report(part, f"{part} has failed ({type(error).__name__}).", Alarming.WHILE_LIVE)
                return 0.5
            self.report(part, None, Alarming.WHILE_LIVE)
            self._beats_s |= {part: self._clock.steady_s()} if vital else {}
            return wait_s

        self._beats_s |= {part: self._clock.steady_s()} if vital else {}
        return self._clock.repeat(part, guarded)
