"""Finds the scale of a camera that has none set. A far, dense crowd may show only at a larger one."""

from collections.abc import Callable

_SCALES = (1.0, 1.5, 2.0, 3.0)
_MORE, _AS_MANY = 1.2, 1.1
_FEWEST_MORE = 25
"""People. A few far walkers are not worth counting twice as slowly."""
_SETTLED_S, _UNSURE_S = 30.0, 2.0
_AGREEING_UP, _AGREEING_DOWN = 2, 10


class ScaleSearch:
    """Now and then it counts a frame again at the next scale. It steps up in seconds, and down in minutes."""

    def __init__(self, smallest: float = 1) -> None:
        self.smallest, self._scales = smallest, (smallest, *(each for each in _SCALES if each > smallest))
        self._step, self._due_s = 0, 0.0
        self._votes_up = self._votes_down = 0

    @property
    def scale(self) -> float:
        return self._scales[self._step]

    def consider(
        self, count: float, count_at: Callable[[float], float], native_scale: float, now_s: float
    ) -> None:
        """`count` is of a frame at the present scale. Beyond `native_scale` there is nothing more to see."""
        if now_s < self._due_s:
            return
        self._due_s = now_s + _SETTLED_S
        larger = self._scales[self._step + 1 :]
        if (
            larger
            and larger[0] <= 1.05 * native_scale
            and count_at(larger[0]) > max(_MORE * count, count + _FEWEST_MORE)
        ):
            self._votes_up, self._votes_down, self._due_s = self._votes_up + 1, 0, now_s + _UNSURE_S
        elif self._step and count_at(self._scales[self._step - 1]) > min(
            count / _AS_MANY, count - _FEWEST_MORE / 2
        ):
            self._votes_up, self._votes_down = 0, self._votes_down + 1
        else:
            self._votes_up = self._votes_down = 0
        if self._votes_up == _AGREEING_UP or self._votes_down == _AGREEING_DOWN:
            self._step += 1 if self._votes_up else -1
            self._votes_up = self._votes_down = 0
