"""Which weights learn, and how fast."""

from collections import defaultdict

import torch

from crowdgauge_engine.network.front_ends import DinoFrontEnd
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_training.learning import paper
from crowdgauge_training.recipes import Recipe

_SHARE_PER_BLOCK_DOWN = 0.92


def learning_rate(recipe: Recipe, step: int, pictures: int) -> float:
    if recipe.as_in_the_paper:
        return recipe.peak_rate * paper.rate_share(step * recipe.batch // pictures)
    if step >= recipe.steps:
        return recipe.peak_rate / 10 * (recipe.all_steps - step) / recipe.finishing_steps
    left = 1 - step / recipe.steps
    return recipe.peak_rate * min((step + 1) / recipe.warm_up_steps, 1, left / recipe.decay_share)


def rate_shares(network: HybridAttentionNetwork, front_end_share: float) -> dict[torch.Tensor, float]:
    """Of the learning rate, for each parameter. A transformer's lower blocks have the least to unlearn."""
    front_end = network.front_end
    shares = dict.fromkeys(network.parameters(), 1.0) | dict.fromkeys(front_end.parameters(), front_end_share)
    if isinstance(front_end, DinoFrontEnd):
        for down, block in enumerate([*reversed(front_end.blocks), front_end.patches]):
            shares |= dict.fromkeys(block.parameters(), front_end_share * _SHARE_PER_BLOCK_DOWN**down)
        shares |= dict.fromkeys([*front_end.tap_norms.parameters(), *front_end.to_cells.parameters()], 1.0)
    return dict(shares.items())


def new_optimiser(network: HybridAttentionNetwork, recipe: Recipe) -> torch.optim.Optimizer:
    """Each of its groups has a `rate_share`."""
    for layer in list(network.front_end.children())[: recipe.fixed_layers]:
        layer.requires_grad_(False)
    alike = defaultdict(list)
    for weights, share in rate_shares(network, recipe.front_end_rate_share).items():
        alike[share, weights.ndim in (2, 4)].append(weights)
    groups = [
        {"params": weights, "weight_decay": recipe.weight_decay * is_kernel, "rate_share": share}
        for (share, is_kernel), weights in alike.items()
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.999 if recipe.as_in_the_paper else 0.99), fused=True)
