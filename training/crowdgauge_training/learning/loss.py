"""The count-aware loss."""

import torch
from torch import Tensor, nn

_BLOCK_CELLS = 8


def block_error(density: Tensor, target: Tensor, block_cells: int) -> Tensor:
    """For each map, the absolute count errors of its blocks, added up."""
    blocks = nn.functional.avg_pool2d(density - target, block_cells, ceil_mode=True, divisor_override=1)
    return blocks.abs().sum(dim=(1, 2, 3))


def crowd_weight(target: Tensor) -> Tensor:
    """Errors grow with the crowd. Without this weight, the densest crops drown out all others."""
    return (target.sum(dim=(1, 2, 3)) + 20).rsqrt()


def count_aware_loss(density: Tensor, target: Tensor) -> Tensor:
    """The Poisson deviance of each cell, which places heads, and the error of blocks, which counts them."""
    poisson = density - target + torch.xlogy(target, target) - target * (density + 1e-6).log()
    per_crop = poisson.sum(dim=(1, 2, 3)) + 0.5 * block_error(density, target, _BLOCK_CELLS)
    return (per_crop * crowd_weight(target)).mean()
