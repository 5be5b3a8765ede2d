"""A bundle's weights as a PyTorch network."""

from itertools import pairwise

import onnx
import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_engine.network.stored import stored_weights


def from_bundle(bundle: Bundle) -> HybridAttentionNetwork:
    network = HybridAttentionNetwork(bundle.card.architecture, bundle.card.normalisation)
    stored = stored_weights(onnx.load_from_string(bundle.network_onnx).graph)
    for name, tensor in network.state_dict(keep_vars=True).items():
        if tensor.is_floating_point():
            # Replaced whole, since a pruned network's are smaller.
            tensor.data = torch.tensor(stored[name], dtype=tensor.dtype)
    return network.eval()


def in_fp16(network: HybridAttentionNetwork, fusion: nn.Module) -> HybridAttentionNetwork:
    """Changes it, for counting only. BatchNorm is folded first, since a variance can pass FP16's range."""
    for module in list(network.modules()):
        for (conv_name, conv), (norm_name, norm) in pairwise(list(module.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(module, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(module, norm_name, nn.Identity())
    for part in network.children():
        part.half()
    network.fusion = fusion
    return network
