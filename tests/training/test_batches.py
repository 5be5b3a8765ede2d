from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdgauge_training.learning.augmentation import starve
from crowdgauge_training.learning.batches import Batches
from crowdgauge_training.learning.corpus import Corpus, Picture
from crowdgauge_training.learning.decoys import littered
from crowdgauge_training.recipes import RECIPES


@pytest.fixture(scope="module")
def corpus(crowd_frames):
    rng, frame_bgr = np.random.default_rng(0), crowd_frames[0][160:256, 256:352]
    return Corpus([Picture(frame_bgr, rng.uniform(0, 96, (heads, 2))) for heads in range(0, 200, 10)])


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.lists(st.tuples(*[st.floats(0, 127.999)] * 2), max_size=5))
def test_litter_never_hides_a_head(seed, heads):
    ground_bgr, heads_xy = np.full((128, 128, 3), 90, np.uint8), np.array(heads).reshape(-1, 2)
    crop_bgr = littered(ground_bgr, heads_xy, np.random.default_rng(seed))
    assert (ground_bgr == 90).all()
    flecks_xy = np.argwhere((crop_bgr != 90).any(axis=2))[:, ::-1]
    assert (np.linalg.norm(flecks_xy[:, None] - heads_xy, axis=2) > 5).all()
    assert heads or len(flecks_xy)


@pytest.mark.parametrize("seed", range(4))
def test_a_starved_crop_loses_detail_but_keeps_its_place_and_colours(seed, crowd_frames):
    crop_bgr = crowd_frames[0][160:256, 256:384].copy()
    seen_bgr = starve(crop_bgr, np.random.default_rng(seed)).astype(float)
    errors = [np.abs(np.roll(seen_bgr, shift, (0, 1)) - crop_bgr).mean() for shift in (0, -1, 1)]
    assert 1 < errors[0] == min(errors)
    assert seen_bgr.mean(axis=(0, 1)) == pytest.approx(crop_bgr.mean(axis=(0, 1)), abs=4)


def test_a_batch_with_every_fault_is_the_same_however_many_processes_share_it(corpus):
    recipe = replace(RECIPES["smoke"], starved_share=1, littered_share=1)
    whole, odd = Batches(corpus, recipe, 0)[3], Batches(corpus, recipe, 0, 1, 2)[3]
    torch.testing.assert_close([each[1::2] for each in whole], list(odd), rtol=0, atol=0)


def test_a_preference_for_dense_pictures_draws_more_heads(corpus):
    def heads(preference):
        batches = Batches(corpus, replace(RECIPES["smoke"], dense_preference=preference), 0)
        return sum(batches[step].targets.sum() for step in range(10))

    assert heads(2) > 1.2 * heads(1)
