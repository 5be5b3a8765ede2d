"""All that we ask of pycuda."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pycuda.driver as driver
from numpy.typing import DTypeLike, NDArray

from crowdgauge_engine import kernel


class Gpu:
    """The first visible GPU, through its primary context, which is the one that TensorRT and PyTorch use."""

    def __init__(self) -> None:
        driver.init()
        device = driver.Device(0)
        self.name: str = device.name()
        self.identity = f"{self.name}, compute capability {device.compute_capability()}"
        self._context = device.retain_primary_context()

    @contextmanager
    def current(self) -> Iterator[None]:
        """A context is current for one thread only, so everything else here is used inside this."""
        self._context.push()
        try:
            yield
        finally:
            self._context.pop()


class Stream:
    def __init__(self) -> None:
        self.raw = driver.Stream()
        self.handle: int = self.raw.handle

    def wait_for(self, other: "Stream") -> None:
        """Work that is queued here from now on starts after all that the other has queued so far."""
        self.raw.wait_for_event(driver.Event(driver.event_flags.DISABLE_TIMING).record(other.raw))

    def finish(self) -> None:
        self.raw.synchronize()


class Scratch:
    """Memory on the GPU alone."""

    def __init__(self, size_bytes: int) -> None:
        self.bytes, self._device = size_bytes, driver.mem_alloc(max(size_bytes, 1))
        self.address = int(self._device)


class Buffer:
    """Memory on the GPU with a pinned twin on the host, between which copies need no processor."""

    def __init__(self, items: int, dtype: DTypeLike) -> None:
        self.host: NDArray[Any] = driver.pagelocked_empty((items,), np.dtype(dtype))
        self._device = driver.mem_alloc(self.host.nbytes)
        self.address = int(self._device)

    def upload(self, items: int, stream: Stream) -> None:
        driver.memcpy_htod_async(self._device, self.host[:items], stream.raw)

    def download(self, items: int, stream: Stream) -> None:
        driver.memcpy_dtoh_async(self.host[:items], self._device, stream.raw)


def launch_fusion(
    attention: Buffer, features: Buffer, shape: tuple[int, int, int], fused: Buffer, stream: Stream
) -> None:
    """The shipped PTX on batch × channels × cells, called as the plugin calls it, but without TensorRT."""
    module = driver.module_from_buffer(kernel.ptx().encode() + b"\0")
    module.get_function(kernel.PLANAR.name)(
        np.uintp(attention.address),
        np.uintp(features.address),
        *map(np.int32, shape),
        np.uintp(fused.address),
        grid=(kernel.PLANAR.blocks(shape[0], shape[2]), 1, 1),
        block=(kernel.THREADS_PER_BLOCK, 1, 1),
        stream=stream.raw,
    )
    stream.finish()  # Before the module is unloaded.
