"""The paper's fusion, kept apart so that a fused kernel can take its place in the exported graph."""

from torch import Tensor, nn


class SoftmaxFusion(nn.Module):
    """out[h, w] = Σ_c softmax_c(attention)[c, h, w] · features[c, h, w]"""

    def forward(self, attention: Tensor, features: Tensor) -> Tensor:
        return (attention.softmax(dim=1) * features).sum(dim=1, keepdim=True)
