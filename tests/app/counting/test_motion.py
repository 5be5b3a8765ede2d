from collections import deque

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.alarms.state import Alarms
from crowdgauge.history.archive import open_archive
from crowdgauge.history.report import report_page
from crowdgauge.measuring.crossings import Crossings
from crowdgauge.measuring.flow import Flow, Step
from crowdgauge.measuring.forecast import minutes_to_one
from crowdgauge.nodes.messages import ZoneReading
from crowdgauge.presenting.board_rows import board_rows
from crowdgauge.presenting.readiness import findings
from crowdgauge.readings import Origin, Place, Reading, Status, Unknown
from crowdgauge.venue.demo import drill_venue
from crowdgauge.venue.model import Venue
from crowdgauge_training.simulation.trajectories import Trajectories
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.program import logged_rows
from tests.rigs.stepped import FRIDAY_EVENING_S, OFFLINE, SteppedClock, stepped_station

pytestmark = pytest.mark.computing


@given(st.floats(0, 6.28), st.floats(3, 25), st.booleans())
def test_one_who_crosses_is_one_and_in_is_to_the_right_of_the_line(angle, pace_px, backwards):
    along = np.array([np.cos(angle), np.sin(angle)])
    inwards, line = (
        np.array([-along[1], along[0]]) * (-1 if backwards else 1),
        Crossings(tuple(map(tuple, (0.5 - 0.3 * along, 0.5 + 0.3 * along)))),
    )
    for at_px in np.arange(-100, 100, pace_px):
        line.follow(
            Step(
                (50, 50),
                np.zeros(1, int),
                np.ones(1),
                203 + inwards[None] * at_px,
                inwards[None] * pace_px,
                0.3,
            )
        )
    totals = line.figures(None)
    assert (totals["total_in"], totals["total_out"]) == pytest.approx(
        (0, 1) if backwards else (1, 0), abs=0.1
    )
    assert not line.is_walked_along


@pytest.mark.parametrize("trouble", ["shake", "flicker"])
def test_shaking_and_flicker_move_nobody(counter, trouble):
    still, rng, flow = SimulatedVenue().frame(80)[300:620, 320:960], np.random.default_rng(0), Flow()
    line = Crossings(((0, 0.5), (1, 0.5)))
    for index in range(50):
        shift = np.column_stack([np.eye(2), rng.uniform(-0.5, 0.5, 2) * (trouble == "shake")])
        frame = cv2.warpAffine(still, shift, (640, 320), borderMode=cv2.BORDER_REFLECT)
        frame = cv2.convertScaleAbs(frame, alpha=rng.uniform(0.5, 1.2) if trouble == "flicker" else 1)
        (cells,) = counter.infer([frame])
        if step := flow.step(frame, cells, 0.3 * index):
            line.follow(step)
    assert cells.sum() > 100
    assert line.figures(None)["rate"] < 2


def noise(seed, seconds, memory_s):
    kept, values = np.exp(-1 / memory_s), [0.0]
    for each in np.random.default_rng(seed).normal(0, 0.03 * np.sqrt(1 - kept**2), seconds - 1):
        values.append(kept * values[-1] + each)
    return np.array(values)


@pytest.mark.parametrize("seed", range(5))
def test_the_forecast_follows_a_filling_and_ignores_a_steady_hour(seed):
    filling = np.linspace(0.2, 1, 420) * (1 + noise(seed, 420, 1))
    for left_s in (180, 120, 60):
        assert minutes_to_one(deque(filling[:-left_s], 120)) == pytest.approx(left_s / 60, rel=0.3)
    for steady in (0.75 + noise(seed, 3600, memory_s) for memory_s in (1, 10)):
        assert not any(minutes_to_one(deque(steady[end - 120 : end])) for end in range(120, 3600, 2))


def test_movement_alarms_dwell_hold_through_an_unknown_and_clear():
    drill = drill_venue()
    camera = drill.cameras[0].changed(zones=[drill.cameras[0].zones[0].changed(one_way=90, limits="none")])
    venue, clock = Venue(version=1, camera=(camera,)), SteppedClock()
    alarms, unknown = Alarms(clock, lambda _: None), Unknown(Status.FEW_FRAMES, "")

    def after(seconds, **figures):
        figures = {"count": 100, "density": 1, "speed": 1, "together": 0.02, "wrong_way": 0} | figures
        for _ in range(2 * seconds):
            clock.now_s += 0.5
            alarms.update([Reading(Place(camera.name, "Barrier"), figures, "", Origin.LIVE)], venue)
        return {each.kind for each in alarms.state().raised}

    assert after(4, wrong_way=20) == set()
    assert after(2, wrong_way=20) == {"wrong_way"}
    assert after(60, wrong_way=unknown) == {"wrong_way"}
    assert after(16) == set()
    assert after(10, speed=0.1) == set()
    assert after(30, speed=0.1, density=4.5) == {"jam"}
    assert after(30, speed=0.55, density=4.5) == {"jam"}
    assert after(16, density=4.5) == set()
    assert after(6, density=4.5, together=0.3) == {"surge"}
    assert after(60, density=4.5, together=0.3) == {"surge"}
    assert after(16, density=4.5) == set()
    after(130, together=0.3)
    assert after(20, density=4.5, together=0.35) == set()


