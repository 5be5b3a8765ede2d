from dataclasses import replace

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge_engine.backends import open_backend
from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.card import WorkingSizes
from crowdgauge_engine.colour_cast import without_cast
from crowdgauge_engine.counter import Counter, CountError
from crowdgauge_engine.frames import read_image
from crowdgauge_training.simulation.crowd import CYCLE_S
from crowdgauge_training.simulation.venue import SimulatedVenue
from crowdgauge_training.spoiling import COLOURED


@given(st.integers(320, 8192), st.integers(320, 8192))
def test_a_working_size_keeps_the_shape_and_lies_in_the_cards_range(width, height):
    sizes = WorkingSizes()
    fitted = sizes.fit((width, height))
    assert all(side % 16 == 0 for side in fitted)
    assert 0.9 * sizes.min_pixels <= fitted[0] * fitted[1] <= 1.1 * sizes.max_pixels
    assert fitted[0] / fitted[1] == pytest.approx(width / height, rel=0.06)


def test_the_scale_multiplies_the_working_size():
    assert WorkingSizes().fit((1920, 1080)) == (1280, 720)
    assert WorkingSizes().fit((1920, 1080), 2) == (2560, 1440)


@pytest.mark.parametrize("shape", [(32, 32), (40, 2000), (1280, 720), (481, 643)])
def test_any_shape_is_counted(counter, shape):
    assert 0 <= counter.density(np.full((*shape, 3), 90, np.uint8)).count < 1


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (8, 1_000_000), (60_000, 100)])
def test_a_sliver_has_no_count(counter, shape):
    with pytest.raises(CountError, match="too small or too narrow"):
        counter.density(np.full((*shape, 3), 90, np.uint8))


@pytest.mark.parametrize("level", [0, 255])
def test_the_network_counts_nobody_in_black_or_white(counter, level):
    assert counter.density(np.full((720, 1280, 3), level, np.uint8)).count < 1


@pytest.mark.parametrize("light", COLOURED)
def test_a_crowd_under_coloured_light_is_still_counted(counter, light):
    frame_bgr = SimulatedVenue().frame(60)
    lit_bgr, _ = COLOURED[light](frame_bgr, None)
    assert without_cast(frame_bgr) is frame_bgr
    assert counter.density(lit_bgr).count == pytest.approx(counter.density(frame_bgr).count, rel=0.15)


def test_noise_is_no_crowd(counter):
    assert counter.density(np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8)).count < 2


@pytest.fixture(scope="module")
def empty_scene_counts(counter, public_data):
    return [
        counter.density(read_image(path)).count for path in (public_data / "empty" / "test").glob("*.jpg")
    ]


def test_most_empty_scenes_count_as_nobody(empty_scene_counts):
    assert np.percentile(empty_scene_counts, 70) < 1


def test_empty_scenes_count_as_nearly_empty_on_average(empty_scene_counts):
    assert np.mean(empty_scene_counts) <= 1


def test_the_demos_count_follows_its_true_count(counter):
    venue = SimulatedVenue()
    for time_s in np.arange(0, CYCLE_S, 8):
        assert counter.density(venue.frame(time_s)).count == pytest.approx(
            len(venue.heads_xy(time_s)), rel=0.15
        )


def test_a_network_that_gives_nan_gives_no_count(crowd_frames):
    bundle = load_bundle()
    model = onnx.load_from_string(bundle.network_onnx)
    bias = next(tensor for tensor in model.graph.initializer if tensor.name == "feature_path.2.bias")
    bias.raw_data = np.full(bias.dims, np.nan, np.float32).tobytes()
    backend = open_backend(replace(bundle, network_onnx=model.SerializeToString(), int8_ir=None))
    with pytest.raises(CountError, match="not a density"):
        Counter(bundle.card, backend).density(crowd_frames[0])


def test_a_compiled_network_counts_the_same_from_the_cache_and_after_damage_to_it(
    careful, crowd_frames, compiled_networks
):
    expected = careful.density(crowd_frames[0]).count
    for turn in range(2):
        assert Counter.open("haf-dino").density(crowd_frames[0]).count == expected
        kept = list(compiled_networks.glob("*.network"))
        assert kept
        for each in kept * (turn == 0):
            each.write_bytes(each.read_bytes()[:-9])
