"""The demo's script: three cameras, a crush at one, a cable pulled at another, and a jam at the third. It
repeats.
"""

from dataclasses import dataclass

import numpy as np

from crowdgauge_training.simulation.crowd import CYCLE_S
from crowdgauge_training.simulation.pinhole import PinholeCamera
from crowdgauge_training.simulation.venue import DEMO_SEED, SimulatedVenue


@dataclass(frozen=True)
class DrillCamera:
    name: str
    seed: int
    lens: PinholeCamera
    head_start_s: float
    """How far its crowd has come when the drill begins."""
    spreads: tuple[tuple[float, float], ...]
    """Seconds into the drill, and how far apart people then stand."""
    unplugged_s: tuple[float, float] = (0, 0)

    def venue(self) -> SimulatedVenue:
        times_s, spreads = zip(*self.spreads, strict=True)
        return SimulatedVenue(
            self.seed,
            self.lens,
            lambda time_s: float(np.interp((time_s - self.head_start_s) % CYCLE_S, times_s, spreads)),
        )

    def is_unplugged(self, drill_s: float) -> bool:
        return self.unplugged_s[0] <= drill_s % CYCLE_S < self.unplugged_s[1]


_SURGE = ((0, 1.4), (8, 1.4), (15, 1.08), (19, 1.05), (24, 0.8), (50, 0.8), (65, 1.4))
_JAM = ((0, 1.85), (30, 1.85), (40, 1.2), (65, 1.2), (80, 1.85))
DRILL = {
    each.name: each
    for each in (
        DrillCamera("Main stage", DEMO_SEED, PinholeCamera(), 45, _SURGE),
        DrillCamera("North gate", DEMO_SEED + 100, PinholeCamera(7, 27, 70), 0, ((0, 1.75),), (12, 30)),
        DrillCamera("Courtyard", DEMO_SEED + 101, PinholeCamera(10, 35, 72), 60, _JAM),
    )
}
