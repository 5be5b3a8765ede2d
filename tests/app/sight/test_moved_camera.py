import cv2
import numpy as np
import pytest

from crowdgauge.counting.view import MOVED, CountedFrame
from crowdgauge.sight.dead_pictures import Thumbnail
from crowdgauge.sight.landmarks import Landmarks
from crowdgauge.sight.moved_camera import TIME_TO_TELL_S, MovedCameraWatch
from crowdgauge.sight.repeats import RepeatWatch
from crowdgauge.sight.verdict import Sight
from crowdgauge.venue.demo import drill_venue
from crowdgauge_engine.frames import read_image, resize, size_wh
from crowdgauge_training.simulation.venue import SimulatedVenue


def turned(frame_bgr, across=0, down=0, roll_deg=0, zoom=1):
    width, height = size_wh(frame_bgr)
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), roll_deg, zoom)
    warp[:, 2] += (across * width, down * height)
    return cv2.warpAffine(frame_bgr, warp, (width, height), borderMode=cv2.BORDER_REFLECT)


def stage_lit(frame_bgr):
    light = cv2.resize(np.random.default_rng(0).uniform(0.15, 1.5, (4, 5, 3)), size_wh(frame_bgr))
    return (frame_bgr * light).clip(0, 255).astype(np.uint8)


def verdicts(counter, first_bgr, later):
    watch = MovedCameraWatch(str(Landmarks.of(first_bgr, counter.density(first_bgr).cells)))
    return [
        watch.moved(frame_bgr, counter.density(frame_bgr).cells, 2 * index)
        for index, frame_bgr in enumerate(later)
    ]


@pytest.mark.parametrize(
    ("change", "moved"),
    [
        (lambda each: each // 4, False),
        (stage_lit, False),
        (lambda each: turned(each, across=0.005), False),
        (lambda each: turned(each, across=0.04), True),
        (lambda each: turned(each, down=0.06), True),
        (lambda each: turned(each, across=0.3), True),
        (lambda each: turned(each, roll_deg=8), True),
        (lambda each: turned(each, zoom=1.3), True),
    ],
    ids=["dimmed", "stage light", "sway", "nudged", "tilted", "swung", "rolled", "zoomed"],
)
def test_a_real_camera_has_moved_only_if_its_scenery_has(counter, mall, change, moved):
    first_bgr, *later = (read_image(image.path) for image in mall[::16])
    found = verdicts(counter, first_bgr, map(change, later))
    assert (any(found[:3]), found[-1]) == (False, moved)


def test_a_crowd_that_fills_the_view_is_no_moved_camera(counter, mall, public_data):
    venue = SimulatedVenue()
    assert not any(verdicts(counter, venue.frame(170), map(venue.frame, range(50, 100, 10))))
    dense = resize(read_image(public_data / "ucf_cc_50" / "1.jpg"), (640, 480))
    assert not any(verdicts(counter, read_image(mall[0].path), [dense] * 5))


def test_a_moved_camera_has_no_zone_counts_until_it_is_turned_back(counter):
    empty_bgr = SimulatedVenue().frame(170)
    looks = round(TIME_TO_TELL_S / 2)
    found = verdicts(counter, empty_bgr, [turned(empty_bgr, across=0.05)] * looks + [empty_bgr] * looks)
    assert found == [False] * (looks - 1) + [True] * looks + [False]
    counted = CountedFrame(
        counter.density(empty_bgr), Thumbnail(empty_bgr), Sight(*np.zeros((5, 9, 16), int)), moved=True
    )
    whole, *zones = counted.in_zones(drill_venue().cameras[0]).figures
    assert (whole["count"] > 0, zones) == (True, [{"count": MOVED}] * 3)


def test_a_still_empty_room_is_not_frozen(crowd_frames):
    watch, thumbnail = RepeatWatch(), Thumbnail(crowd_frames[0])
    assert not any(
        watch.frozen(thumbnail, np.full((48, 48), 0.4 / 48**2), np.ones((48, 48)), second)
        for second in range(600)
    )
