"""The clock by which frames age and work repeats, and local times as people read them."""

import math
import sys
import threading
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Protocol, TypeAlias

from crowdgauge_engine.errors import UserError

Step: TypeAlias = Callable[[], float]
"""Does one round of some work, and returns the seconds until the next is due."""
_DAY_S = 86400
_SMALLEST_STEP_S = 1.5
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)


def steady_s() -> float:
    """All processes of a machine share it."""
    if sys.platform == "linux":
        # time.monotonic stops while the computer sleeps, so an old count would wake up fresh.
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


class Loop:
    """Repeats a step in a thread of its own."""

    def __init__(self, name: str, step: Step) -> None:
        self._step, self._woken, self._closing = step, threading.Event(), False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self, patience_s: float | None = None) -> None:
        """After one last step."""
        self._closing = True
        self.wake()
        self._thread.join(patience_s)

    def _run(self) -> None:
        while not self._closing:
            self._woken.wait(self._step())
            self._woken.clear()
        self._step()


class Repeating(Protocol):
    def wake(self) -> None: ...

    def close(self, patience_s: float | None = None) -> None: ...


class Clock:
    """This computer's. The station and all around it take one, so that they can run on another."""

    def steady_s(self) -> float:
        return steady_s()

    def unix_s(self) -> float:
        return time.time()

    def repeat(self, name: str, step: Step) -> Repeating:
        return Loop(name, step)


SYSTEM_CLOCK = Clock()


class StepWatch:
    """Notices that the time of day was set."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._offset_s = clock, clock.unix_s() - clock.steady_s()

    def step_s(self) -> float:
        """By how much since it was last asked; 0 if hardly."""
        before_s, self._offset_s = self._offset_s, self._clock.unix_s() - self._clock.steady_s()
        return step_s if abs(step_s := self._offset_s - before_s) >= _SMALLEST_STEP_S else 0


def local_time(unix_s: float) -> datetime:
    """With the UTC offset of that moment, which is not today's across a clock change."""
    return datetime.fromtimestamp(max(unix_s, _DAY_S), UTC).astimezone()


def unix_times(moment: datetime) -> list[float]:
    """What a local time can mean: nothing in the hour that spring skips, and two things in autumn's."""
    found = {moment.replace(fold=fold).timestamp() for fold in (0, 1)}
    return sorted(each for each in found if moment.tzinfo or local_time(each).replace(tzinfo=None) == moment)


def typed_time(text: str, what: str) -> float:
    try:
        found = unix_times(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        raise UserError(f'{what} is a time such as "2027-03-01 19:30".') from None
    if len(found) != 1:
        why = "came twice" if found else "did not exist"
        raise UserError(
            f'The clocks changed, so {text} {why}: add its offset, as in "2027-10-31 01:30+01:00".'
        )
    return found[0]


def duration_text(seconds: float) -> str:
    minutes, rest_s = divmod(max(round(seconds), 0), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60:02} min"
    return f"{minutes} min {rest_s:02} s" if minutes else f"{rest_s} s"


def time_ticks(first_s: float, last_s: float, most: float) -> tuple[int, list[int]]:
    """A round step, and the round local times that it gives."""
    wanted_s = (last_s - first_s) / max(most, 1)
    step_s = next((step for step in _TICK_STEPS_S if step >= wanted_s), _DAY_S * math.ceil(wanted_s / _DAY_S))
    offset = local_time(first_s).utcoffset()
    offset_s = int(offset.total_seconds()) if offset else 0
    start_s = math.ceil((first_s + offset_s) / step_s) * step_s - offset_s
    return step_s, list(range(start_s, int(last_s) + 1, step_s))


def time_labels(ticks_s: Sequence[float], step_s: float) -> list[str]:
    moments = [local_time(tick) for tick in ticks_s]
    form = "%H:%M:%S" if step_s < 60 else "%H:%M"
    if step_s >= 7200:
        form = f"%a %d {form}"
    if len({moment.utcoffset() for moment in moments}) > 1:
        form += " %Z"
    return [moment.strftime(form) for moment in moments]
