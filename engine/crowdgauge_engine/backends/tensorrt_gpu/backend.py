"""Runs TensorRT engines, one for each profile."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import tensorrt as trt

from crowdgauge_engine import kernel
from crowdgauge_engine.backends.interface import INPUT, OUTPUT, Backend, Cells, batches_by_size
from crowdgauge_engine.backends.profiles import Profile, Size
from crowdgauge_engine.backends.tensorrt_gpu.builder import ERRORS, build_plan, register_plugin
from crowdgauge_engine.backends.tensorrt_gpu.cache import CachedEngine
from crowdgauge_engine.backends.tensorrt_gpu.cuda import Buffer, Gpu, Scratch, Stream
from crowdgauge_engine.backends.tensorrt_gpu.graph import fp16_graph
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import STRIDE
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame, size_wh

_MOST_CONTEXTS = 128
"""Photos come in any size. The one that has been idle longest goes."""


@dataclass
class _Lane:
    """One batch on its way. Its copies run on its own stream, while the other lane's batch is computed."""

    frames: Buffer
    density: Buffer
    stream: Stream = field(default_factory=Stream)
    indices: list[int] = field(default_factory=list)
    shape: tuple[int, ...] = ()

    def collect(self, results: dict[int, Cells]) -> None:
        if self.indices:
            self.stream.finish()
            maps = self.density.host[: math.prod(self.shape)].reshape(self.shape).copy()
            results.update(zip(self.indices, maps, strict=True))
            self.indices = []


class TensorRtBackend(Backend):
    def __init__(
        self,
        bundle: Bundle,
        profiles: Sequence[Profile],
        plugin: bool,
        on_progress: Callable[[Profile, float], None],
    ) -> None:
        self._gpu = Gpu()  # First: without a GPU, TensorRT crashes where pycuda raises.
        self.on_gpu = True
        self.description = f"TensorRT FP16{' with the fused plugin' if plugin else ''} on {self._gpu.name}"
        with self._gpu.current():
            self._runtime = trt.Runtime(ERRORS)
            if plugin:
                register_plugin()
            graph_onnx = fp16_graph(bundle.network_onnx, plugin=plugin).SerializeToString()
            fused = f"{kernel.ptx()} {kernel.PLANAR} {kernel.THREADS_PER_BLOCK}" if plugin else ""
            self._engines: dict[Profile, Any] = {}
            self._contexts: dict[tuple[int, ...], Any] = {}
            # The narrowest profile that covers a size is the fastest for it.
            for profile in sorted(
                profiles, key=lambda each: math.prod(each.largest_wh) - math.prod(each.smallest_wh)
            ):
                cached = CachedEngine(graph_onnx, self._gpu.identity, trt.__version__, fused, profile)
                self._engines[profile] = self._load(cached, partial(on_progress, profile))
            self._scratch = Scratch(max(each.device_memory_size_v2 for each in self._engines.values()))
            pixels = max(profile.batch * math.prod(profile.largest_wh) for profile in profiles)
            self._lanes = [
                _Lane(Buffer(3 * pixels, np.uint8), Buffer(pixels // STRIDE**2, np.float32)) for _ in range(2)
            ]
            self._compute = Stream()

    def _load(self, cached: CachedEngine, on_progress: Callable[[float], None]) -> Any:
        if (plan := cached.read()) and (engine := self._runtime.deserialize_cuda_engine(plan)) is not None:
            return engine
        on_progress(0)
        plan = build_plan(cached.graph_onnx, cached.profile, on_progress)
        engine = self._runtime.deserialize_cuda_engine(plan)
        if engine is None:
            raise ERRORS.failure("load the engine that it had built")
        with suppress(OSError, UserError):  # On a full disk it still counts, and is built again next time.
            cached.write(plan)
        return engine

    def _profile_for(self, size: Size) -> Profile:
        return next(profile for profile in self._engines if profile.covers(size))

    def _context_for(self, shape: tuple[int, int, int, int]) -> Any:
        """Each only ever sees one shape: a plugin leaks whenever its shape changes (NVIDIA/TensorRT 4849)."""
        if (context := self._contexts.pop(shape, None)) is None:
            if len(self._contexts) >= _MOST_CONTEXTS:
                self._compute.finish()
                del self._contexts[next(iter(self._contexts))]
            engine = self._engines[self._profile_for((shape[2], shape[1]))]
            context = engine.create_execution_context(trt.ExecutionContextAllocationStrategy.USER_MANAGED)
            if context is None or not context.set_input_shape(INPUT, shape):
                raise ERRORS.failure(f"prepare for {shape[0]} frames of {shape[2]}×{shape[1]}")
            context.set_device_memory(self._scratch.address, self._scratch.bytes)
        self._contexts[shape] = context
        return context

    def infer(self, frames_bgr: Sequence[Frame]) -> list[Cells]:
        results: dict[int, Cells] = {}
        with self._gpu.current():
            batches = batches_by_size(frames_bgr, lambda size: self._profile_for(size).batch)
            for turn, indices in enumerate(batches):
                lane = self._lanes[turn % 2]
                lane.collect(results)
                self._send(lane, [frames_bgr[index] for index in indices])
                lane.indices = indices
            for lane in self._lanes:
                lane.collect(results)
        return [results[index] for index in range(len(frames_bgr))]

    def _send(self, lane: _Lane, frames_bgr: Sequence[Frame]) -> None:
        width, height = size_wh(frames_bgr[0])
        shape = (len(frames_bgr), height, width, 3)
        lane.shape = (len(frames_bgr), height // STRIDE, width // STRIDE)
        np.stack(frames_bgr, out=lane.frames.host[: math.prod(shape)].reshape(shape))
        lane.frames.upload(math.prod(shape), lane.stream)
        # One stream computes for both lanes, because all engines share one scratch memory.
        self._compute.wait_for(lane.stream)
        ERRORS.forget()
        context = self._context_for(shape)
        if not (
            context.set_tensor_address(INPUT, lane.frames.address)
            and context.set_tensor_address(OUTPUT, lane.density.address)
            and context.execute_async_v3(self._compute.handle)
        ):
            raise ERRORS.failure("run the engine")
        lane.stream.wait_for(self._compute)
        lane.density.download(math.prod(lane.shape), lane.stream)
