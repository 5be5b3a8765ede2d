"""The kernel's own source, compiled for the CPU. This checks its indexing and arithmetic, not a GPU's."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np

from crowdgauge_engine import kernel
from crowdgauge_engine.kernel.for_torch import FusedKernel

KERNEL_FOLDER = Path(kernel.__file__).parent
_GUARD_ITEMS = 64


class HostKernel(FusedKernel):
    """The product's own PyTorch module, but for the launch."""

    def __init__(self, folder):
        super().__init__()
        # A misaligned vector load, which a GPU refuses, stops the test run here too.
        checks = ["-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-fno-strict-aliasing"]
        source, library = Path(__file__).with_suffix(".cpp"), folder / "kernel.so"
        subprocess.run(
            ["g++", "-O2", "-shared", "-fPIC", *checks, "-I", KERNEL_FOLDER, source, "-o", library],
            check=True,
        )
        self.library = ctypes.CDLL(str(library))
        pointer, number = ctypes.c_void_p, ctypes.c_int
        self.library.launch.argtypes = [
            pointer,
            number,
            number,
            pointer,
            pointer,
            number,
            number,
            number,
            pointer,
        ]

    def launch(self, entry, blocks, arguments):
        self.library.launch(getattr(self.library, entry.name), blocks, kernel.THREADS_PER_BLOCK, *arguments)

    def fuse(self, attention, features, entry=kernel.PLANAR, offset=0):
        """Of N×C×H×W arrays, each laid `offset` items past an aligned address, with NaN all around."""

        def guarded(array, dtype):
            room = np.full(array.size + 2 * _GUARD_ITEMS, np.nan, dtype)
            inside = room[_GUARD_ITEMS + offset :][: array.size]
            inside[:] = (array if entry is kernel.PLANAR else array.transpose(0, 2, 3, 1)).ravel()
            return room, inside

        batch, channels, rows, columns = attention.shape
        (_, attention), (_, features) = guarded(attention, np.float16), guarded(features, np.float16)
        room, fused = guarded(np.zeros((batch, 1, rows, columns)), np.float32)
        sizes = (batch, channels, rows * columns)
        self.launch(
            entry,
            entry.blocks(batch, rows * columns),
            (attention.ctypes.data, features.ctypes.data, *sizes, fused.ctypes.data),
        )
        result, fused[:] = fused.copy(), np.nan
        assert np.isnan(room).all(), "The kernel wrote outside its output."
        return result.reshape(batch, 1, rows, columns)
