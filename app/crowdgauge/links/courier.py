"""Takes alarms from the outbox to one receiver, in order, from a thread of its own."""

import json
import threading
from collections.abc import Callable
from enum import Enum, auto
from functools import lru_cache

from crowdgauge.clock import steady_s
from crowdgauge.records.outbox import Outbox

_FIRST_PAUSE_S = 1.0


class Outcome(Enum):
    TAKEN = auto()
    REFUSED = auto()
    """The receiver is there, but will not have this one."""
    FAILED = auto()


class Courier:
    """Nothing is dropped. A refused alarm is tried again and again, but holds up none behind it."""

    def __init__(
        self, outbox: Outbox, receiver: str, deliver: Callable[[bytes], Outcome], longest_pause_s: float
    ) -> None:
        self._outbox, self._receiver, self._deliver = outbox, receiver, deliver
        self._longest_pause_s, self._closing = longest_pause_s, threading.Event()
        self._refused: set[str] = set()
        self._overtook: set[str] = set()
        """Taken before a refused one about the same alarm, and so to be sent again after it."""
        self._failing = False
        self._thread = threading.Thread(target=self._deliver_for_ever, name="courier", daemon=True)
        self._thread.start()

    @property
    def stuck(self) -> bool:
        return self._failing or bool(self._refused)

    def close(self) -> None:
        """A receiver that is there gets a moment to take the rest."""
        self._closing.set()
        self._thread.join(1)

    def _deliver_for_ever(self) -> None:
        pause_s, retry_s = _FIRST_PAUSE_S, 0.0
        while True:
            closing, retrying = self._closing.is_set(), steady_s() >= retry_s
            if retrying or not self._failing:
                self._failing = not self._round(retrying)
            if not self.stuck:
                pause_s = _FIRST_PAUSE_S
            elif retrying:
                retry_s, pause_s = steady_s() + pause_s, min(2 * pause_s, self._longest_pause_s)
            if closing:
                return
            self._closing.wait(0.05)

    def _round(self, retrying: bool) -> bool:
        """Offers all that waits. Returns whether the receiver was there."""
        waiting, held = self._outbox.waiting(self._receiver), set()
        self._refused, self._overtook = self._refused & {*waiting}, self._overtook & {*waiting}
        for body in waiting:
            subject = _subject(body)
            if body in self._overtook and subject in held:
                continue
            outcome = (
                Outcome.REFUSED if body in self._refused and not retrying else self._deliver(body.encode())
            )
            if outcome is Outcome.FAILED:
                return False
            if outcome is Outcome.REFUSED:
                self._refused.add(body)
                held.add(subject)
                continue
            self._refused.discard(body)
            if subject in held:
                self._overtook.add(body)
            else:
                self._outbox.remove(self._receiver, body)
        return True


@lru_cache(maxsize=4096)
def _subject(body: str) -> tuple[str, ...]:
    notice = json.loads(body)
    return notice["kind"], notice["camera"], notice["zone"]
