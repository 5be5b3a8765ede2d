"""Frames, counting, sight, alarms, the record and the outputs, on a clock that is passed in."""

import json
import time
from dataclasses import replace

import numpy as np
import pytest

from crowdgauge.alarms.kinds import Kind
from crowdgauge.health import STUCK_AFTER_S
from crowdgauge.history.archive import open_archive
from crowdgauge.history.incidents import incidents
from crowdgauge.history.report import write_report
from crowdgauge.measuring.figures import PRODUCERS
from crowdgauge.nodes.messages import Heard
from crowdgauge.presenting.board_rows import board_rows
from crowdgauge.readings import FIGURES, Figure, Level, Place, Status, Unknown
from crowdgauge.records.log_folder import LogFolder
from crowdgauge.venue.loading import load_venue, venue_from
from tests.rigs.program import crowded_venue, free_port, logged_rows, metrics, recorded, wait_for
from tests.rigs.stepped import OFFLINE, SteppedClock, playing, stepped_station

GATE, BARRIER = "rtsp://camera.example/gate", Place("gate", "barrier")


def alarms_of(station):
    return {
        each.subject.place.name + ": " + each.subject.kind
        for each in station.snapshot().alarms.raised.values()
    }


def test_an_evening_runs_through_every_part_without_a_sleep(counter, crowd_frames, tmp_path, monkeypatch):
    monkeypatch.delattr(time, "sleep")
    scenes, log = {"gate": playing(crowd_frames)}, tmp_path / "log"
    venue = load_venue(crowded_venue(tmp_path / "v.toml", GATE))
    with stepped_station(counter, scenes, log) as (station, _):
        station.watch(venue)
        station.clock.passes(6)
        (alarm,) = station.snapshot().alarms.raised.values()
        assert (alarm.subject.place, alarm.level) == (BARRIER, Level.CRITICAL)
        assert board_rows(station.snapshot())[0].trend == "→ steady"
        station.acknowledge(alarm, "Control")
        station.watch(
            venue.with_camera(venue.cameras[0].changed(name="door"), "gate"),
            {BARRIER: Place("door", "barrier")},
        )
        scenes["gate"] = OFFLINE
        station.clock.passes(120)
        assert alarms_of(station) == {"door: crowd", "door: sight"}
        assert station.snapshot().ailing() == ["zones"]
    rows = [row for row in logged_rows(log) if row["zone"] == "barrier"]
    assert sorted(row["status"] for row in rows) == ["offline"] * 120 + ["ok"] * 6
    with open_archive(log) as archive:
        crowd, sight = incidents(archive.events(), archive.span, archive.places())
    assert (crowd.subject.place.name, crowd.start_s, len(crowd.acknowledgements)) == (
        "door",
        alarm.raised_s,
        1,
    )
    assert sight.subject.kind is Kind.SIGHT


