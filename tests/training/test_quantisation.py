import numpy as np
import pytest

from crowdgauge_training.learning.quantisation import balanced_rounding


@pytest.mark.parametrize("shape", [(8, 64, 3, 3), (8, 96, 1, 1), (8, 3, 7, 7)])
def test_a_filters_rounding_errors_cancel_and_its_largest_weight_stays(shape):
    kernel = np.random.default_rng(0).normal(0, 0.1, shape).astype(np.float32)
    rounded, largest = balanced_rounding(kernel), np.abs(kernel).max(axis=(1, 2, 3), keepdims=True)
    errors = (rounded - kernel) / largest * 63.5
    assert np.abs(errors).max() < 1
    assert np.abs(errors.sum(axis=(1, 2, 3))).max() <= 1.001
    np.testing.assert_allclose(np.abs(rounded).max(axis=(1, 2, 3), keepdims=True), largest, rtol=1e-6)
