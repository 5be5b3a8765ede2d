"""Distillation: learning from another model's maps as well as from the labels."""

import torch
from torch import Tensor

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.network.weights import from_bundle
from crowdgauge_training.learning.processes import Process

_SHARE = 0.6


class Teacher:
    """Its maps lack the jitter of clicked points, and show the heads that a crop's faults hide."""

    def __init__(self, bundle: Bundle, process: Process) -> None:
        self._network, self._process = from_bundle(bundle).eval(), process
        self._network.to(process.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.no_grad()
    def blend(self, targets: Tensor, clear_crops_bgr: Tensor) -> Tensor:
        """A crop without people stays empty, whatever the teacher takes for a crowd."""
        with self._process.autocast():
            blended = targets.lerp(self._network(clear_crops_bgr), _SHARE)
        return blended * (targets.sum(dim=(1, 2, 3), keepdim=True) > 0)