def test_a_figure_is_one_entry_and_one_producer(counter, crowd_frames, broker, tmp_path, monkeypatch):
    log, port, known = tmp_path / "log", free_port(), [True]
    LogFolder(log).close()  # From before there was such a figure.
    monkeypatch.setitem(FIGURES, "hats", Figure("Hats", "hats", 1, brief="{} hats", adds_up=True))
    monkeypatch.setattr(
        "crowdgauge.measuring.figures.PRODUCERS",
        [*PRODUCERS, lambda _: {"hats": 77.0 if known[0] else Unknown(Status.DARK, "Too dark for hats.")}],
    )
    more = f"""metrics = {{ port = {port} }}
        mqtt = {{ broker = "{broker.url}", node = "north" }}
        group = [{{ name = "inside", zones = [["gate", "barrier"]] }}]"""
    scenes = {"gate": playing(crowd_frames)}
    with broker.client() as client, stepped_station(counter, scenes, log) as (station, _):

        def published():
            heard = len(client.heard("readings"))
            station.clock.passes(1)
            return wait_for(lambda: client.heard("readings")[heard:])[-1]

        def everywhere():
            station.clock.passes(4)
            settled_s = station.clock.now_s
            message = wait_for(lambda: (last := published())["uptime_s"] >= settled_s and last)
            snapshot = station.snapshot()
            (row,) = (each for each in board_rows(snapshot) if each.place == BARRIER)
            found = [
                snapshot.readings[1].value("hats"),
                snapshot.readings[2].value("hats"),
                *recorded(log, "SELECT hats FROM readings WHERE zone = 'barrier' ORDER BY id DESC")[0],
                message["readings"][1]["hats"],
                Heard.parse(json.dumps(message), "north").readings[1].value("hats"),
                metrics(port).get("crowdgauge_zone_hats"),
                int(row.details.split()[0]) if "hats" in row.details else None,
            ]
            return snapshot.readings[1].status, found

        station.watch(load_venue(crowded_venue(tmp_path / "v.toml", GATE, more)))
        wait_for(lambda: station.clock.passes(0.2) or client.heard("readings"))
        assert everywhere() == (Status.OK, [77] * 7)
        known[0] = False
        assert everywhere() == (Status.OK, [None] * 7)
        known[0] = True
        assert everywhere() == (Status.OK, [77] * 7)
        scenes["gate"] = None
        assert everywhere() == (Status.STALE, [None] * 7)
    with open_archive(log) as archive:
        assert np.nanmax(archive.curve(BARRIER, archive.span, 99).figures["hats"]) == 77
        write_report(archive, archive.span, tmp_path / "report.html")
    assert 'aria-label="Hats over time"' in (tmp_path / "report.html").read_text()


def test_a_camera_that_goes_dark_is_unknown_while_its_neighbour_counts_on(counter, crowd_frames):
    scenes = dict.fromkeys("ab", playing(crowd_frames))
    with stepped_station(counter, scenes) as (station, _):
        station.watch(venue_from([f"rtsp://camera.example/{name}" for name in scenes]))
        for statuses in ([Status.OK, Status.OK], [Status.DARK, Status.OK]):
            station.clock.passes(1)
            assert [each.status for each in station.snapshot().readings] == statuses
            scenes["a"] = lambda _: np.zeros_like(crowd_frames[0])


def test_too_many_cameras_slow_evenly_and_raise_an_alarm(counter, crowd_frames, monkeypatch):
    clock, infer = SteppedClock(), counter.backend.infer

    def slowly(frames):
        clock.now_s += 0.35 * frames[0].size / counter.at_working_size(crowd_frames[0]).size
        return infer(frames)

    monkeypatch.setattr(counter.backend, "infer", slowly)
    with stepped_station(replace(counter, scale=1), {"gate": playing(crowd_frames)}, clock=clock) as (
        station,
        _,
    ):
        venue = venue_from([GATE] * 4).changed(alarms={"dwell_s": 1, "clear_s": 1})
        station.watch(venue)
        clock.passes(10)
        snapshot = station.snapshot()
        assert (alarms_of(station), snapshot.ailing()) == ({"Overload: fault"}, ["overload"])
        assert [each.speed.counts_per_s for each in snapshot.views] == pytest.approx([1 / 1.4] * 4, rel=0.05)
        station.watch(venue.changed(cameras=venue.cameras[:1]))
        clock.passes(4)
        assert alarms_of(station) == set()


def test_a_loop_that_fails_is_an_alarm_is_stuck_and_recovers(counter, monkeypatch, caplog):
    with stepped_station(counter) as (station, _):
        station.watch(venue_from([GATE]))
        with monkeypatch.context() as broken:
            broken.setattr("crowdgauge.records.sampling.described_view", None)
            station.clock.passes(STUCK_AFTER_S + 5)
        assert "Recording: fault" in alarms_of(station)
        assert station.snapshot().problems == {"Recording": "Recording has failed (TypeError)."}
        assert station.snapshot().stuck == ("Recording",)
        assert sum(bool(each.exc_info) for each in caplog.records) == 1
        station.clock.passes(20)
        assert (station.snapshot().problems, station.snapshot().stuck) == ({}, ())
        assert "Recording: fault" not in alarms_of(station)
