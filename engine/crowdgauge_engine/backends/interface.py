"""What every back end offers."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.frames import Frame, size_wh

INPUT, OUTPUT = "frames_bgr", "density"
Cells: TypeAlias = NDArray[np.float32]


class NotOurNetwork(Exception):
    """The bundle's network cannot be loaded, or takes or gives something else."""


class BackendFailed(Exception):
    """The message is a clause that says why, for the operator."""


@dataclass(frozen=True)
class Building:
    """How a back end goes about building its engines."""

    live: bool = False
    """Live counting never waits for an engine, and gets one for each camera's size. Files wait."""
    on_progress: Callable[[str], None] = lambda _: None


class Backend(ABC):
    description: str
    """For the operator: the runtime, the device and the precision."""
    note = ""
    """Why no better back end runs, or how far one has got."""
    degraded = False
    """Whether a GPU that this machine has is going unused because of a fault."""
    on_gpu = False
    frames_at_once = 1
    """How many it takes to keep it busy."""

    @abstractmethod
    def infer(self, frames_bgr: Sequence[Frame]) -> list[Cells]:
        """Persons per cell for each frame. The frames are at their working sizes; one thread calls this."""

    def close(self) -> None:  # noqa: B027  # Most hold nothing that needs closing.
        """Stop any process that it has started."""


def batches_by_size(frames_bgr: Sequence[Frame], most: Callable[[tuple[int, int]], int]) -> list[list[int]]:
    """The frames' indices, in batches of one size each."""
    by_size = defaultdict(list)
    for index, frame_bgr in enumerate(frames_bgr):
        by_size[size_wh(frame_bgr)].append(index)
    return [
        indices[start : start + most(size)]
        for size, indices in by_size.items()
        for start in range(0, len(indices), most(size))
    ]
