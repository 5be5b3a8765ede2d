"""Whether the careful model sees what a camera's own model does. Pure: counts and times are passed in."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from crowdgauge.sight.detail import Tiles

ZoneCounts: TypeAlias = Mapping[str, float]
_USUALLY_EVERY_S, _IN_DOUBT_EVERY_S, _AT_MOST_EVERY_S = 60.0, 2.0, 1.0
_CHECKS, _REMEMBERED_S = 4, 20.0
"""Chance evens out over so many checks, if they are close together."""
_SHARE, _FEWEST = 0.12, 2.5
"""A clear gap is this share of the crowd beyond what chance explains, and so many people at least."""
_AGREEING = 0.6
"""Of a clear gap. The models must come this close again, or they would take turns."""
_SHARP_SHARE, _SHARP_PEOPLE, _SHARP_LEVELS = 0.3, 2.5, 25


@dataclass(frozen=True)
class Comparison:
    zone: str
    own: float
    careful: float


class SecondOpinion:
    def __init__(self) -> None:
        self.latest: Comparison | None = None
        """Of the zone about which the models differed most at the last check."""
        self.disagreement: Comparison | None = None
        """As it was when it began."""
        self.gaps: ZoneCounts = {}
        """The careful count less the own, over the last few checks."""
        self._checks: deque[tuple[float, ZoneCounts, ZoneCounts]] = deque(maxlen=_CHECKS)
        self._checked_s, self._in_doubt = -math.inf, False
        self._seen: tuple[Tiles, float] | None = None

    def is_overdue(self, now_s: float) -> bool:
        return not 0 <= now_s - self._checked_s < _USUALLY_EVERY_S

    def is_due(self, picture: Tiles, count: float, now_s: float, *, cheap: bool) -> bool:
        """`picture` is small and grey. Checking is `cheap` while it is the careful model that counts."""
        waited_s = now_s - self._checked_s
        soon = (cheap or self._in_doubt) and waited_s >= _IN_DOUBT_EVERY_S
        changed = waited_s >= _AT_MOST_EVERY_S and self._has_changed(picture, count)
        return self.is_overdue(now_s) or soon or changed

    def put_off(self, now_s: float) -> None:
        self._checked_s, self._in_doubt = now_s, False

    def compare(
        self, own: ZoneCounts, careful: ZoneCounts, picture: Tiles, count: float, now_s: float
    ) -> None:
        """`picture` and `count` are as `is_due` got them."""
        recent = [
            each for each in self._checks if now_s - each[0] < _REMEMBERED_S and each[1].keys() == own.keys()
        ]
        recent = [] if self._has_changed(picture, count) else recent
        checks = self._checks = deque([*recent, (now_s, own, careful)], _CHECKS)
        means = [
            Comparison(zone, *(float(np.mean([each[side][zone] for each in checks])) for side in (1, 2)))  # type: ignore[index]
            for zone in own
        ]
        worst = self.latest = max(means, key=lambda each: _clearness(each, len(checks)))
        settled = max(_clearness(each, _CHECKS) for each in means)
        if _clearness(worst, len(checks)) > 1:
            self.disagreement = self.disagreement or worst
        elif settled < _AGREEING and len(checks) == _CHECKS:
            self.disagreement = None
        self._in_doubt = len(checks) < _CHECKS and (settled < _AGREEING if self.disagreement else settled > 1)
        self.gaps = {each.zone: each.careful - each.own for each in means}
        self._checked_s, self._seen = now_s, (picture, count)

    def follow(self, count: float) -> None:
        """The count by which to tell a sharp change, once another model has taken over."""
        self._seen = self._seen and (self._seen[0], count)

    def _has_changed(self, picture: Tiles, count: float) -> bool:
        if self._seen is None:
            return False
        before, was = self._seen
        jumped = abs(count - was) > _SHARP_PEOPLE + _SHARP_SHARE * min(count, was)
        return jumped or bool(np.abs(picture - before).mean() > _SHARP_LEVELS)


def _clearness(compared: Comparison, checks: int) -> float:
    """Above 1, the models clearly disagree."""
    most = max(compared.own, compared.careful)
    return abs(compared.own - compared.careful) / max(_SHARE * most + math.sqrt(most / checks), _FEWEST)


class CheckingTime:
    """Keeps checks to a fifth of the counting time, with room for a few in a row."""

    def __init__(self) -> None:
        self.last_s, self._owed_s = 0.0, 0.0

    @property
    def is_left(self) -> bool:
        return self._owed_s <= (_CHECKS - 1) * self.last_s

    def counted(self, took_s: float) -> None:
        self._owed_s = max(self._owed_s - took_s / 4, 0)

    def checked(self, took_s: float, *, first: bool = False) -> None:
        """A camera's first check is part of starting it."""
        self.last_s, self._owed_s = took_s, self._owed_s + took_s * (not first)
