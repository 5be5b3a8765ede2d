"""What the kernel must do, wherever it runs. `fuse` takes two N×C×H×W float16 arrays."""

import numpy as np

SHAPES = [(1, 1, 1, 1), (3, 7, 5, 9), (2, 64, 6, 10), (1, 129, 2, 2), (5, 8, 31, 33), (70_000, 2, 1, 1)]
EXTREMES = np.array([65504, -65504, 0, -0.0, 6e-8, -6e-8, 1, -1, 88, -104, 30000], np.float16)


def require_float64s_result(fuse, attention, features):
    logits, values = attention.astype(np.float64), features.astype(np.float64)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    expected, size = ((weights * each).sum(axis=1, keepdims=True) for each in (values, np.abs(values)))
    fused = fuse(attention, features)
    assert (fused.dtype, fused.shape) == (np.float32, expected.shape)
    assert (np.abs(fused - expected) <= 2e-5 * size + 1e-9).all()


def require_ordinary_and_extreme_values(fuse, shape, seed=0):
    rng = np.random.default_rng(seed)
    require_float64s_result(fuse, *rng.normal(0, 4, (2, *shape)).astype(np.float16))
    require_float64s_result(fuse, *rng.choice(EXTREMES, (2, *shape)))
    for logit in (65504, -65504):
        require_float64s_result(fuse, np.full(shape, logit, np.float16), np.full(shape, 65504, np.float16))


def require_nan_for_a_poisoned_cell_alone(fuse, shape):
    for poison in (np.nan, np.inf, -np.inf):
        for which in (0, 1):
            for channel in {0, shape[1] // 2, shape[1] - 1}:
                inputs = np.zeros((2, *shape), np.float16)
                inputs[0, :, 1] = 65504  # The other channels then weigh nothing, and must still poison.
                inputs[which, -1, channel, -1, -1] = poison
                fused = fuse(*inputs).ravel()
                assert np.isnan(fused[-1])
                assert np.isfinite(fused[:-1]).all()
