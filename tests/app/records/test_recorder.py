import os
import sqlite3
import threading
from contextlib import closing, contextmanager

from crowdgauge.alarms.events import Change
from crowdgauge.history.archive import Span, open_archive
from crowdgauge.history.incidents import incidents
from crowdgauge.records.log_folder import LogFolder, default_folder
from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.venue.loading import venue_from
from crowdgauge.venue.model import AlarmSettings
from tests.rigs.program import recorded, wait_for
from tests.rigs.stepped import stepped_station

DEAD = venue_from(["rtsp://127.0.0.1:9/dead"])


@contextmanager
def blind_run(counter, dwell_s, clock=None):
    with stepped_station(counter, clock=clock) as (station, recorder):
        station.watch(DEAD.changed(alarms=AlarmSettings(dwell_s=dwell_s)))
        station.clock.passes(2.5)
        yield station, recorder


def raised(station, kind):
    return [each for each in station.snapshot().alarms.raised.values() if each.subject.kind == kind]


def test_an_alarm_moves_to_a_chosen_folder_once_and_is_taken_up_from_there(counter, tmp_path):
    log = tmp_path / "log"
    with closing(LogFolder(default_folder())), blind_run(counter, 0) as (station, recorder):
        (alarm,) = raised(station, "sight")
        station.acknowledge(alarm, "Control", "on my way")
        assert "Another Crowdgauge" in station.snapshot().problems["Record"]
        assert raised(station, "fault")
        recorder.move_to(log)
    with blind_run(counter, 100) as (station, recorder):
        recorder.move_to(log)
        assert [(each.raised_s, each.acknowledged_by) for each in raised(station, "sight")] == [
            (alarm.raised_s, "Control")
        ]
    with open_archive(log) as archive:
        events = [each for each in archive.events() if each.subject == alarm.subject]
    assert [(each.change, each.who) for each in events] == [
        (Change.RAISED, ""),
        (Change.ACKNOWLEDGED, "Control"),
    ]
    later = Span(int(alarm.raised_s) + 86400, int(alarm.raised_s) + 90000)
    assert (len(incidents(events, later, [alarm.subject.place])), incidents(events, later, [])) == (1, [])


def test_what_waits_for_a_record_that_cannot_be_written_moves_to_the_chosen_folder(counter, tmp_path):
    with (
        blind_run(counter, 0) as (station, recorder),
        closing(sqlite3.connect(default_folder() / "record.sqlite")) as blocking,
    ):
        blocking.execute("BEGIN IMMEDIATE")
        station.test_alarm()
        station.acknowledge(raised(station, "test")[0], "Control")
        station.clock.passes(2)
        assert raised(station, "fault")
        recorder.move_to(tmp_path / "log")
    changes = recorded(tmp_path / "log", "SELECT change FROM alarm_events WHERE kind = 'test'")
    assert changes == [("raised",), ("acknowledged",), ("cleared",)]
    seconds = [
        each
        for log in (default_folder(), tmp_path / "log")
        for (each,) in recorded(log, "SELECT unix_s FROM readings")
    ]
    assert seconds == list(range(seconds[0], seconds[-1] + 1))


def test_a_disk_that_hangs_is_an_alarm_and_costs_no_second(counter, monkeypatch):
    answers = threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: answers.wait())
    monkeypatch.setattr("crowdgauge.records.recorder.SLOW_WRITE_S", 3)
    with running(Station(counter)) as (station, _):
        station.watch(DEAD.changed(alarms=AlarmSettings(dwell_s=0)))
        try:
            assert "does not answer" in wait_for(lambda: raised(station, "fault"))[0].note
        finally:
            answers.set()
    seconds = [each for (each,) in recorded(default_folder(), "SELECT unix_s FROM readings")]
    assert seconds[:3] == list(range(seconds[0], seconds[0] + 3))
