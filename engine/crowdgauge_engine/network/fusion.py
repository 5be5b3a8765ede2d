"""The paper's fusion, kept apart so that a fused kernel can take its place in the exported graph."""

import torch
from torch import Tensor, nn


class SoftmaxFusion(nn.Module):
    """out[h, w] = Σ_c softmax_c(attention)[c, h, w] · features[c, h, w]"""

    def forward(self, attention: Tensor, features: Tensor) -> Tensor:
        wide = torch.promote_types(features.dtype, torch.float32)
        return (attention.to(wide).softmax(dim=1) * features.to(wide)).sum(dim=1, keepdim=True)
