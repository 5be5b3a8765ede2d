from contextlib import closing, contextmanager

from crowdgauge.alarms.events import Change
from crowdgauge.history.archive import Span, open_archive
from crowdgauge.history.incidents import incidents
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.records.log_folder import LogFolder, default_folder
from crowdgauge.records.recorder import DISK, Recorder
from crowdgauge.venue.loading import venue_from
from crowdgauge.venue.model import AlarmSettings
from tests.rigs.program import wait_for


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
