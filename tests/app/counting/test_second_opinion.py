"""Both real models. The fast one is given a fault that the test can switch, so that any weights will do."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import spoilers
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.counting.models import Models
from crowdgauge.counting.recordings import counts_of
from crowdgauge.counting.second_opinion import SecondOpinion
from crowdgauge.history.archive import open_archive
from crowdgauge.history.report import write_report
from crowdgauge.measuring.ranges import Uncertainty
from crowdgauge.presenting.board_rows import board_rows
from crowdgauge.presenting.readiness import findings
from crowdgauge.readings import Status, range_text
from crowdgauge.venue.loading import load_venue, venue_from
from crowdgauge_engine.card import CountRange
from tests.rigs.altered import altered
from tests.rigs.program import crowded_venue, logged_rows, recorded
from tests.rigs.stepped import SteppedClock, playing, stepped_station

GATE, PICTURE = "rtsp://camera.example/gate", np.zeros((4, 4), np.float32)


@pytest.fixture
def fast(counter):
    return altered(replace(counter, model="auto"))


def watch(station, tmp_path):
    station.watch(load_venue(crowded_venue(tmp_path / "v.toml", GATE)))


@pytest.mark.parametrize("factor", [0.1, 3])
def test_a_count_that_the_careful_model_contradicts_is_never_logged(
    fast, careful, crowd_frames, tmp_path, factor
):
    truly, fast.backend.factor = careful.density(crowd_frames[0]).count, factor
    with stepped_station(fast, {"gate": playing(crowd_frames)}, tmp_path, 1, careful=careful) as (station, _):
        watch(station, tmp_path)
        station.clock.passes(4)
        assert any("haf-dino counts it: it saw" in each.text for each in findings(station, tmp_path))
        fast.backend.factor = 1
        station.clock.passes(12)
        assert any("haf-dino agrees" in each.text for each in findings(station, tmp_path))
        assert board_rows(station.snapshot())[0].range.startswith("(1")
    rows = logged_rows(tmp_path)
    assert [model for model, _ in groupby(row["model"] for row in rows)] == ["haf-dino", "haf-lite"]
    assert [float(row["count"]) for row in rows] == pytest.approx([truly] * len(rows), rel=0.12)
    told = [text for (text,) in recorded(tmp_path, "SELECT text FROM settings WHERE topic LIKE 'Second%'")]
    assert [text.split()[1] for text in told] == ["counts", "agrees"]
    assert recorded(tmp_path, "SELECT min(count_low < count AND count < count_high) FROM readings") == [(1,)]
    with open_archive(tmp_path) as archive:
        write_report(archive, None, tmp_path / "report.html")
    peak = recorded(tmp_path, "SELECT max(count), count_low, count_high FROM readings WHERE zone = 'all'")[0]
    assert f"{peak[0]:.0f} {range_text(*peak[1:])}" in (tmp_path / "report.html").read_text()


def test_people_whom_only_the_fast_model_saw_have_not_vanished(fast, careful, crowd_frames, tmp_path):
    careful = altered(careful)
    with stepped_station(fast, {"gate": playing(crowd_frames)}, tmp_path, 1.7, careful=careful) as (
        station,
        _,
    ):
        watch(station, tmp_path)
        station.clock.passes(1)
        first = station.snapshot().readings[0].count
        careful.backend.factor = 0.4
        station.clock.passes(66)
        last = station.snapshot().readings[0]
        assert (last.model, last.count) == ("haf-dino", pytest.approx(0.4 * first, rel=0.15))
        assert station.snapshot().trends[last.place] in (0, None)
    assert {row["status"] for row in logged_rows(tmp_path)} == {"ok"}


def test_a_change_of_model_does_not_explain_a_crowd_that_smoke_has_hidden(
    fast, careful, crowd_frames, tmp_path
):
    scenes, careful = {"gate": playing(crowd_frames)}, altered(careful)
    with stepped_station(fast, scenes, tmp_path, 1, careful=careful) as (station, _):
        watch(station, tmp_path)
        station.clock.passes(2.5)
        scenes["gate"], careful.backend.factor = (
            playing([spoilers.smoke(each, 0.5, 0) for each in crowd_frames]),
            0.2,
        )
        station.clock.passes(8)
        reading = station.snapshot().readings[1]
    assert (reading.model, reading.status) == ("haf-dino", Status.OBSCURED)


def test_a_named_model_is_never_replaced_but_the_disagreement_is_told(
    counter, careful, crowd_frames, tmp_path
):
    named = altered(counter, factor=0.2)
    with stepped_station(named, {"gate": playing(crowd_frames)}, tmp_path, careful=careful) as (station, _):
        watch(station, tmp_path)
        station.clock.passes(2)
        (view,) = station.snapshot().views
    assert (view.readings[0].model, str(view.opinion)[:22]) == ("haf-lite", "Its count may be wrong")
    assert view.readings[0].value("count_high") > 4 * view.readings[0].count


def test_checks_take_a_fifth_of_the_time_at_most_and_make_no_count_stale(
    counter, careful, crowd_frames, tmp_path
):
    """Under flashing light, which asks for a check with every frame."""
    clock, cells = SteppedClock(), counter.density(crowd_frames[0]).cells

    def taking(model, seconds):
        def infer(frames):
            clock.now_s += seconds
            spent_s[seconds] += seconds
            return [cells] * len(frames)

        slowed = altered(model)
        slowed.backend.infer = infer
        return slowed

    spent_s, flashing = (
        {0.1: 0, 0.8: 0},
        playing([crowd_frames[0], crowd_frames[1] // 2, crowd_frames[2] // 4], 1),
    )
    fast = taking(replace(counter, model="auto"), 0.1)
    with stepped_station(fast, {"gate": flashing}, tmp_path, clock=clock, careful=taking(careful, 0.8)) as (
        station,
        _,
    ):
        station.watch(venue_from([GATE] * 4))
        clock.passes(20)
        spent_s.update({0.1: 0, 0.8: 0})
        clock.passes(60)
    assert 0.1 < spent_s[0.8] / sum(spent_s.values()) < 0.21
    assert "stale" not in {row["status"] for row in logged_rows(tmp_path)}


def test_on_a_gpu_the_careful_model_counts_unless_another_is_named(fast, counter, careful):
    on_gpu = altered(careful)
    on_gpu.backend.on_gpu = True
    assert [Models.of(each, on_gpu).own.card.name for each in (fast, counter)] == ["haf-dino", "haf-lite"]


def test_a_recording_gets_the_second_opinion_too(fast, careful, crowd_frames):
    fast.backend.factor = 0.1
    counts = [
        count for _, count in counts_of(map(CapturedFrame, crowd_frames, range(3)), Models.of(fast, careful))
    ]
    assert counts == [careful.density(each).count for each in crowd_frames[:3]]


@given(st.integers(0, 999), st.floats(20, 2000), st.sampled_from([0.6, 1, 1.6]))
def test_a_steady_gap_is_found_within_seconds_and_chance_is_none(seed, people, factor):
    rng, opinion, disagreeing = np.random.default_rng(seed), SecondOpinion(), []
    for second in range(120):
        own = factor * people + rng.normal(0, 0.3 * people**0.5)
        if opinion.is_due(PICTURE, people, second, cheap=bool(opinion.disagreement)):
            opinion.compare({"all": own}, {"all": people}, PICTURE, people, second)
        disagreeing.append(bool(opinion.disagreement))
    assert set(disagreeing[10:]) == {factor != 1}


def test_a_range_follows_the_measured_error_or_else_the_card_and_the_other_model():
    card = CountRange(factors=(1, 0.1, 0), images=9)
    assert Uncertainty(card).around(100) == (80, 120)
    assert Uncertainty(card, gap=50).around(100) == (80, 150)
    assert Uncertainty(card, 50, measured=(2, 100)).around(100) == pytest.approx((95.9, 104.1), abs=0.1)
    assert (Uncertainty(card).around(0), Uncertainty().around(5)) == ((0, 1), None)
    assert [range_text(*each) for each in ((152.2, 187.5), (28.3, 39.2), (0, 1.02))] == [
        "(150–190)",
        "(28–40)",
        "(0–1)",
    ]
