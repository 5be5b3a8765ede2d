"""Pretrained backbones, cut to give the primary features at stride 8."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

from crowdgauge_engine.network.layers import conv_norm, doubled_grid, new_conv
from crowdgauge_engine.network.windows import WINDOW_PX


def _read_bgr(first_conv: nn.Conv2d) -> None:
    """Pretrained weights expect RGB. Swapping them once spares a swap of every frame."""
    with torch.no_grad():
        first_conv.weight.copy_(first_conv.weight.flip(1))


def _shrink_kernels(network: nn.Module, factor: float) -> None:
    """The same function from smaller weights, as a BatchNorm follows every convolution.

    The pretrained kernels are so large that, at a rate which suits the new layers, they hardly learn.
    """
    with torch.no_grad():
        for layer in network.modules():
            if isinstance(layer, nn.Conv2d):
                layer.weight /= factor
            elif isinstance(layer, nn.BatchNorm2d):
                layer.get_buffer("running_mean").div_(factor)
                layer.get_buffer("running_var").div_(factor**2)


class ResNetFrontEnd(nn.Module):
    """ResNet-18 up to layer3, whose stride-16 features are added to those of layer2."""

    channels = 96

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        resnet: Any = timm.create_model("resnet18.a1_in1k", pretrained=pretrained)
        _read_bgr(resnet.conv1)
        if pretrained:
            _shrink_kernels(resnet, 3)
        self.stem = nn.Sequential(resnet.conv1, resnet.bn1, resnet.act1, resnet.maxpool)
        self.to_stride8 = nn.Sequential(resnet.layer1, resnet.layer2)
        self.to_stride16 = resnet.layer3
        self.fine = conv_norm(128, self.channels, 1)
        self.coarse = conv_norm(256, self.channels, 1).append(doubled_grid())

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.to_stride8(self.stem(pixels))
        return torch.relu(self.fine(fine) + self.coarse(self.to_stride16(fine)))


class VggFrontEnd(nn.Sequential):
    """VGG-16 up to conv4_3."""

    channels = 512

    def __init__(self, pretrained: bool) -> None:
        vgg: Any = timm.create_model("vgg16.tv_in1k", pretrained=pretrained)
        _read_bgr(vgg.features[0])
        super().__init__(*vgg.features[:23])


class DinoFrontEnd(nn.Module):
    """DINOv2's ViT-S on one window. Four of its layers are stacked, and each patch becomes four cells."""

    channels = 96
    _TAPPED_BLOCKS = (2, 5, 8, 11)

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        vit: Any = timm.create_model(
            "vit_small_patch14_reg4_dinov2.lvd142m", pretrained, patch_size=16, img_size=WINDOW_PX
        )
        _read_bgr(vit.patch_embed.proj)
        self.patches = vit.patch_embed.proj
        self.places = vit.pos_embed
        self.registers = nn.Parameter(torch.cat([vit.cls_token, vit.reg_token], dim=1))
        self.blocks = vit.blocks
        self.tap_norms = nn.ModuleList(nn.LayerNorm(vit.embed_dim) for _ in self._TAPPED_BLOCKS)
        self.to_cells = nn.Sequential(
            new_conv(len(self._TAPPED_BLOCKS) * vit.embed_dim, 4 * self.channels, 1, bias=True),
            nn.PixelShuffle(2),
            nn.ReLU(),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        patches = self.patches(pixels)
        tokens = patches.flatten(2).transpose(1, 2) + self.places
        tokens = torch.cat([self.registers.expand(tokens.shape[0], -1, -1), tokens], dim=1)
        taps: list[Tensor] = []
        for index, block in enumerate(self.blocks):
            # On so few patches, a CPU's fused attention is three times slower.
            block.attn.fused_attn = tokens.is_cuda
            tokens = block(tokens)
            if index in self._TAPPED_BLOCKS:
                taps.append(self.tap_norms[len(taps)](tokens[:, self.registers.shape[1] :]))
        cells: Tensor = self.to_cells(
            torch.cat(taps, dim=2).unflatten(1, patches.shape[2:]).permute(0, 3, 1, 2)
        )
        return cells
