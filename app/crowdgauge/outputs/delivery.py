"""Takes alarms from the outbox to one receiver, in order, in a loop of its own."""

import json
from functools import lru_cache

from crowdgauge.outputs.output import Outcome, Output
from crowdgauge.records.outbox import Outbox
from crowdgauge.station.station import Station

_FIRST_PAUSE_S = 1.0


class Delivery:
    """Nothing is dropped. A refused alarm is tried again and again, but holds up none behind it."""

    def __init__(self, outbox: Outbox, output: Output, part: str, station: Station) -> None:
        self._outbox, self._output, self._receiver, self._now_s = (
            outbox,
            output,
            output.key,
            station.clock.steady_s,
        )
        self._refused: set[str] = set()
        self._overtook: set[str] = set()
        """Taken before a refused one about the same alarm, and so to be sent again after it."""
        self._failing, self._pause_s, self._retry_s = False, _FIRST_PAUSE_S, 0.0
        self._loop = station.health.repeat(f"{part} delivery", self._deliver)

    @property
    def stuck(self) -> bool:
        return self._failing or bool(self._refused)

    def close(self) -> None:
        """A receiver that is there gets a moment to take the rest."""
        self._loop.close(1)

    def _deliver(self) -> float:
        retrying = self._now_s() >= self._retry_s
        if retrying or not self._failing:
            self._failing = not self._round(retrying)
        if not self.stuck:
            self._pause_s = _FIRST_PAUSE_S
        elif retrying:
            self._retry_s = self._now_s() + self._pause_s
            self._pause_s = min(2 * self._pause_s, self._output.longest_pause_s)
        return 0.05

    def _round(self, retrying: bool) -> bool:
        """Offers all that waits. Returns whether the receiver was there."""
        waiting, held = self._outbox.waiting(self._receiver), set()
        self._refused, self._overtook = self._refused & {*waiting}, self._overtook & {*waiting}
        for body in waiting:
            subject = _subject(body) if self._output.refuses_some else ()
            if body in self._overtook and subject in held:
                continue
            resting = body in self._refused and not retrying
            outcome = Outcome.REFUSED if resting else self._output.deliver(body.encode())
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
