"""ImageNet backbones, cut to give the primary features at stride 8."""

from typing import Any

import timm
import torch
from torch import Tensor, nn

from crowdgauge_engine.network.layers import conv_norm, doubled_grid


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
