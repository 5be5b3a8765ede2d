"""What release 0.3.1 wrote and sent, while it watched a simulated crowd."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from crowdgauge.history.archive import open_archive
from crowdgauge.history.incidents import incidents
from crowdgauge.presenting.board_rows import board_rows
from crowdgauge.venue.loading import load_venue
from crowdgauge.venue.model import EMPTY_VENUE
from tests.rigs.program import crowded_venue, recorded
from tests.rigs.stepped import SteppedClock, playing, stepped_station

RELEASED = Path(__file__).with_name("released")
MESSAGES = json.loads((RELEASED / "messages.json").read_text())
THEN_S = datetime.fromisoformat(MESSAGES[-1]["time"]).timestamp()


def answers(station):
    return {
        str(each.subject.place): each.acknowledged_by for each in station.snapshot().alarms.raised.values()
    }


def test_a_released_nodes_zones_and_alarms_are_shown_answered_and_taken_up_after_a_restart(counter, tmp_path):
    watching, clock = (
        EMPTY_VENUE.changed(mqtt={"broker": "mqtt://127.0.0.1:9", "watch": ["north"]}),
        SteppedClock(THEN_S - 2),
    )
    with stepped_station(counter, log=tmp_path, clock=clock) as (station, _):
        station.watch(watching)
        for message in MESSAGES:
            clock.passes(1)
            station.hear("north", "readings", json.dumps(message).encode(), False)
        rows = [(each.title, each.subtitle, each.word) for each in board_rows(station.snapshot())]
        assert rows == [("inside", "north, group", "Critical"), ("barrier", "north/gate", "Critical")]
        station.acknowledge(next(iter(station.snapshot().alarms.raised.values())), "Steward")
        ((node, command),) = station.take_commands()
        (raising,) = (each for each in MESSAGES[-1]["standing"] if each["camera"] == "inside")
        assert (node, command.camera, command.zone, command.answers) == (
            "north",
            "inside",
            "total",
            raising["id"],
        )
    with stepped_station(counter, log=tmp_path, clock=clock) as (station, _):
        station.watch(watching)
        assert answers(station) == {"north/gate › barrier": "Control", "north/inside › total": "Steward"}


def test_a_released_record_goes_on_with_its_rows_and_alarms(counter, crowd_frames, tmp_path):
    with closing(sqlite3.connect(tmp_path / "record.sqlite")) as record:
        record.executescript((RELEASED / "record3.sql").read_text())
    queries = ("SELECT time, zone, count FROM readings", "SELECT * FROM alarm_events", "SELECT * FROM limits")
    rows, *others = (recorded(tmp_path, query) for query in queries)
    group = 'group = [{ name = "inside", zones = [["gate", "barrier"]], capacity = 9 }]'
    with stepped_station(
        counter, {"gate": playing(crowd_frames)}, tmp_path, clock=SteppedClock(THEN_S + 9)
    ) as (station, _):
        station.watch(load_venue(crowded_venue(tmp_path / "v.toml", "rtsp://camera.example/gate", group)))
        station.clock.passes(3)
        assert answers(station) == {"gate › barrier": "Control", "inside › total": None}
    assert station.snapshot().readings == ()
    more_rows, *still = (recorded(tmp_path, query) for query in queries)
    assert (more_rows[:-9], still) == (rows, others)
    with open_archive(tmp_path) as archive:
        assert len(incidents(archive.events(), archive.span, archive.places())) == 2
