import cv2
import numpy as np
import pytest

from crowdgauge.counting.scale_search import ScaleSearch
from crowdgauge.venue.loading import venue_from
from crowdgauge_engine.frames import read_image
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.stepped import stepped_station


def searched(counter, search, frame_bgr, seconds):
    """The last map, and how many pixels beside the whole frame's were counted for it."""
    cells = counter.density(frame_bgr).cells
    for second in seconds:
        pixels = []

        def network(picture_bgr, pixels=pixels):
            pixels.append(picture_bgr.size // 3)
            return counter.infer([picture_bgr])[0]

        refined = search.refined(frame_bgr, cells, np.ones_like(cells), network, second)
    return refined, sum(pixels)


@pytest.mark.computing
def test_a_far_zone_is_enlarged_by_itself_and_no_longer_once_it_has_emptied(counter):
    venue, search = SimulatedVenue(), ScaleSearch()
    near_bgr = cv2.resize(venue.frame(20), (3840, 2160))
    frame_bgr, far = near_bgr.copy(), np.s_[:22, 40:80]
    frame_bgr[:540, 960:1920] = np.tile(
        cv2.resize(venue.frame(60), (480, 270), interpolation=cv2.INTER_AREA), (2, 2, 1)
    )
    truly = 4 * len(venue.heads_xy(60))
    assert counter.density(frame_bgr).cells[far].sum() < 0.6 * truly
    refined, pixels = searched(counter, search, frame_bgr, np.arange(20) / 10)
    assert refined[far].sum() == pytest.approx(truly, rel=0.2)
    assert pixels < 1280 * 720
    searched(counter, search, near_bgr, range(1000, 1400, 5))
    assert search.largest == 1


@pytest.mark.computing
def test_a_far_crowd_that_shows_only_at_full_resolution_is_found(counter):
    venue = SimulatedVenue()
    far_bgr = np.tile(cv2.resize(venue.frame(60), (384, 216), interpolation=cv2.INTER_AREA), (5, 5, 1))
    with stepped_station(counter, {"far": lambda _: far_bgr}, frame_every_s=0.1) as (station, _):
        station.watch(venue_from(["rtsp://camera.example/far"]))
        station.clock.passes(1.5)
        (view,) = station.snapshot().views
    assert view.readings[0].count > 1.2 * counter.density(far_bgr).count
    assert view.found_scale == 1.5


@pytest.mark.computing
@pytest.mark.parametrize("size_wh", [(1920, 1440), (3840, 2880)])
def test_an_ordinary_view_keeps_its_count_at_any_resolution(counter, public_data, size_wh):
    paths = sorted(public_data.glob("shanghaitech/part_B/test_data/images/*.jpg"))[::80]
    usual, large = [], []
    for frame_bgr in map(read_image, paths):
        enlarged, search = cv2.resize(frame_bgr, size_wh), ScaleSearch()
        usual.append(counter.density(frame_bgr).count)
        large.append(searched(counter, search, enlarged, np.arange(18) / 10)[0].sum())
    assert sum(large) == pytest.approx(sum(usual), rel=0.1)
