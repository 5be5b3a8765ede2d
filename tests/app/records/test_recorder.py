import os
import sqlite3
import threading
from contextlib import closing, contextmanager

from crowdgauge.alarms.events import Change
from crowdgauge.history.archive import Span, open_archive
from crowdgauge.history.incidents import incidents
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.records.log_folder import LogFolder, default_folder
from crowdgauge.records.recorder import DISK, Recorder
from crowdgauge.venue.loading import venue_from
from crowdgauge.venue.model import AlarmSettings
from tests.rigs.program import recorded, wait_for


@contextmanager
def blind_run(counter, dwell_s):
    with closing(Monitor(counter)) as monitor, closing(Recorder(monitor)) as recorder:
        monitor.watch(venue_from(["rtsp://127.0.0.1:9/dead"]).changed(alarms=AlarmSettings(dwell_s=dwell_s)))
        yield monitor.desk, recorder


def lost_sight(desk):
    return [each for each in desk.alarms() if each.subject.kind == "sight"]


def test_an_alarm_moves_to_a_chosen_folder_once_and_is_taken_up_from_there(counter, tmp_path):
    log = tmp_path / "log"
    with closing(LogFolder(default_folder())), blind_run(counter, 0) as (desk, recorder):
        (alarm,) = wait_for(lambda: lost_sight(desk))
        desk.acknowledge(alarm, "Control", "on my way")
        wait_for(lambda: recorder.problem and desk.alarm(DISK))
        recorder.move_to(log)
    with blind_run(counter, 100) as (desk, recorder):
        recorder.move_to(log)
        assert [(each.raised_s, each.acknowledged_by) for each in wait_for(lambda: lost_sight(desk))] == [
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
    with blind_run(counter, 0) as (desk, recorder):
        wait_for(lambda: recorded(default_folder(), "SELECT * FROM readings"))
        with closing(sqlite3.connect(default_folder() / "record.sqlite", timeout=5)) as blocking:
            blocking.execute("BEGIN IMMEDIATE")
            desk.test()
            desk.acknowledge(next(each for each in desk.alarms() if each.subject.kind == "test"), "Control")
            wait_for(lambda: desk.alarm(DISK))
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
    with blind_run(counter, 0) as (desk, _):
        try:
            assert "does not answer" in wait_for(lambda: desk.alarm(DISK)).note
        finally:
            answers.set()
    seconds = [each for (each,) in recorded(default_folder(), "SELECT unix_s FROM readings")]
    assert seconds[:3] == list(range(seconds[0], seconds[0] + 3))
