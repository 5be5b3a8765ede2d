"""Drawn crowds, spoilt in the benchmark's ways, through H.264, the network, the checks and the alarms."""

import cv2
import numpy as np
import pytest

from benchmarks import footage, spoilers
from crowdgauge.alarms.kinds import Kind
from crowdgauge.readings import Status
from crowdgauge.sight.collapse import CollapseWatch
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.watching import Watching

LEFT, RIGHT = ([[x, 0], [x + 0.35, 0], [x + 0.35, 1], [x, 1]] for x in (0, 0.65))


@pytest.fixture(scope="module")
def crowd():
    return footage.alive(cv2.resize(SimulatedVenue().frame(60), (736, 416)), restlessness_px=3)


def watch(watching, clip):
    return [watching.sees(frame_bgr, time_s) for time_s, frame_bgr in footage.streamed(clip)]


@pytest.mark.parametrize(
    ("spoil", "over_s", "cause"),
    [
        (spoilers.blackout, 1, "dark"),
        (spoilers.smoke, 180, "smoke|blank"),
        (spoilers.defocus, 15, "focus"),
        (spoilers.glare, 1, "Glare"),
        (spoilers.cloth, 15, "Covered"),
        (spoilers.banner, 1, "in the way"),
        (spoilers.noise, 1, "noisy"),
    ],
)
def test_a_hidden_crowd_is_unknown_with_its_cause_and_keeps_its_alarm(counter, crowd, spoil, over_s, cause):
    watching = Watching(counter, capacity=150)
    readings = watch(watching, footage.spoilt(crowd, spoil, 1, over_s))
    assert min(each.count for each in readings if each.count is not None) > 0.7 * readings[0].count
    assert readings[-1].count is None
    assert any(word in readings[-1].unknown.reason for word in cause.split("|"))
    assert watching.crowd_story()[0] == "raised"
    assert "cleared" not in watching.crowd_story()
    assert Kind.SIGHT in {each.subject.kind for each in watching.alarms.state().raised.values()}


@pytest.mark.parametrize(
    "spoil",
    [
        spoilers.blackout,
        spoilers.smoke,
        spoilers.defocus,
        spoilers.glare,
        spoilers.cloth,
        spoilers.noise,
        spoilers.raindrops,
        spoilers.mud,
        spoilers.pixelation,
    ],
)
def test_a_view_that_is_spoilt_from_the_start_is_unknown_or_still_right(counter, crowd, spoil):
    least = 0.7 * counter.density(crowd(0)).count
    readings = watch(Watching(counter), ((time_s, spoil(crowd(time_s), 0.95, time_s)) for time_s in range(3)))
    assert [each.count for each in readings if each.count is not None and each.count < least] == []


def test_a_fall_that_seems_explained_is_not_believed_while_a_smaller_copy_shows_the_crowd(counter, crowd):
    watching = Watching(counter, capacity=150)
    watch(watching, ((time_s, crowd(time_s)) for time_s in range(4)))
    # After so long a gap, a sharp picture is a new view.
    (reading,) = watch(watching, [(30, spoilers.pixelation(crowd(30), 0.55, 0))])
    assert counter.density(spoilers.pixelation(crowd(30), 0.55, 0)).count < 100
    assert reading.status is Status.OBSCURED


def test_a_lens_that_was_wet_from_the_start_is_believed_once_it_is_wiped_though_it_is_a_soft_one(
    counter, crowd
):
    def lens(time_s):
        return (
            spoilers.raindrops(crowd(time_s), 0.95, 0)
            if time_s < 3
            else cv2.GaussianBlur(crowd(time_s), (0, 0), 1)
        )

    readings = watch(Watching(counter), ((time_s, lens(time_s)) for time_s in range(7)))
    assert [each.status for each in (readings[0], readings[-1])] == [Status.OBSCURED, Status.OK]
    assert "lens" in readings[0].unknown.reason


def test_only_the_hidden_zone_and_the_whole_view_are_unknown_and_only_while_hidden(counter, crowd):
    watching = Watching(counter, zones={"left": LEFT, "right": RIGHT})
    watch(watching, footage.spoilt(crowd, spoilers.cloth, 0.45, 1))
    assert [each.status for each in watching.view.readings] == [Status.OBSCURED, Status.OBSCURED, Status.OK]
    assert [each.subject.place.zone for each in watching.alarms.state().raised.values()] == ["left"]
    watching.sees(crowd(31), 31)
    assert {each.status for each in watching.view.readings} == {Status.OK}


