import multiprocessing
from dataclasses import replace

import cv2
import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge_training.labels import require_sets
from crowdgauge_training.labels.image import EmptyScenes
from crowdgauge_training.learning.checkpoints import RunFolder
from crowdgauge_training.learning.corpus import load_corpus
from crowdgauge_training.learning.negatives import HardNegatives, pasted_over
from crowdgauge_training.learning.processes import joined_process
from crowdgauge_training.learning.trainer import Trainer, starting_network
from crowdgauge_training.learning.venue_faults import slanted_crop
from crowdgauge_training.recipes import RECIPES, Variety
from crowdgauge_training.spoiling import TURNED, through_h264

HEADS_XY = np.stack(np.meshgrid(np.arange(20, 640, 40), np.arange(20, 480, 40)), axis=-1).reshape(-1, 2) + 0.5
DOTS = np.zeros((480, 640, 3), np.uint8)
for x, y in HEADS_XY.astype(int):
    cv2.circle(DOTS, (x, y), 5, (255, 255, 255), cv2.FILLED)


def under(picture, heads_xy):
    return picture[heads_xy[:, 1].astype(int), heads_xy[:, 0].astype(int), 0]


@given(st.integers(0, 9999))
def test_labels_stay_on_their_heads_in_a_turned_or_squeezed_crop(seed):
    variety = Variety(turned=0.7, squeezed=0.3)
    crop_bgr, heads_xy = slanted_crop(DOTS, HEADS_XY, 256, np.random.default_rng(seed), variety)
    assert len(heads_xy)
    assert under(crop_bgr, heads_xy).min() > 200


def test_labels_turn_with_a_spoilt_copy():
    (turn,) = TURNED.values()
    assert under(*turn(DOTS[:470], HEADS_XY)).min() == 255


@given(st.integers(0, 9999))
def test_a_pasted_negative_takes_away_the_heads_that_it_covers_and_no_others(seed):
    pasted_bgr, heads_xy = pasted_over(DOTS, HEADS_XY, np.zeros_like(DOTS), np.random.default_rng(seed))
    assert 0.3 * len(HEADS_XY) < len(heads_xy) < 0.95 * len(HEADS_XY)
    assert abs(len(heads_xy) - (under(pasted_bgr, HEADS_XY) > 127).sum()) <= 2


def test_the_negatives_that_fool_the_network_are_kept_and_drawn_most():
    def fools(numbers):
        return [8.0 * (number % 10 == 0) for number in numbers]

    rng = np.random.default_rng(0)
    first = HardNegatives().mined_again(fools, 200, rng)
    second = first.mined_again(fools, 200, rng)
    assert {each for each in first.numbers if each % 10 == 0} < set(second.numbers)
    assert np.mean(fools([second.draw(rng) for _ in range(500)])) > 0.7 * 8


def test_a_run_with_mined_negatives_validates_every_group_and_resumes_to_the_same_weights(labels, tmp_path):
    for number in range(10):
        cv2.imwrite(
            str(tmp_path / f"{number}.png"),
            np.random.default_rng(number).integers(0, 256, (90, 90, 3), np.uint8),
        )
    recipe = replace(RECIPES["smoke"], steps=6, finishing_steps=0, validate_every=3, empty_share=0.5)
    recipe = replace(recipe, variety=Variety(mine_every=2, mined=8))
    (own,) = require_sets(labels)
    camera = replace(own, name="camera", images=own.images[:2], split="validation", partly_labelled=True)
    corpus = load_corpus([own, camera], EmptyScenes([tmp_path], ""), recipe, print)
    assert len(corpus.empty[0]) == 9
    ends = []
    for stops in ([6], [3, 6]):
        (folder := tmp_path / str(len(stops))).mkdir()
        for stop in stops:
            with joined_process() as process:
                trainer = Trainer(
                    recipe, corpus, RunFolder(folder, {}), process, 0, starting_network(recipe, 0)
                )
                result = next(each for each in trainer.steps() if each.step == stop)
        ends.append(torch.load(folder / "state.pt")["network"])
    assert set(result.validation) == {"held-out", "camera", "coloured", "H.264", "turned", "negatives"}
    torch.testing.assert_close(*ends, rtol=0, atol=0)


def test_a_forked_worker_makes_video_crops_after_its_parent_has(crowd_frames):
    expected = through_h264(crowd_frames[0], crf=32)
    with multiprocessing.get_context("fork").Pool(1) as workers:
        made = workers.apply_async(through_h264, [crowd_frames[0]], {"crf": 32}).get(timeout=30)
    assert np.array_equal(made, expected)
