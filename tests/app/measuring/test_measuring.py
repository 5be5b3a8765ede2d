import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.capture.source import parse_source
from crowdgauge.measuring.figures import measure
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.shapes import Mask, Zone
from crowdgauge_engine.errors import UserError
from crowdgauge_training.learning.targets import density_target
from crowdgauge_training.simulation.crowd import BARRIER_Y_M, Crowd
from crowdgauge_training.simulation.figures import HEAD_SHARE_OF_HEIGHT
from crowdgauge_training.simulation.pinhole import PinholeCamera

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
PEOPLE = Crowd(0).at(90)
CROWD_MIDDLE_M = (0, BARRIER_Y_M + 3)


def camera_with(*zones, **more):
    return CameraSettings.checked(name="c", source=parse_source("0"), zones=zones, **more)


def seen(lens, floor_xy_m, height_m=0):
    return lens.project(np.column_stack([floor_xy_m, np.broadcast_to(height_m, len(floor_xy_m))]))


def outline(lens, floor_xy_m, height_m=0, slip_px=0):
    return ((seen(lens, floor_xy_m, height_m) + slip_px) / lens.frame_wh).tolist()


def calibrated(lens, middle_m, half_m, slip_px=0, **more):
    corners = outline(lens, middle_m + SQUARE * half_m, slip_px=slip_px)
    sizes = {"width_m": 2 * half_m, "length_m": 2 * half_m, "camera_height_m": lens.height_m}
    return Calibration.checked(corners=corners, **sizes | more)


@pytest.mark.parametrize("on_floor", [False, True])
@pytest.mark.parametrize("tilt_deg", [20, 30, 45, 60, 75, 90])
@pytest.mark.parametrize("height_m", [4, 6, 9, 15])
def test_a_zones_density_is_within_a_tenth_of_the_truth(height_m, tilt_deg, on_floor):
    """The crowd is put where the camera looks, and the rectangle is clicked up to two pixels off."""
    lens = PinholeCamera(height_m, tilt_deg, 100 if tilt_deg > 40 else 80)
    middle_m = np.array([0, (height_m - 0.8) / math.tan(math.radians(tilt_deg))])

    def largest_in_view(half_m):
        while not all(
            0.01 < each < 0.99
            for height in (0, 1.6)
            for corner in outline(lens, middle_m + SQUARE * half_m, height)
            for each in corner
        ):
            half_m = 0.95 * half_m
        return half_m

    zone_m = middle_m + SQUARE * largest_in_view(np.array([3.5, 2.5]))
    slip_px = np.random.default_rng(height_m * tilt_deg).uniform(-2, 2, (4, 2))
    zone = Zone(name="z", polygon=outline(lens, zone_m, 0 if on_floor else 1.6), on_floor=on_floor)
    camera = camera_with(zone, calibration=calibrated(lens, middle_m, largest_in_view(10), slip_px))
    floor_xy_m = PEOPLE.floor_xy_m - CROWD_MIDDLE_M + middle_m
    cells = density_target(seen(lens, floor_xy_m, PEOPLE.height_m * HEAD_SHARE_OF_HEIGHT), lens.frame_wh, 4)
    standing = ((floor_xy_m >= zone_m[0]) & (floor_xy_m <= zone_m[2])).all(axis=1).sum()
    figures = measure(cells, camera.gauge(zone, cells.shape))
    assert figures["density"] == pytest.approx(standing / np.prod(zone_m[2] - zone_m[0]), rel=0.1)
    assert figures["peak_density"] >= figures["density"]


def test_the_peak_finds_a_crush_that_the_mean_hides():
    lens, middle_m = PinholeCamera(8, 40), np.array([0, 10])
    zone = Zone(name="z", polygon=outline(lens, middle_m + SQUARE * 3.5), on_floor=True)
    camera = camera_with(zone, calibration=calibrated(lens, middle_m, 3))
    crush_m = np.stack(np.meshgrid(np.arange(7), np.arange(7)), -1).reshape(-1, 2) * 0.4 + (-3.3, 6.7)
    cells = density_target(seen(lens, crush_m, 1.6), lens.frame_wh, 4)
    figures = measure(cells, camera.gauge(zone, cells.shape))
    assert figures["density"] == pytest.approx(1, rel=0.05)
    assert figures["peak_density"] == pytest.approx(6.25, rel=0.12)


def test_what_lies_near_the_horizon_is_counted_but_not_measured():
    lens = PinholeCamera(5, 12)
    calibration = calibrated(lens, np.array([0, 14]), 3)
    zone = Zone(name="z", polygon=((0, 0), (1, 0), (1, 1), (0, 1)))
    gauge, cells = camera_with(zone, calibration=calibration).gauge(zone), np.zeros((90, 160), np.float32)
    cells[int(seen(lens, [(0, 60)], 1.6)[0, 1] / 8), 80] = 500
    assert measure(cells, gauge) == {"count": 500, "density": 0, "peak_density": 0}
    with pytest.raises(UserError, match="horizon"):
        camera_with(Zone(name="sky", polygon=((0, 0), (1, 0), (1, 0.25))), calibration=calibration)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"corners": [(0.1, 0.5), (0.5, 0.5), (0.9, 0.5), (0.5, 0.9)]}, "in a line"),
        ({"corners": [(0.1, 0.5), (0.9, 0.9), (0.9, 0.5), (0.1, 0.9)]}, "in order"),
        ({"corners": [(0.5, 0.5), (0.52, 0.5), (0.52, 0.52), (0.5, 0.52)]}, "too small"),
        ({"camera_height_m": 2}, "above the heads"),
        ({"camera_height_m": 26}, "a height of about"),
        ({"width_m": 3}, "a height of about"),
    ],
)
def test_a_degenerate_calibration_is_refused(mistake, cause):
    with pytest.raises(UserError, match=cause):
        calibrated(PinholeCamera(8, 40), np.array([0, 10]), 3).changed(**mistake)


@given(
    st.integers(0, 999),
    st.integers(1, 5),
    st.integers(1, 5),
    st.integers(4, 40),
    st.integers(4, 40),
    st.booleans(),
)
def test_zones_that_tile_a_frame_add_up_to_its_count(seed, across, down, rows, columns, masked):
    rng = np.random.default_rng(seed)
    knots = np.stack(np.meshgrid(np.linspace(0, 1, across + 1), np.linspace(0, 1, down + 1)), -1)
    knots[1:-1, 1:-1] += rng.uniform(-0.04, 0.04, knots[1:-1, 1:-1].shape)
    zones = [
        Zone(
            name=f"{y} {x}",
            polygon=[tuple(each.tolist()) for each in (upper[x], upper[x + 1], lower[x + 1], lower[x])],
        )
        for y, (upper, lower) in enumerate(pairwise(knots))
        for x in range(across)
    ]
    camera = camera_with(*zones, masks=[Mask(polygon=((0.4, 0.1), (0.5, 0.1), (0.45, 0.9)))] * masked)
    cells = rng.exponential(1, (rows, columns)).astype(np.float32)
    whole = measure(cells, camera.gauge(None, cells.shape))["count"]
    assert sum(measure(cells, camera.gauge(zone, cells.shape))["count"] for zone in zones) == pytest.approx(
        whole
    )
    assert (whole < 0.999 * cells.sum()) == masked
