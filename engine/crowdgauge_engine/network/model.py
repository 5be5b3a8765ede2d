"""Hybrid attention fusion (Suyu Han, 2022): two tracks over one front end, fused by a channel softmax."""

import torch
from torch import Tensor, nn

from crowdgauge_engine.card import Architecture, Normalisation
from crowdgauge_engine.network import windows
from crowdgauge_engine.network.front_ends import DinoFrontEnd, ResNetFrontEnd, VggFrontEnd
from crowdgauge_engine.network.fusion import SoftmaxFusion
from crowdgauge_engine.network.layers import Pyramid, conv_norm, conv_norm_relu, doubled_grid, new_conv

LOCAL_KERNELS = (1, 3, 5, 7)
GLOBAL_KERNELS = (1, 3, 5)
GLOBAL_PYRAMIDS = 3

# The front end, and the channels of one pyramid branch, from which the other widths follow.
_ARCHITECTURES: dict[Architecture, tuple[type[ResNetFrontEnd | DinoFrontEnd | VggFrontEnd], int]] = {
    "haf-lite": (ResNetFrontEnd, 16),
    "haf-dino": (DinoFrontEnd, 32),
    "haf-vgg16": (VggFrontEnd, 32),
}


def _last_conv(channels_in: int, channels_out: int) -> nn.Conv2d:
    """Half of its inputs start by adding people and half by taking them away.

    The fusion averages its outputs, so small random weights cancel, and the first steps give them all one
    sign. The network can then only subtract from the bias, which caps the density of the densest crowds.
    """
    conv = new_conv(channels_in, channels_out, 1, bias=True)
    assert conv.bias is not None
    with torch.no_grad():
        conv.weight[:, 0::2] += 0.2
        conv.weight[:, 1::2] -= 0.2
        conv.bias.fill_(-4.0)  # Most cells are empty: start at 0.02 persons, not 0.7.
    return conv


class HybridAttentionNetwork(nn.Module):
    """N×H×W×3 BGR bytes in, with sides a multiple of 16; N×1×H/8×W/8 persons per cell out."""

    mean: Tensor
    inverse_std: Tensor

    def __init__(
        self, architecture: Architecture, normalisation: Normalisation, *, pretrained: bool = False
    ) -> None:
        super().__init__()
        mean, std = torch.tensor([normalisation.mean_bgr, normalisation.std_bgr]).view(2, 1, 3, 1, 1)
        self.register_buffer("mean", mean.clone())
        self.register_buffer("inverse_std", 1 / std)

        front_end, branch = _ARCHITECTURES[architecture]
        self.front_end = front_end(pretrained)
        track, wide = 2 * branch, len(GLOBAL_KERNELS) * 2 * branch
        self.local_track = nn.Sequential(
            conv_norm_relu(front_end.channels, track, 1),
            Pyramid(track, branch, LOCAL_KERNELS),
            conv_norm(len(LOCAL_KERNELS) * branch, track, 1),
        )
        # On a grid half as fine, the same kernels see twice as far for a quarter of the work.
        self.global_track = nn.Sequential(
            nn.AvgPool2d(2),
            *(
                nn.Sequential(conv_norm_relu(channels, track, 1), Pyramid(track, track, GLOBAL_KERNELS))
                for channels in [front_end.channels] + [wide] * (GLOBAL_PYRAMIDS - 1)
            ),
            conv_norm(wide, track, 1),
            doubled_grid(),
        )
        self.attention_path = nn.Sequential(nn.ReLU(), nn.Sigmoid())
        self.feature_path = nn.Sequential(
            conv_norm_relu(2 * track, track, 3), conv_norm_relu(track, track, 3), _last_conv(track, 2 * track)
        )
        self.fusion: nn.Module = SoftmaxFusion()

    def forward(self, frames_bgr: Tensor) -> Tensor:
        if isinstance(self.front_end, DinoFrontEnd):
            return windows.blend(self._density(windows.cut(frames_bgr)), *frames_bgr.shape[1:3])
        return self._density(frames_bgr)

    def _density(self, frames_bgr: Tensor) -> Tensor:
        pixels = (frames_bgr.permute(0, 3, 1, 2).float() - self.mean) * self.inverse_std
        primary = self.front_end(pixels.to(next(self.parameters()).dtype))
        stack = torch.cat([self.local_track(primary), self.global_track(primary)], dim=1)
        fused = self.fusion(self.attention_path(stack), self.feature_path(stack))
        # The fusion alone can go negative.
        return nn.functional.softplus(fused)
