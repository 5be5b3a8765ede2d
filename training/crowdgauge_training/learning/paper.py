"""How the paper trains: its targets, loss, initialisation and schedule. Sizes that it omits are MCNN's."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from torch import Tensor, nn

from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_training.labels.image import Points

DENSE_SET_HEADS = 200
"""A set is dense if its median picture holds so many. Part A and UCF_CC_50 are; part B is not."""
SPARSE_SIGMA_PX = 15.0
_NEIGHBOURS = 3
_SIGMA_PER_DISTANCE = 0.3
_EPOCHS_PER_HALVING = 100


def head_sigmas_px(heads_xy: Points, dense: bool) -> NDArray[np.float64]:
    if not dense or len(heads_xy) <= _NEIGHBOURS:
        return np.full(len(heads_xy), SPARSE_SIGMA_PX)
    distances, _ = KDTree(heads_xy).query(heads_xy, _NEIGHBOURS + 1)
    # Labels hold duplicates, whose distance is zero.
    return np.asarray(np.maximum(_SIGMA_PER_DISTANCE * distances[:, 1:].mean(axis=1), 0.5))


def squared_distance(density: Tensor, target: Tensor) -> Tensor:
    return (density - target).square().sum(dim=(1, 2, 3)).mean() / 2


def initialise(network: HybridAttentionNetwork) -> None:
    """Every other new layer starts this way already."""
    last = network.feature_path[-1]
    nn.init.normal_(last.get_parameter("weight"), std=0.01)
    nn.init.zeros_(last.get_parameter("bias"))


def rate_share(epoch: int) -> float:
    return 0.5 ** (epoch // _EPOCHS_PER_HALVING)
