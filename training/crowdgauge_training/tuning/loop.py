"""The learning itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_training.learning.augmentation import degrade, random_crop
from crowdgauge_training.learning.corpus import Picture
from crowdgauge_training.learning.loss import finishing_loss
from crowdgauge_training.learning.processes import Process
from crowdgauge_training.learning.targets import density_target
from crowdgauge_training.tuning.rehearsal import busts, collage


@dataclass(frozen=True)
class Settings:
    steps: int = 560
    peak_rate: float = 3e-4
    crop_px: int = 256
    own_crops: int = 6
    rehearsed_crops: int = 2
    collages: int = 96
    zoom: tuple[float, float] = (0.8, 1.25)
    """A fixed camera sees its people at sizes that hardly change."""
    degraded_share: float = 0.5
    head_sigma_px: float = 4.0


def tune(
    network: HybridAttentionNetwork,
    pictures: Sequence[Picture],
    settings: Settings,
    process: Process,
    seed: int,
    on_step: Callable[[int, float], None],
) -> list[Frame]:
    """Changes the network, and returns the crowds that it rehearsed on. BatchNorm stays frozen throughout."""
    rng, side_px, device = np.random.default_rng(seed), settings.crop_px, process.device
    network.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def count(crops_bgr: Sequence[Frame]) -> Tensor:
        with process.autocast():
            density: Tensor = network(torch.from_numpy(np.stack(crops_bgr)).to(device))
        return density

    def own_crop() -> tuple[Frame, Tensor]:
        picture = pictures[int(rng.integers(len(pictures)))]
        crop_bgr, heads_xy = random_crop(picture.frame_bgr, picture.heads_xy, side_px, rng, settings.zoom)
        target = torch.from_numpy(density_target(heads_xy, (side_px, side_px), settings.head_sigma_px))
        return degrade(crop_bgr, rng) if rng.random() < settings.degraded_share else crop_bgr, target[
            None
        ].to(device)

    people = busts(pictures, rng)
    crowds = [collage(people, side_px, rng) for _ in range(settings.collages)]
    with torch.no_grad():
        remembered = torch.cat([count(crowds[start : start + 8]) for start in range(0, len(crowds), 8)])

    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0)
    scaler = torch.amp.GradScaler(device.type, enabled=process.precision == torch.float16)
    for step in range(settings.steps):
        optimiser.param_groups[0]["lr"] = settings.peak_rate * min((step + 1) / 20, 1 - step / settings.steps)
        crops_bgr, targets = zip(*(own_crop() for _ in range(settings.own_crops)), strict=True)
        chosen = rng.integers(len(crowds), size=settings.rehearsed_crops).tolist()
        own, rehearsed = count([*crops_bgr, *(crowds[k] for k in chosen)]).split([len(targets), len(chosen)])
        loss = finishing_loss(own, torch.stack(targets))
        total = loss + finishing_loss(rehearsed, remembered[chosen])
        if not total.isfinite():
            raise UserError(f"Fine-tuning diverged at step {step + 1}: its loss is not a number.")
        optimiser.zero_grad()
        scaler.scale(total).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(network.parameters(), 10.0)
        scaler.step(optimiser)
        scaler.update()
        on_step(step + 1, loss.item())
    network.to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    return crowds