def test_people_through_a_door_are_inside_until_it_is_unseen_and_then_it_has_a_gap(counter, tmp_path):
    rows = [f"{k},{t},{k % 4 * 1.5 - 2},{6 + k // 4 * 1.5 - 1.3 * t}" for k in range(12) for t in (0, 12)]
    (paths := tmp_path / "paths.csv").write_text("\n".join(["person,seconds,x_m,y_m", *rows]))
    scene = SimulatedVenue(crowd=Trajectories(paths, (0, 13)))
    ((_, y),) = scene.camera.project([(0, 13, 1.6)]) / scene.camera.frame_wh
    lines = [
        {"name": "door", "points": [[0.1, y], [0.9, y]]},
        {"name": "along", "points": [[0.52, 0.1], [0.52, 0.9]]},
    ]
    zone = {"name": "queue", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]], "queue_for": "door"}
    camera = {"name": "gate", "source": "rtsp://camera.example/gate", "line": lines, "zone": [zone]}
    hall = {"name": "hall", "lines": [["gate", "door"]], "capacity": 8, "reset": "20:10"}
    venue = Venue.model_validate(
        {"version": 1, "camera": [camera], "occupancy": [hall], "alarms": {"dwell_s": 1}}
    )
    scenes, log = {"gate": lambda time_s: scene.frame(min(time_s, 11))[::2, ::2].copy()}, tmp_path / "log"

    def inside():
        return next(each for each in station.snapshot().readings if each.place.name == "hall")

    def row(name):
        return str(
            next(
                each for each in board_rows(station.snapshot()) if name in (each.place.name, each.place.zone)
            )
        )

    with stepped_station(counter, scenes, log, 0.3) as (station, _):
        station.watch(venue)
        station.clock.passes(11)
        people = inside().count
        assert people == pytest.approx(12, rel=0.25)
        assert (inside().value("count_low") < people < inside().value("count_high"), inside().level) == (
            True,
            "critical",
        )
        assert ("a minute" in row("door"), "wait" in row("queue")) == (True, True)
        assert [each.subject for each in findings(station, log) if "walk along" in each.text] == [
            "gate › along"
        ]
        for reading in station.snapshot().readings:
            heard = ZoneReading.understood(ZoneReading.of(reading).model_dump(mode="json"), reading.place)
            assert {
                key: each for key, each in reading.values().items() if each is not None
            }.items() <= heard.values().items()
        seen, scenes["gate"] = scenes["gate"], OFFLINE
        station.clock.passes(4)
        assert "Unknown" in row("hall")
        scenes["gate"] = lambda time_s: seen(time_s) + np.uint8(int(time_s * 3) % 2)
        station.clock.passes(2)
        assert "has a gap" in row("hall")
        station.correct_occupancy("hall", 5, "Control")
        station.clock.passes(1.5)
        assert (round(inside().count), inside().value("gap")) == (5, 0)
    door = [each for each in logged_rows(log, "lines") if each["line"] == "door"]
    assert [*door[0]][:6] == ["time", "camera", "line", "status", "in", "out"]
    assert sum(float(each["in"]) - float(each["out"]) for each in door[:11] if each["in"]) == pytest.approx(
        people, abs=1
    )
    assert all((each["status"] == "ok") == bool(each["in"]) for each in door)
    assert {(each["status"], each["speed_m_s"]) for each in logged_rows(log, "motion")} >= {
        ("uncalibrated", ""),
        ("offline", ""),
    }
    assert {each["status"] for each in logged_rows(log, "occupancy") if not each["inside"]} <= {
        "offline",
        "connecting",
        "few_frames",
    }
    assert {each["zone"] for each in logged_rows(log)} == {"all", "queue"}
    with open_archive(log) as archive:
        assert all(
            each in report_page(archive, None)
            for each in ("Control corrected it", "people in;", "it had a gap")
        )

    with stepped_station(counter, scenes, log, 0.3, SteppedClock(start_s=FRIDAY_EVENING_S + 596)) as (
        station,
        _,
    ):
        scenes["gate"] = lambda time_s: seen(11) + np.uint8(int(time_s * 3) % 2)
        station.watch(venue)
        station.clock.passes(3)
        assert (round(inside().count), inside().value("gap")) == (5, 1)
        station.clock.passes(2)
        assert (round(inside().count), inside().value("gap")) == (0, 0)


def test_with_too_few_frames_only_the_motion_is_unknown(counter, crowd_frames):
    line = {"name": "door", "points": [[0, 0.5], [1, 0.5]]}
    camera = {"name": "gate", "source": "rtsp://camera.example/gate", "line": [line]}
    with stepped_station(counter, {"gate": lambda time_s: crowd_frames[int(time_s)]}, frame_every_s=1) as (
        station,
        _,
    ):
        station.watch(Venue.model_validate({"version": 1, "camera": [camera]}))
        station.clock.passes(4)
        whole, door = station.snapshot().readings
    assert (whole.status, door.figures["total_in"].status) == (Status.OK, Status.FEW_FRAMES)
