"""Readies a transformer for 8 bits, without changing what it computes.

A few channels of its activations are tens of times as large as the others, which one shared step would round
away. So each channel is centred and partly evened out, and the matrix that reads it makes up for that.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from crowdgauge_engine.frames import Frame
from crowdgauge_engine.network.front_ends import DinoFrontEnd
from crowdgauge_engine.network.model import HybridAttentionNetwork

_EVENED_SHARE = 0.6
"""The rest of a channel's size stays in the activations, so that the weights round well too."""


@torch.no_grad()
def equalise(network: HybridAttentionNetwork, frames_bgr: Sequence[Frame]) -> None:
    """Other architectures are left as they are."""
    if not isinstance(network.front_end, DinoFrontEnd):
        return
    # Each matrix, and the weights and biases that produce its input, channel by channel.
    producers: dict[nn.Linear, tuple[Tensor, Tensor]] = {}
    for block in network.front_end.blocks:
        qkv, values = block.attn.qkv, slice(-block.attn.proj.in_features, None)
        producers[qkv] = block.norm1.weight[:, None], block.norm1.bias
        producers[block.attn.proj] = qkv.weight[values], qkv.bias[values]
        producers[block.mlp.fc1] = block.norm2.weight[:, None], block.norm2.bias
    seen: dict[nn.Module, list[Tensor]] = {layer: [] for layer in producers}

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        tokens = inputs[0].flatten(0, 1)
        seen[layer].append(torch.stack([tokens.mean(0), *tokens.aminmax(dim=0)]))

    hooks = [layer.register_forward_pre_hook(note) for layer in producers]
    for frame_bgr in frames_bgr:
        network.eval()(torch.from_numpy(np.ascontiguousarray(frame_bgr))[None].to(network.mean.device))
    for hook in hooks:
        hook.remove()
    for layer, (weight, bias) in producers.items():
        means, lows, highs = torch.stack(seen[layer]).unbind(1)
        centre = means.mean(0)
        reach = torch.maximum(highs.amax(0) - centre, centre - lows.amin(0)).clamp(min=1e-4)
        size = reach**_EVENED_SHARE / layer.weight.abs().amax(0).clamp(min=1e-4) ** (1 - _EVENED_SHARE)
        size /= size.median()
        layer.bias.add_(layer.weight @ centre)
        layer.weight.mul_(size)
        weight /= size[:, None]
        bias.sub_(centre).div_(size)
