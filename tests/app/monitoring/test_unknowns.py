from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.capture.camera import Feed
from crowdgauge.capture.source import parse_source
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.picture_health import RepeatWatch, unusable
from crowdgauge.monitoring.view import Counted, Measurement, view_of
from crowdgauge.reading import Level, Origin, Reading, Status, Unknown
from crowdgauge.venue.demo import demo_camera
from crowdgauge.venue.loading import camera_for
from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.frames import read_image
from tests.rigs.http_camera import http_camera, jpeg
from tests.rigs.program import wait_for

CAMERA = demo_camera()
COUNTED = Counted.of(DensityMap(np.ones((9, 16), np.float32)), CAMERA.zones)
unknowns = st.sampled_from([Unknown(status, "why") for status in Status if status is not Status.OK])


@given(st.none() | unknowns, st.none() | st.just(COUNTED) | unknowns, st.floats(0, 6))
def test_there_is_a_number_only_for_a_fresh_count_of_a_sound_camera(fault, result, age_s):
    view = view_of(CAMERA, Feed(Origin.LIVE, fault), result and Measurement(0, result), "m", age_s)
    if fault is None and result is COUNTED and age_s <= 3:
        assert view.readings[0].count == 144
    else:
        assert view.density is None
        assert {(reading.count, reading.density) for reading in view.readings} == {(None, None)}
        assert [reading.level for reading in view.readings] == [None, Level.UNKNOWN, Level.UNKNOWN]


@pytest.mark.parametrize(("status", "count"), [(Status.OK, None), (Status.OK, np.nan), (Status.STALE, 0.0)])
def test_a_dishonest_reading_cannot_be_made(status, count):
    with pytest.raises(ValueError, match="exactly when"):
        Reading("c", "all", status, "m", Origin.LIVE, count)


@pytest.mark.parametrize(
    ("level", "status"), [(0, Status.DARK), (12, Status.DARK), (128, Status.BLANK), (250, Status.BLANK)]
)
def test_a_dead_picture_is_unknown_though_it_has_noise_and_a_clock(level, status):
    frame_bgr = np.random.default_rng(0).normal(level, 2, (720, 1280, 3)).clip(0, 255).astype(np.uint8)
    cv2.putText(
        frame_bgr, "2027-03-01 19:30:05 GATE", (20, 50), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2
    )
    assert unusable(frame_bgr).status is status


def test_a_stream_without_its_key_frame_is_unknown(crowd_frames):
    frame_bgr = np.full_like(crowd_frames[0], 128)
    frame_bgr[100:220, 100:500] = crowd_frames[0][100:220, 100:500]
    assert unusable(frame_bgr).status is Status.BLANK


def test_no_real_crowd_is_taken_for_a_dead_picture(public_data):
    paths = sorted(public_data.glob("shanghaitech/*/train_data/images/*.jpg"))
    assert paths
    assert [path for path in paths if unusable(read_image(path))] == []


def test_a_crowd_that_stands_perfectly_still_is_a_frozen_picture(crowd_frames):
    watch = RepeatWatch()
    assert watch.frozen(crowd_frames[0], 80, now_s=100) is None
    assert watch.frozen(crowd_frames[0], 80, now_s=111).status is Status.FROZEN
    assert watch.frozen(crowd_frames[1], 80, now_s=112) is None


def test_a_camera_that_goes_dark_is_unknown_while_its_neighbour_counts_on(counter, crowd_frames, rtsp_camera):
    pictures = [jpeg(crowd_frames[0])]
    with http_camera(pictures) as address, closing(Monitor(counter)) as monitor:

        def statuses():
            return [view.readings[0].status for view in monitor.views()]

        for source in (f"{address}/video", rtsp_camera.url()):
            monitor.add(camera_for(parse_source(source)))
        wait_for(lambda: statuses() == [Status.OK, Status.OK])
        pictures[0] = jpeg(np.zeros_like(crowd_frames[0]))
        wait_for(lambda: statuses() == [Status.DARK, Status.OK])
        assert monitor.views()[0].readings[0].count is None
