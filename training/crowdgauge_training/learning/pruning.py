"""Makes haf-lite's front end narrower, by dropping the channels that pass on the least."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from crowdgauge_engine.network.front_ends import ResNetFrontEnd

_Writer = Sequence[Any]
"""A convolution and its BatchNorm."""


@torch.no_grad()
def prune(front_end: ResNetFrontEnd, widths: Sequence[tuple[int, int]]) -> None:
    """For each of its three stages, the channels to keep between its blocks and within them."""
    stages: list[Any] = [*front_end.to_stride8, front_end.to_stride16]
    entries: list[Any] = [front_end.stem[:2], stages[1][0].downsample, stages[2][0].downsample]
    exits: list[Any] = [
        [stages[1][0].conv1, entries[1][0]],
        [stages[2][0].conv1, entries[2][0], front_end.fine[0]],
        [front_end.coarse[0]],
    ]
    for blocks, entry, readers, (between, within) in zip(stages, entries, exits, widths, strict=True):
        for block in blocks:
            _keep(within, [(block.conv1, block.bn1)], [block.conv2])
        _keep(
            between,
            [entry, *((block.conv2, block.bn2) for block in blocks)],
            [*readers, *(block.conv1 for block in blocks if block.downsample is None)],
        )


def _keep(channels: int, writers: Sequence[_Writer], readers: Sequence[nn.Conv2d]) -> None:
    spread = torch.stack([norm.weight for _, norm in writers]).norm(dim=0)
    read = torch.stack(
        [conv.weight.square().sum(dim=(0, 2, 3)) / conv.weight.square().sum() for conv in readers]
    )
    kept = (spread * read.sum(dim=0).sqrt()).argsort(descending=True)[:channels].sort().values
    for conv, norm in writers:
        for tensor in (conv.weight, norm.weight, norm.bias, norm.running_mean, norm.running_var):
            tensor.data = tensor.data[kept]
    for conv in readers:
        conv.weight.data = conv.weight.data[:, kept]
