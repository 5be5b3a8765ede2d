"""A crowd cannot vanish in a moment, but a damaged picture can hide it without any error from the decoder."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from crowdgauge.capture.wire import LONGEST_KEY_INTERVAL_S
from crowdgauge.reading import MAX_AGE_S
from crowdgauge_engine.backends.interface import Cells

_FEWEST_PEOPLE = 20
_LOST_SHARES = np.array([0.25, 0.5, 0.5, 0.5])
"""Of the whole picture, and of each of three bands: damage runs from some line to the bottom."""
_MOMENT_S = 1.0


class CollapseWatch:
    def __init__(self) -> None:
        self._believed: deque[tuple[float, NDArray[np.float64]]] = deque()
        self._doubted_s: float | None = None

    def doubts(self, cells: Cells, captured_s: float, key_s: float) -> bool:
        """Only a later key frame, which owes nothing to damage, ends a doubt.

        A count that climbs back does not: as damage spreads, the network takes its blocks for heads.
        """
        counts = np.array([part.sum() for part in (cells, *np.array_split(cells, 3))], np.float64)
        believed, doubted_s = self._believed, self._doubted_s
        if doubted_s is None:
            while believed and captured_s - believed[0][0] > (_MOMENT_S if len(believed) > 1 else MAX_AGE_S):
                believed.popleft()
        elif key_s > doubted_s or captured_s - doubted_s > LONGEST_KEY_INTERVAL_S:
            believed.clear()
        else:
            return True
        before = np.median([each for _, each in believed], axis=0) if believed else counts
        if (before - counts > np.maximum(_LOST_SHARES * before, _FEWEST_PEOPLE)).any():
            self._doubted_s = captured_s
            return True
        believed.append((captured_s, counts))
        self._doubted_s = None
        return False
