"""Building blocks of the layers that we add to a pretrained backbone."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def new_conv(channels_in: int, channels_out: int, kernel: int, *, bias: bool = False) -> nn.Conv2d:
    conv = nn.Conv2d(channels_in, channels_out, kernel, padding=kernel // 2, bias=bias)
    nn.init.normal_(conv.weight, std=0.01)
    if conv.bias is not None:
        nn.init.zeros_(conv.bias)
    return conv


def conv_norm(channels_in: int, channels_out: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(new_conv(channels_in, channels_out, kernel), nn.BatchNorm2d(channels_out))


def conv_norm_relu(channels_in: int, channels_out: int, kernel: int) -> nn.Sequential:
    return conv_norm(channels_in, channels_out, kernel).append(nn.ReLU(inplace=True))


def doubled_grid() -> nn.Module:
    return nn.Upsample(scale_factor=2, mode="nearest")


class Pyramid(nn.Module):
    """Parallel convolutions of growing kernel size, stacked."""

    def __init__(self, channels_in: int, branch_channels: int, kernels: Sequence[int]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(conv_norm_relu(channels_in, branch_channels, k) for k in kernels)

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self.branches], dim=1)
