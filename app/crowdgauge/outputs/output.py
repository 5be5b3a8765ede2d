"""What every output offers. Making one opens nothing, so that it can take alarms before it works."""

import hashlib
from enum import Enum, auto

from crowdgauge.alarms.events import Event
from crowdgauge.readings import Unknown
from crowdgauge.station.snapshot import Snapshot


class Outcome(Enum):
    TAKEN = auto()
    REFUSED = auto()
    """The receiver is there, but will not have this one."""
    FAILED = auto()


class Output:
    key = ""
    """Under which its alarms wait, across restarts. Without one, it is sent none."""
    longest_pause_s = 30.0
    refuses_some = False
    """Whether it may turn one alarm down and take the next."""
    refusal = ""
    """Why the last delivery failed."""

    def follow(self, snapshot: Snapshot) -> Unknown | None:
        """Once a second. Returns what is wrong with it, or raises `UserError`."""
        return None

    def takes(self, event: Event) -> bool:
        return bool(self.key)

    def deliver(self, alarm: bytes) -> Outcome:
        """From a thread of its own, so it may wait."""
        return Outcome.FAILED

    def close(self) -> None:
        pass


def key_of(*identity: object) -> str:
    """It does not give an address away."""
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
