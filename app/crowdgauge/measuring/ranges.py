"""Between what the true count lies, nine times in ten."""

import math
from dataclasses import dataclass

from crowdgauge_engine.card import CountRange

_NINE_IN_TEN_MAES = 2.06
"""For errors that are normally spread."""


@dataclass(frozen=True)
class Uncertainty:
    on_card: CountRange | None = None
    gap: float = 0.0
    """How many more the other model saw."""
    measured: tuple[float, float] | None = None
    """This camera's mean error, and the people in the frames on which that was measured."""

    def around(self, count: float) -> tuple[float, float] | None:
        if self.measured:
            mae, times = self.measured[0], count / max(self.measured[1], 1)
            reach = max(_NINE_IN_TEN_MAES * mae * max(math.sqrt(times), times), 1)
            return max(count - reach, 0), count + reach
        if self.on_card is None:
            return None
        reach = self.on_card.reach(count)
        return max(count + min(-reach, self.gap), 0), count + max(reach, self.gap)
