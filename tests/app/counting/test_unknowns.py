import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.capture.camera import Feed
from crowdgauge.counting.view import CountedFrame, Measurement, view_of
from crowdgauge.measuring.figures import total
from crowdgauge.readings import Level, Origin, Place, Status, Unknown
from crowdgauge.sight.dead_pictures import Thumbnail
from crowdgauge.sight.verdict import Sight
from crowdgauge.venue.demo import drill_venue
from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.frames import read_image
from tests.rigs.readings import reading

VENUE = drill_venue()
CAMERA = VENUE.cameras[0]
DENSITY = DensityMap(np.full((36, 64), 1 / 16, np.float32))
IN_SIGHT = Sight(DENSITY.cells, *np.zeros((4, 36, 64), int))
COUNTED = CountedFrame(DENSITY, Thumbnail(np.full((90, 160, 3), 90, np.uint8)), IN_SIGHT)
unknowns = st.sampled_from([Unknown(status, "why") for status in Status if status is not Status.OK])


@given(st.none() | unknowns, st.none() | st.just(COUNTED) | unknowns, st.floats(0, 6))
def test_there_is_a_number_only_for_a_fresh_count_of_a_sound_camera(fault, result, age_s):
    view = view_of(
        CAMERA, VENUE, Feed(Origin.LIVE, fault), result and Measurement(0, result, "m"), "m", age_s
    )
    if fault is None and result is COUNTED and age_s <= 3:
        assert view.readings[0].count == 144
    else:
        assert view.density is None
        assert {value for each in view.readings for value in each.values().values()} == {None}
        assert [each.level for each in view.readings] == [None, Level.UNKNOWN, Level.UNKNOWN]


@pytest.mark.parametrize("figures", [(np.nan,), (5, np.inf), (Status.STALE, 0.0)])
def test_a_dishonest_reading_cannot_be_made(figures):
    with pytest.raises(ValueError, match="only finite numbers"):
        reading(Place("c"), *figures)


@pytest.mark.parametrize(
    ("level", "status"), [(0, Status.DARK), (12, Status.DARK), (128, Status.BLANK), (250, Status.BLANK)]
)
def test_a_dead_picture_is_unknown_though_it_has_noise_and_a_clock(level, status):
    frame_bgr = np.random.default_rng(0).normal(level, 2, (720, 1280, 3)).clip(0, 255).astype(np.uint8)
    cv2.putText(
        frame_bgr, "2027-03-01 19:30:05 GATE", (20, 50), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2
    )
    assert Thumbnail(frame_bgr).unusable().status is status


def test_a_stream_without_its_key_frame_is_unknown(crowd_frames):
    frame_bgr = np.full_like(crowd_frames[0], 128)
    frame_bgr[100:220, 100:500] = crowd_frames[0][100:220, 100:500]
    assert Thumbnail(frame_bgr).unusable().status is Status.BLANK


def test_no_real_crowd_is_taken_for_a_dead_picture(public_data):
    paths = sorted(public_data.glob("shanghaitech/*/train_data/images/*.jpg"))
    assert paths
    assert [path for path in paths if Thumbnail(read_image(path)).unusable()] == []


def test_a_noisy_night_a_half_decoded_picture_and_test_cards_are_unknown(crowd_frames):
    night = np.random.default_rng(0).normal(20, 8, (720, 1280, 3)).clip(0, 255).astype(np.uint8)
    half = crowd_frames[0].copy()
    half[240:] = 130
    bars = np.random.default_rng(0).integers(0, 256, (1, 8, 3), np.uint8).repeat(160, 1).repeat(720, 0)
    card = np.full_like(night, (255, 0, 0))
    for text, where, size in [
        ("NO SIGNAL", (400, 380), 3),
        ("2027-03-01 19:30", (20, 60), 1),
        ("GATE", (1100, 690), 1),
    ]:
        cv2.putText(card, text, where, cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 255), 3)
    statuses = [Thumbnail(frame_bgr).unusable().status for frame_bgr in (night, half, bars, card)]
    assert statuses == [Status.DARK, Status.BLANK, Status.BLANK, Status.BLANK]


def test_a_dark_zone_in_a_lit_picture_is_unknown(crowd_frames):
    frame_bgr = crowd_frames[0].copy()
    frame_bgr[175:] //= 16
    counted = CountedFrame(DENSITY, Thumbnail(frame_bgr), IN_SIGHT)
    _, barrier, arena = view_of(
        CAMERA, VENUE, Feed(Origin.LIVE, None), Measurement(0, counted, "m"), "m", 0
    ).readings
    assert (barrier.status, barrier.count, barrier.level) == (Status.DARK, None, Level.UNKNOWN)
    assert arena.status is Status.OK


def test_a_group_is_its_members_sum_and_unknown_if_one_is():
    (group,) = VENUE.groups
    queue, bar = (reading(place, 150, 2, age_s=1) for place in group.zones)
    both = total(Place.of_group(group.name), [queue, bar], group.limits)
    assert (both.figures, both.level) == ({"count": 300}, Level.BUSY)
    one = total(both.place, [queue, reading(bar.place, Status.DARK)], group.limits)
    assert (one.count, one.level, one.status) == (None, Level.UNKNOWN, Status.DARK)
