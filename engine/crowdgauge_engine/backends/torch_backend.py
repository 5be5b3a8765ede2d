"""The PyTorch back end: FP16 with our kernel on a GPU, and on a CPU the FP32 reference for all the others."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from crowdgauge_engine.backends.interface import Backend, Cells, batches_by_size
from crowdgauge_engine.backends.profiles import batch_for
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.frames import Frame
from crowdgauge_engine.network.weights import from_bundle, in_fp16


class TorchBackend(Backend):
    def __init__(self, bundle: Bundle, on_gpu: bool) -> None:
        self.on_gpu, self._device = on_gpu, torch.device("cuda" if on_gpu else "cpu")
        network = from_bundle(bundle)
        self.description = "PyTorch CPU FP32"
        if on_gpu:
            from crowdgauge_engine.kernel.for_torch import FusedKernel

            network = in_fp16(network, FusedKernel())
            self.description = f"PyTorch FP16 with the fused kernel on {torch.cuda.get_device_name()}"
        self._network: nn.Module = network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def infer(self, frames_bgr: Sequence[Frame]) -> list[Cells]:
        batches = batches_by_size(frames_bgr, batch_for if self.on_gpu else lambda _: 1)
        # Nothing waits for the GPU until all are queued, so the next batch is packed while one is computed.
        queued = [self._queue([frames_bgr[index] for index in indices]) for indices in batches]
        results: dict[int, Cells] = {}
        for indices, density in zip(batches, queued, strict=True):
            results.update(zip(indices, density[:, 0].cpu().numpy(), strict=True))
        return [results[index] for index in range(len(frames_bgr))]

    def _queue(self, frames_bgr: Sequence[Frame]) -> torch.Tensor:
        batch = torch.empty(
            (len(frames_bgr), *frames_bgr[0].shape), dtype=torch.uint8, pin_memory=self.on_gpu
        )
        np.stack(frames_bgr, out=batch.numpy())
        density: torch.Tensor = self._network(batch.to(self._device, non_blocking=True))
        return density
