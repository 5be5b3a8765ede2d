"""A clock that runs the program's loops in turn, with no thread and no sleep."""

from dataclasses import dataclass

from crowdgauge.clock import Clock, Repeating, Step


@dataclass(eq=False)
class _Loop:
    clock: "SteppedClock"
    step: Step
    due_s: float

    def wake(self) -> None:
        self.due_s = min(self.due_s, self.clock.now_s)

    def close(self, patience_s: float | None = None) -> None:
        if self in self.clock.loops:
            self.clock.loops.remove(self)
            self.step()


class SteppedClock(Clock):
    def __init__(self, start_s: float) -> None:
        self.now_s, self.start_s, self.loops = 0.0, start_s, list[_Loop]()

    def steady_s(self) -> float:
        return self.now_s

    def unix_s(self) -> float:
        return self.start_s + self.now_s

    def repeat(self, name: str, step: Step) -> Repeating:
        self.loops.append(loop := _Loop(self, step, self.now_s))
        return loop

    def passes(self, seconds: float) -> None:
        """A step may move the clock on too, as slow work does."""
        until_s = self.now_s + seconds
        while self.loops and (loop := min(self.loops, key=lambda each: each.due_s)).due_s <= until_s:
            self.now_s = max(self.now_s, loop.due_s)
            wait_s = loop.step()
            loop.due_s = self.now_s + max(wait_s, 1e-3)
        self.now_s = max(self.now_s, until_s)
