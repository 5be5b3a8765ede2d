import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge_training.learning.augmentation import random_crop
from crowdgauge_training.learning.paper import head_sigmas_px
from crowdgauge_training.learning.targets import density_target

coordinates = st.sampled_from([0, 63.999, 64, -0.001, 31.5]) | st.floats(-20, 90)


@given(st.lists(st.tuples(coordinates, coordinates), max_size=40), st.floats(0.5, 30))
def test_a_target_sums_to_the_heads_in_the_crop(heads, sigma_px):
    target = density_target(np.array(heads * 2, float).reshape(-1, 2), (64, 48), sigma_px)
    assert target.shape == (6, 8)
    assert target.min() >= 0
    assert target.sum() == pytest.approx(2 * sum(0 <= x < 64 and 0 <= y < 48 for x, y in heads), abs=1e-4)


def test_a_head_lands_in_its_own_cell():
    target = density_target(np.array([[44.0, 12.0]]), (64, 48), 4)
    assert np.unravel_index(target.argmax(), target.shape) == (1, 5)


@given(st.integers(0, 10_000), st.sampled_from([(300, 200), (90, 400), (50, 40)]))
def test_heads_stay_on_their_pixels_in_any_crop(seed, frame_wh):
    rng = np.random.default_rng(seed)
    corners = np.stack(np.meshgrid(*(np.arange(5, side - 10, 24) for side in frame_wh)), -1).reshape(-1, 2)
    frame_bgr = np.zeros((*frame_wh[::-1], 3), np.uint8)
    for x, y in corners:
        frame_bgr[y : y + 6, x : x + 6] = 255
    crop_bgr, heads_xy = random_crop(frame_bgr, corners + 3.0, 96, rng)
    assert crop_bgr.shape == (96, 96, 3)
    assert len(heads_xy)
    assert all(crop_bgr[int(y), int(x), 0] > 200 for x, y in heads_xy)


def test_the_papers_gaussians_follow_the_neighbours_only_in_a_dense_set():
    heads_xy = np.array([[0, 0], [10, 0], [0, 20], [30, 0], [63, 63], [63, 63]], float)
    sigmas_px = head_sigmas_px(heads_xy, dense=True)
    assert sigmas_px[0] == pytest.approx(0.3 * 20)
    assert density_target(heads_xy, (64, 64), sigmas_px).sum() == pytest.approx(6)
    assert set(head_sigmas_px(heads_xy, dense=False)) == {15}
