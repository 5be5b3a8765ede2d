import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.capture.source import parse_source
from crowdgauge.measuring.geometry import area, cell_shares
from crowdgauge.readings import Level, Status
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import load_venue
from crowdgauge.venue.model import EMPTY_VENUE
from crowdgauge.venue.shapes import Zone
from crowdgauge_engine.errors import UserError
from tests.rigs.readings import reading

VENUE = """version = 1

[[camera]]
name = "north-gate"
source = "rtsp://j.doe:hunter2@camera.example/stream1"

[[camera.zone]]
name = "barrier"
polygon = [[0.1, 0.5], [0.9, 0.5], [0.9, 1.0], [0.1, 1.0]]
area_m2 = 40
capacity = 120
"""
fractions = st.floats(0, 1)
points = st.tuples(fractions, fractions)


def test_a_venue_saved_by_notepad_loads(tmp_path):
    (tmp_path / "venue.toml").write_text(VENUE, "utf-8-sig", newline="\r\n")
    (camera,) = load_venue(tmp_path / "venue.toml").cameras
    assert (camera.name, camera.zones[0].area_m2, camera.zones[0].capacity) == ("north-gate", 40, 120)


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("area_m2", "area", "zone 1 area: unknown key"),
        ("source", "sorce", "sorce: unknown key"),
        ("= 40", "= 0", "area_m2"),
        ("= 40", "= nan", "area_m2"),
        ("[0.9, 0.5]", "[640, 360]", "polygon"),
        ("[0.9, 1.0], [0.1, 1.0]", "[0.1, 1.0], [0.9, 1.0]", "crosses itself"),
        ('"barrier"', '"All"', "whole frame"),
        ("version = 1", "version = 2", "version"),
        ("version = 1", 'version = "1"', "version: write the number without quotes"),
        ('stream1"', "stream1", "line 5"),
        ("capacity = 120", "limits = [4, 2, 5]", "limits: busy, warning and critical must rise"),
        ("capacity = 120", "limits = 'sitting'", "limits of zone “barrier”: “sitting” is not one of"),
        ("capacity = 120", "on_floor = true", "needs a calibration"),
        ("capacity = 120", "[hours]\nfri = 'evening'", "hours fri: write the hours as"),
        ("capacity = 120", "[[group]]\nname = 'g'\nzones = [['north-gate', 'bar']]", "no zone “bar”"),
        ("capacity = 120", "[[camera]]\nname = 'North-Gate'\nsource = 0", "two cameras are named"),
        ('name = "north-gate"', "name = 'n'\npassword_env = 'AWS_SECRET'", "must start with CROWDGAUGE_"),
        ('name = "north-gate"', "name = 'n'\nlandmarks = 'abcd'", "landmarks: it is damaged"),
        ("rtsp:", "rstp:", "starts with rtsp"),
    ],
)
def test_a_mistake_is_named_without_the_password(tmp_path, right, wrong, cause):
    (tmp_path / "venue.toml").write_text(VENUE.replace(right, wrong))
    with pytest.raises(UserError, match=cause) as caught:
        load_venue(tmp_path / "venue.toml")
    assert "hunter" not in str(caught.value)


@given(points, points, points)
def test_cell_shares_add_up_to_the_polygons_area(a, b, c):
    assert cell_shares((a, b, c), 30, 40).mean() == pytest.approx(area((a, b, c)), abs=0.005)


@given(fractions, fractions)
def test_neighbouring_zones_count_everybody_once(top, bottom):
    left = cell_shares(((0, 0), (top, 0), (bottom, 1), (0, 1)), 9, 16)
    right = cell_shares(((1, 1), (bottom, 1), (top, 0), (1, 0)), 9, 16)
    np.testing.assert_array_equal(left + right, 1)


@pytest.mark.parametrize(
    ("limits", "count", "level"),
    [
        ({}, 900, None),
        ({"area_m2": 10}, None, Level.UNKNOWN),
        ({"area_m2": 10}, 19.9, Level.NORMAL),
        ({"area_m2": 10}, 20, Level.BUSY),
        ({"area_m2": 10}, 40, Level.WARNING),
        ({"area_m2": 10, "capacity": 500}, 50, Level.CRITICAL),
        ({"area_m2": 500, "capacity": 100}, 70, Level.BUSY),
        ({"area_m2": 10, "limits": "walkway"}, 30, Level.CRITICAL),
        ({"area_m2": 10, "limits": (0.5, 1, 1.5)}, 10, Level.WARNING),
        ({"area_m2": 10, "limits": "none"}, 90, None),
        ({"capacity": 100}, 90, Level.WARNING),
        ({"capacity": 100}, 100, Level.CRITICAL),
    ],
)
def test_the_level_is_the_worse_of_density_and_capacity(limits, count, level):
    zone = Zone(name="z", polygon=[(0, 0), (1, 0), (1, 1)], **limits)
    found = EMPTY_VENUE.limits_of(CameraSettings(name="c", source=parse_source("0")), zone)
    status, density = (
        (Status.OK, count / zone.area_m2 if zone.area_m2 else None) if count else (Status.DARK, None)
    )
    assert (
        reading(("c", "z"), *((count, density) if status is Status.OK else (status,)), limits=found).level
        is level
    )
