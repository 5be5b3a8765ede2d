"""What every back end offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.frames import Frame


class NotOurNetwork(Exception):
    """The bundle's network cannot be loaded, or takes or gives something else."""


class Backend(Protocol):
    description: str
    """For the operator: the runtime, the device and the precision."""

    def infer(self, frames_bgr: Sequence[Frame]) -> list[NDArray[np.float32]]:
        """Persons per cell for each frame. The frames are at their working sizes; one thread calls this."""
