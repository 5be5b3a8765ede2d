"""Takes alarms from the outbox to one receiver, in order, from a thread of its own."""

import threading
from collections.abc import Callable

from crowdgauge.records.outbox import Outbox

_FIRST_PAUSE_S = 1.0


class Courier:
    def __init__(
        self, outbox: Outbox, receiver: str, deliver: Callable[[bytes], bool], longest_pause_s: float
    ) -> None:
        """`deliver` says whether that is the end of an alarm; if not, it is tried again."""
        self._outbox, self._receiver, self._deliver = outbox, receiver, deliver
        self._longest_pause_s, self._closing = longest_pause_s, threading.Event()
        self._thread = threading.Thread(target=self._deliver_for_ever, name="courier", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """A receiver that is there gets a moment to take the rest."""
        self._closing.set()
        self._thread.join(1)

    def _deliver_for_ever(self) -> None:
        pause_s = _FIRST_PAUSE_S
        while True:
            if (body := self._outbox.first(self._receiver, 0.2)) is None:
                if self._closing.is_set():
                    return
            elif self._deliver(body.encode()):
                self._outbox.remove(self._receiver, body)
                pause_s = _FIRST_PAUSE_S
            elif self._closing.wait(pause_s):
                return
            else:
                pause_s = min(2 * pause_s, self._longest_pause_s)
