"""The fused kernel's PTX, and how its two entry points are launched."""

from dataclasses import dataclass
from importlib import resources
from typing import Any

THREADS_PER_BLOCK = 128


def ptx() -> str:
    return (resources.files(__name__) / "fusion.ptx").read_text("ascii")


@dataclass(frozen=True)
class EntryPoint:
    """Each takes attention, features, batch, channels, cells and the output, in that order."""

    name: str
    cells_per_thread: int

    def blocks(self, batch: Any, cells: Any) -> Any:
        """Of integers, or of TensorRT's symbolic ones."""
        threads = batch * ((cells + (self.cells_per_thread - 1)) // self.cells_per_thread)
        return (threads + (THREADS_PER_BLOCK - 1)) // THREADS_PER_BLOCK


PLANAR = EntryPoint("fuse_planar", 4)
INTERLEAVED = EntryPoint("fuse_interleaved", 1)