def test_an_operator_who_sees_that_it_is_clear_is_believed_until_it_is_hidden_anew(counter, crowd):
    watching = Watching(counter, capacity=150)
    watch(watching, footage.spoilt(crowd, spoilers.cloth, 0.6, 1))
    watching.counting.seen_clear.put(watching.venue.cameras[0].zones[0])
    later = ((time_s, spoilers.cloth(crowd(time_s), 0.6, 0)) for time_s in range(30, 50, 2))
    assert {each.status for each in watch(watching, later)} == {Status.OK}
    assert watching.crowd_story()[-1] == "cleared"
    assert watching.sees(spoilers.cloth(crowd(50), 0.95, 0), 50).count is None


@pytest.mark.parametrize("together", [True, False])
def test_a_crowd_that_leaves_a_plain_floor_clears_its_alarm(counter, crowd, together):
    watching, ground = Watching(counter, capacity=150), footage.floor((736, 416), 3, joints=True)
    packed = footage.alive(np.tile(crowd(0)[120:328, 184:552], (2, 2, 1)), 3)
    clip = footage.walking_away(packed, ground, 10) if together else footage.dispersing(ground, 10)
    assert watch(watching, clip)[-1].count < 1
    assert watching.crowd_story()[-1] == "cleared"


def test_an_empty_plain_floor_is_nobody_until_smoke_takes_the_view(counter):
    room = SimulatedVenue()._background[::2, ::2].copy()
    room[120:] = footage.floor((640, 240), 1.5, joints=False)
    readings = watch(
        Watching(counter, zones={"floor": [[0, 0.4], [1, 0.4], [1, 1], [0, 1]]}), [(0, room)] * 3
    )
    assert all(each.count < 0.5 for each in readings)
    paving = footage.floor((640, 360), 12, joints=True)
    clip = ((time_s, spoilers.smoke(paving, 0.85 * (time_s > 8), 0)) for time_s in range(11))
    readings = watch(Watching(counter), clip)
    assert (round(readings[8].count), readings[-1].count) == (0, None)


def test_a_masked_screen_that_cuts_away_and_a_masked_poster_change_nothing(counter, crowd):
    room, mask = SimulatedVenue()._background[:416, :736], [[0, 0], [0.7, 0], [0.7, 1], [0, 1]]

    def with_screen(picture):
        return np.hstack([picture[:, :500], room[:, 500:]])

    pictures = [crowd(0)] * 14 + [np.zeros_like(room)] * 2
    watching = Watching(counter, zones={"right": RIGHT}, masks=[mask])
    for time_s, picture in enumerate(pictures):
        watching.sees(with_screen(picture), time_s)
        assert [round(each.count) for each in watching.view.readings] == [0, 0]


@pytest.mark.parametrize("with_clock", [False, True])
def test_a_repeated_picture_is_frozen_even_under_a_running_clock_and_a_moving_one_is_not(
    counter, crowd, with_clock
):
    def pictures():
        for time_s in range(18):
            frame_bgr = crowd(0 if time_s < 15 else time_s)
            if with_clock:
                cv2.putText(frame_bgr, f"2027-03-01 19:30:{time_s:02}", (10, 25), 0, 0.7, (255, 255, 255), 2)
            yield time_s, frame_bgr

    frozen = [each.status is Status.FROZEN for each in watch(Watching(counter), pictures())]
    assert not any(frozen[:10] + frozen[15:])
    assert all(frozen[13:15])


def test_a_real_moving_crowd_stays_known(counter, mall):
    clip = ((index / 2, cv2.imread(str(image.path))) for index, image in enumerate(mall))
    assert np.mean([each.count is None for each in watch(Watching(counter), clip)]) < 0.01


@pytest.mark.parametrize(
    ("counts", "doubted"),
    [
        ([300, 300, 100, 110, 300, 300], [2, 3]),
        ([300, 300, 100, 100, 100, 100], [2, 3]),
        ([300, 100, 200, 320, 300, 300], [1, 2, 3]),
        ([300, 290, 280, 270, 260, 250], []),
        ([30, 30, 15, 15, 15, 15], []),
        ([100, 100, 300, 300, 300, 300], [2, 3]),
    ],
)
def test_a_count_of_h265_that_collapses_is_doubted_until_the_next_key_frame(counts, doubted):
    watch = CollapseWatch()
    doubts = [watch.doubts(count, k / 2, k // 4 * 2) for k, count in enumerate(counts)]
    assert np.flatnonzero(doubts).tolist() == doubted
