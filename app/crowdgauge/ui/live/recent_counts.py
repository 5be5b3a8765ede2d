"""A camera's counts of the last hours, one a second, with NaN wherever there was none."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crowdgauge.history.archive import runs

SPAN_S = 24 * 3600
_MAX_STEP_S = 3
"""After a longer pause, such as the computer's sleep, the line is broken."""


class RecentCounts:
    def __init__(self, series: int, span_s: int = SPAN_S) -> None:
        self.span_s = span_s
        self._rows = np.empty((1024, 1 + series))
        self._length = 0

    @property
    def times_s(self) -> NDArray[np.float64]:
        return self._rows[: self._length, 0]

    @property
    def counts(self) -> NDArray[np.float64]:
        """A column for each series."""
        return self._rows[: self._length, 1:]

    def add(self, unix_s: int, counts: Sequence[float | None]) -> None:
        """Within one second an unknown wins, so that the shortest outage still leaves a gap."""
        if (
            self._length
            and unix_s == self.times_s[-1]
            and (None not in counts or math.isnan(self.counts[-1, 0]))
        ):
            return
        # A clock that was set back overwrites what it had shown for those times.
        self._length = int(np.searchsorted(self.times_s, unix_s))
        if self._length and unix_s - self.times_s[-1] > _MAX_STEP_S:
            self._append([self.times_s[-1] + 1] + [math.nan] * len(counts))
        self._append([unix_s] + [math.nan if count is None else count for count in counts])

    def put_before(self, rows: NDArray[np.float64]) -> None:
        """Each is a time and its counts."""
        rows = np.concatenate([rows[rows[:, 0] < self.times_s[0]], self._rows[: self._length]])
        breaks = np.flatnonzero(np.diff(rows[:, 0]) > _MAX_STEP_S) + 1
        rows = np.insert(rows, breaks, np.nan, axis=0)
        inserted = breaks + np.arange(len(breaks))
        rows[inserted, 0] = rows[inserted - 1, 0] + 1
        self._rows, self._length = rows, len(rows)

    def gaps_s(self) -> NDArray[np.float64]:
        """The start and end of each stretch without a count, from the last count to the next."""
        bounds = runs(np.isnan(self.counts[:, 0])) - (1, 0)
        return np.asarray(self.times_s[bounds.clip(0, max(self._length - 1, 0))])

    def _append(self, row: list[float]) -> None:
        if self._length == len(self._rows):
            kept = self._rows[self.times_s > row[0] - self.span_s]
            self._rows, self._length = np.concatenate([kept, np.empty((1024, len(row)))]), len(kept)
        self._rows[self._length] = row
        self._length += 1
