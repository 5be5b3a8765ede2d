"""The learning itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import STRIDE
from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame, resize, size_wh
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_training.labels.proposals import propose_heads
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
    front_end_rate_share: float = 1.0
    crop_px: int = 256
    own_crops: int = 6
    rehearsed_crops: int = 2
    collages: int = 96
    zoom: tuple[float, float] = (0.8, 1.25)
    """A fixed camera sees its people at sizes that hardly change."""
    degraded_share: float = 0.5
    head_sigma_px: float = 4.0


FOR_MAPS = Settings(steps=400)
FOR_DINO = Settings(steps=150, front_end_rate_share=0.05, collages=32)


@dataclass(frozen=True, eq=False)
class Mapped:
    frame_bgr: Frame
    cells: Cells

    def crop(self, side_px: int, rng: np.random.Generator, zooms: tuple[float, float]) -> tuple[Frame, Cells]:
        """Along the borders of cells, at a random zoom, and perhaps mirrored."""
        grid, wanted = np.array(self.cells.shape), side_px // STRIDE
        cells = min(round(wanted / rng.uniform(*zooms)), *grid)
        start = rng.integers(-cells // 4, grid - cells + cells // 4 + 1).clip(0, grid - cells)
        (top, left), (bottom, right) = (
            np.array([start, start + cells]) * self.frame_bgr.shape[:2] // grid
        ).tolist()
        people = self.cells[start[0] : start[0] + cells, start[1] : start[1] + cells]
        target = resize(people, (wanted, wanted))
        target = target * np.float32(people.sum() / max(target.sum(), 1e-9))
        way = rng.choice([-1, 1])
        return resize(self.frame_bgr[top:bottom, left:right], (side_px, side_px))[:, ::way].copy(), target[
            :, ::way
        ].copy()


def tune(
    network: HybridAttentionNetwork,
    pictures: Sequence[Picture],
    mapped: Sequence[Mapped],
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

    # A person's labels are worth more than a teacher's maps, however few they are.
    mapped_share = min(len(mapped) / (len(mapped) + len(pictures)), 0.5 if pictures else 1)

    def own_crop() -> tuple[Frame, Tensor]:
        if mapped and rng.random() < mapped_share:
            crop_bgr, cells = mapped[int(rng.integers(len(mapped)))].crop(side_px, rng, settings.zoom)
        else:
            picture = pictures[int(rng.integers(len(pictures)))]
            crop_bgr, heads_xy = random_crop(picture.frame_bgr, picture.heads_xy, side_px, rng, settings.zoom)
            cells = density_target(heads_xy, (side_px, side_px), settings.head_sigma_px)
        seen_bgr = degrade(crop_bgr, rng) if rng.random() < settings.degraded_share else crop_bgr
        return seen_bgr, torch.from_numpy(cells)[None].to(device)

    proposed = [
        Picture(each.frame_bgr, propose_heads(DensityMap(each.cells), size_wh(each.frame_bgr), 50))
        for each in mapped
    ]
    people = busts([*pictures, *proposed], rng)
    crowds = [collage(people, side_px, rng) for _ in range(settings.collages)]
    with torch.no_grad():
        remembered = torch.cat([count(crowds[start : start + 8]) for start in range(0, len(crowds), 8)])

    front_end = list(network.front_end.parameters())
    others = [each for name, each in network.named_parameters() if not name.startswith("front_end.")]
    optimiser = torch.optim.AdamW(
        [{"params": front_end}, {"params": others}], betas=(0.9, 0.99), weight_decay=0, fused=True
    )
    scaler = torch.amp.GradScaler(device.type, enabled=process.precision == torch.float16)
    for step in range(settings.steps):
        rate = settings.peak_rate * min((step + 1) / 20, 1 - step / settings.steps)
        for group, share in zip(optimiser.param_groups, (settings.front_end_rate_share, 1), strict=True):
            group["lr"] = rate * share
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
