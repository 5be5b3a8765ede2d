"""Scores a checkpoint on pictures that it has not learned from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from crowdgauge_engine.frames import size_wh
from crowdgauge_training.evaluation import near_labels
from crowdgauge_training.learning.corpus import HELD_OUT, Picture
from crowdgauge_training.learning.loss import block_error, crowd_weight
from crowdgauge_training.learning.processes import Process
from crowdgauge_training.learning.targets import density_target

_BLOCK_CELLS = 32
_HEAD_SIGMA_PX = 4.0


@dataclass(frozen=True)
class Validation:
    mae: float
    bias: float
    block_error: float
    """Unlike the MAE, it cannot be flattered by errors that cancel out."""
    score: float
    """The typical block error, raised by the typical relative bias."""

    @classmethod
    def of(cls, heads: Tensor, errors: Tensor, block_errors: Tensor) -> Self:
        """Each has a value for every picture. Plain means would let one odd picture choose the checkpoint."""
        typical = block_errors.log1p().mean().expm1() * (
            1 + (errors / heads.clamp(min=1)).quantile(0.5).abs()
        )
        return cls(
            *(each.item() for each in (errors.abs().mean(), errors.mean(), block_errors.mean(), typical))
        )


def overall_score(groups: Mapping[str, Validation]) -> float:
    """Chooses the checkpoint. The held-out training pictures weigh as much as all other groups together."""
    others = [group.score for name, group in groups.items() if name != HELD_OUT]
    own = groups[HELD_OUT].score
    return (own + float(np.expm1(np.log1p(others).mean()))) / 2 if others else own


@torch.no_grad()
def validate(network: nn.Module, pictures: Sequence[Picture], process: Process) -> Validation:
    figures = torch.zeros(len(pictures), 3, device=process.device)
    for index, picture in list(enumerate(pictures))[process.rank :: process.count]:
        frame_wh = size_wh(picture.frame_bgr)
        cells = density_target(picture.heads_xy, frame_wh, _HEAD_SIGMA_PX)
        target = torch.from_numpy(cells)[None, None].to(process.device)
        with process.autocast():
            density = network(torch.from_numpy(picture.frame_bgr)[None].to(process.device))
        if picture.partly_labelled:
            density *= torch.from_numpy(near_labels(picture.heads_xy, frame_wh, cells.shape)).to(density)
        blocks = block_error(density, target, _BLOCK_CELLS) * crowd_weight(target)
        figures[index] = torch.stack([target.sum(), (density - target).sum(), blocks[0]])
    return Validation.of(*process.add_up(figures).T)
