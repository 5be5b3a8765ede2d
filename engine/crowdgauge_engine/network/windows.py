"""A frame of any size as overlapping windows of the one size that a transformer has learned."""

from typing import Any

import torch
from torch import Tensor

from crowdgauge_engine.card import SIZE_MULTIPLE, STRIDE

WINDOW_PX = 256
_LEAST_OVERLAP_PX = 32
_BLOCK_PX = SIZE_MULTIPLE
_BLOCKS, _CELLS = WINDOW_PX // _BLOCK_PX, WINDOW_PX // STRIDE


def _first_blocks(length_px: int, device: torch.device) -> Tensor:
    """Where each window starts along one side, spread evenly from edge to edge."""
    spare: Any = torch.sym_max(length_px // _BLOCK_PX - _BLOCKS, 0)
    longest_step = _BLOCKS - _LEAST_OVERLAP_PX // _BLOCK_PX
    steps = (spare + longest_step - 1) // longest_step
    gaps: Any = torch.sym_max(steps, 1)
    return torch.arange(steps + 1, device=device) * spare // gaps  # type: ignore[no-any-return]


def _blocks(length_px: int, device: torch.device) -> Tensor:
    """Of one window after another. A side that is shorter than a window repeats its last block."""
    blocks = _first_blocks(length_px, device)[:, None] + torch.arange(_BLOCKS, device=device)
    return blocks.flatten().clamp(max=length_px // _BLOCK_PX - 1)


def _shares(length_px: int, device: torch.device) -> Tensor:
    """What each cell of a side takes from each cell of its windows: the less, the nearer to their edge."""
    within = torch.arange(_CELLS, device=device)
    cells = _first_blocks(length_px, device)[:, None] * (_BLOCK_PX // STRIDE) + within
    taper = (torch.minimum(within, _CELLS - 1 - within).float() + 0.5).clamp(max=6).square()
    shares = ((torch.arange(length_px // STRIDE, device=device)[:, None, None] == cells) * taper).flatten(1)
    return shares / shares.sum(dim=1, keepdim=True)


def cut(frames: Tensor) -> Tensor:
    """N×H×W×3 in; each frame's windows out, row by row."""
    batch, height, width, _ = frames.shape
    blocks = frames.reshape(batch, height // _BLOCK_PX, _BLOCK_PX, width // _BLOCK_PX, _BLOCK_PX * 3)
    rows, columns = _blocks(height, frames.device), _blocks(width, frames.device)
    mosaic = blocks.index_select(1, rows).index_select(3, columns)
    grid = mosaic.reshape(-1, WINDOW_PX, columns.shape[0] // _BLOCKS, WINDOW_PX * 3)
    return grid.transpose(1, 2).reshape(-1, WINDOW_PX, WINDOW_PX, 3)


def blend(densities: Tensor, height: int, width: int) -> Tensor:
    """The windows' maps as one for each frame, faded into each other so that no seam shows."""
    down, across = _shares(height, densities.device), _shares(width, densities.device)
    grid = densities.reshape(-1, across.shape[1] // _CELLS, _CELLS, _CELLS).transpose(1, 2)
    with torch.autocast(densities.device.type, enabled=False):
        return down @ grid.reshape(-1, 1, down.shape[1], across.shape[1]) @ across.T
