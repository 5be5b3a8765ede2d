import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge_engine.card import Normalisation
from crowdgauge_engine.network import windows
from crowdgauge_engine.network.fusion import SoftmaxFusion
from crowdgauge_engine.network.model import HybridAttentionNetwork


@given(st.integers(0, 1000), st.integers(1, 70), st.integers(1, 5), st.integers(1, 5))
def test_the_fusion_is_the_papers_equation(seed, channels, rows, columns):
    attention, features = np.random.default_rng(seed).normal(0, 3, (2, 2, channels, rows, columns))
    expected = (np.exp(attention) * features).sum(axis=1) / np.exp(attention).sum(axis=1)
    fused = SoftmaxFusion()(torch.from_numpy(attention), torch.from_numpy(features))
    assert fused.dtype == torch.float64
    np.testing.assert_allclose(fused[:, 0], expected, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("architecture", ["haf-lite", "haf-dino", "haf-vgg16"])
def test_every_weight_learns_and_no_density_is_negative(architecture):
    torch.manual_seed(0)
    network = HybridAttentionNetwork(architecture, Normalisation())
    with torch.no_grad():
        network.feature_path[-1].weight.normal_(0, 5)
    density = network(torch.randint(0, 256, (2, 48, 80, 3), dtype=torch.uint8))
    assert density.shape == (2, 1, 6, 10)
    assert density.min() >= 0
    density.sum().backward()
    assert [name for name, weight in network.named_parameters() if weight.grad is None] == []


@given(st.integers(2, 70), st.integers(2, 70), st.integers(1, 2))
def test_windows_put_every_cell_back_where_it_came_from(rows, columns, batch):
    cells = torch.randint(0, 256, (batch, 2 * rows, 2 * columns), dtype=torch.uint8)
    frames = cells.repeat_interleave(8, 1).repeat_interleave(8, 2)[..., None].expand(-1, -1, -1, 3)
    cut = windows.cut(frames)
    assert cut.shape[1:] == (256, 256, 3)
    blended = windows.blend(cut[:, None, ::8, ::8, 0].float(), 16 * rows, 16 * columns)
    torch.testing.assert_close(blended[:, 0], cells.float())


@given(st.integers(17, 130))
def test_windows_that_disagree_fade_into_each_other_without_a_seam(columns):
    count = len(windows.cut(torch.zeros(1, 256, 16 * columns, 3)))
    alternating = (torch.arange(count) % 2).float().view(-1, 1, 1, 1).expand(-1, 1, 32, 32)
    assert windows.blend(alternating, 256, 16 * columns).diff(dim=3).abs().max() < 0.5
