"""A crowd cannot vanish or double in a moment, but damaged H.265 can seem so, with no error from the
decoder.
"""

from collections import deque
from statistics import median

from crowdgauge.readings import LONGEST_KEY_INTERVAL_S, MAX_AGE_S
from crowdgauge.sight.verdict import is_lost

_MOMENT_S = 1.0


class CollapseWatch:
    def __init__(self) -> None:
        self._believed: deque[tuple[float, float]] = deque()
        self._doubted_s: float | None = None

    def doubts(self, count: float, captured_s: float, key_s: float) -> bool:
        """Only a later key frame, which owes nothing to damage, ends a doubt.

        A count that climbs back does not: as damage spreads, the network takes its blocks for heads.
        """
        believed, doubted_s = self._believed, self._doubted_s
        if doubted_s is None:
            while believed and captured_s - believed[0][0] > (_MOMENT_S if len(believed) > 1 else MAX_AGE_S):
                believed.popleft()
        elif key_s > doubted_s or captured_s - doubted_s > LONGEST_KEY_INTERVAL_S:
            believed.clear()
        else:
            return True
        usual = median(each for _, each in believed) if believed else count
        if is_lost(abs(usual - count), min(usual, count)):
            self._doubted_s = captured_s
            return True
        believed.append((captured_s, count))
        self._doubted_s = None
        return False
