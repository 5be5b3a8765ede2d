import pytest
import torch

from crowdgauge_training.learning.loss import count_aware_loss, finishing_loss


def best_count(loss_of):
    """For a spot that holds a head three times in ten."""
    targets = torch.zeros(10, 1, 1, 1)
    targets[:3] = 1
    return (
        min(range(1, 100), key=lambda percent: loss_of(torch.full_like(targets, percent / 100), targets))
        / 100
    )


def test_the_finishing_loss_counts_a_doubtful_head_by_its_chance():
    assert best_count(finishing_loss) == pytest.approx(0.3, abs=0.015)
    assert best_count(count_aware_loss) < 0.27
