from contextlib import closing

import cv2
import numpy as np
import pytest

from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.scale_search import ScaleSearch
from crowdgauge.venue.loading import venue_from
from crowdgauge_engine.frames import read_image
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.http_camera import http_camera, jpeg
from tests.rigs.program import wait_for


def scales(search, counts, native_scale, seconds):
    for second in seconds:
        search.consider(counts[search.scale], counts.__getitem__, native_scale, second)
    return search.scale


def test_it_steps_up_quickly_down_slowly_and_never_beyond_the_cameras_pixels():
    far, quiet, search = {1: 400, 1.5: 700, 2: 1000, 3: 1050}, {1: 20, 1.5: 22, 2: 25, 3: 40}, ScaleSearch()
    assert scales(ScaleSearch(), far, 1.5, range(100)) == 1.5
    assert scales(ScaleSearch(), quiet, 3, range(100)) == 1
    assert scales(search, far, 3, range(8)) == scales(search, far, 3, range(8, 1000)) == 2
    assert scales(search, quiet, 3, range(1000, 1200)) == 2
    assert scales(search, quiet, 3, range(1200, 2000)) == 1


def test_a_far_crowd_that_shows_only_at_full_resolution_is_found(counter):
    venue = SimulatedVenue()
    far_bgr = np.tile(cv2.resize(venue.frame(60), (384, 216), interpolation=cv2.INTER_AREA), (5, 5, 1))
    with http_camera([jpeg(far_bgr)]) as address, closing(Monitor(counter, 0.5)) as monitor:
        monitor.watch(venue_from([f"{address}/video"]))
        view = wait_for(lambda: next((each for each in monitor.views() if each.found_scale), None))
    assert view.found_scale == 1.5
    assert view.readings[0].count > 1.2 * counter.density(far_bgr).count


@pytest.mark.parametrize("size_wh", [(1920, 1440), (3840, 2880)])
def test_an_ordinary_view_keeps_its_scale_and_its_count_at_any_resolution(counter, public_data, size_wh):
    paths = sorted(public_data.glob("shanghaitech/part_B/test_data/images/*.jpg"))[::80]
    usual, large = [], []
    for frame_bgr in map(read_image, paths):
        enlarged, search = cv2.resize(frame_bgr, size_wh), ScaleSearch()
        counts = {scale: counter.density(enlarged, scale).count for scale in (1, 1.5)}
        assert scales(search, counts, 1.5, range(10)) == 1
        usual.append(counter.density(frame_bgr).count)
        large.append(counts[1])
    assert sum(large) == pytest.approx(sum(usual), rel=0.1)
