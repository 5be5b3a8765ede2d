"""The losses."""

import torch
from torch import Tensor, nn

_BLOCK_CELLS = 8


def _blocks(cells: Tensor, block_cells: int) -> Tensor:
    return nn.functional.avg_pool2d(cells, block_cells, ceil_mode=True, divisor_override=1)


def _poisson_deviance(density: Tensor, target: Tensor) -> Tensor:
    return (density - target + torch.xlogy(target, target) - target * (density + 1e-6).log()).sum(
        dim=(1, 2, 3)
    )


def block_error(density: Tensor, target: Tensor, block_cells: int) -> Tensor:
    """For each map, the absolute count errors of its blocks, added up."""
    return _blocks(density - target, block_cells).abs().sum(dim=(1, 2, 3))


def crowd_weight(target: Tensor) -> Tensor:
    """Errors grow with the crowd. Without this weight, the densest crops drown out all others."""
    return (target.sum(dim=(1, 2, 3)) + 20).rsqrt()


def count_aware_loss(density: Tensor, target: Tensor) -> Tensor:
    """The Poisson deviance of each cell, which places heads, and the error of blocks, which counts them."""
    per_crop = _poisson_deviance(density, target) + 0.5 * block_error(density, target, _BLOCK_CELLS)
    return (per_crop * crowd_weight(target)).mean()


def finishing_loss(density: Tensor, target: Tensor) -> Tensor:
    """Seeks the mean count. An absolute error seeks the median, which drops doubtful heads."""
    blocks = _poisson_deviance(_blocks(density, _BLOCK_CELLS), _blocks(target, _BLOCK_CELLS))
    return ((_poisson_deviance(density, target) + blocks) * crowd_weight(target)).mean()
