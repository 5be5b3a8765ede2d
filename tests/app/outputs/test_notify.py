import pytest

from crowdgauge.history.archive import open_archive
from crowdgauge.history.report import report_page
from crowdgauge.outputs.notify import Sender
from crowdgauge.venue.links import Receiver
from crowdgauge.venue.loading import load_venue, venue_from
from tests.rigs.mailbox import mailbox
from tests.rigs.program import crowded_venue
from tests.rigs.receiver import receiver
from tests.rigs.stepped import FRIDAY_EVENING_S, OFFLINE, SteppedClock, playing, stepped_station

pytestmark = pytest.mark.computing
GATE = "rtsp://camera.example/gate"


def told(server):
    return [each["title"] for each in server.taken]


def as_json(server):
    return server.url.replace("http", "json")


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr("apprise.URLBase.throttle", lambda *_, **__: None)


def test_an_alarm_escalates_reminds_survives_a_restart_and_is_in_the_report(counter, crowd_frames, tmp_path):
    scenes, log, answers = {"gate": playing(crowd_frames)}, tmp_path / "log", []
    with receiver(answers) as stewards, mailbox() as (address, mails):
        more = f"""notify = [
            {{ name = "stewards", url = "{as_json(stewards)}", remind_s = 10 }},
            {{ name = "chief", url = "{address}", after_s = 8, picture = true }},
            {{ name = "elsewhere", url = "{as_json(stewards)}", kinds = ["surge"] }},
        ]
        heartbeat = {{ url = "{stewards.url}/beat" }}"""
        venue = load_venue(crowded_venue(tmp_path / "v.toml", GATE, more))
        with stepped_station(counter, scenes, log, 1) as (station, _):
            station.watch(venue)
            station.clock.passes(3)
            assert (told(stewards), mails, stewards.asked.count("/beat")) == (
                ["Critical: gate › barrier"],
                [],
                1,
            )
            assert "people, capacity 5. Since 20:00:0" in stewards.taken[0]["message"]
            assert not stewards.taken[0]["attachments"]
            station.clock.passes(10)
            assert told(stewards)[1:] == ["Still unanswered: Critical: gate › barrier"]
            (mail,) = mails
            assert mail["subject"] == "Unanswered: Critical: gate › barrier"
            assert "image/jpeg" in [each.get_content_type() for each in mail.walk()]
            answers += [503] * 99
            station.acknowledge(*station.snapshot().alarms.raised.values(), "Control", "Gates opened")
            station.clock.passes(4)
            assert [each.place.name for each in station.snapshot().alarms.raised] == [
                "Messages to stewards",
                "gate",
            ]
        answers.clear()
        with stepped_station(counter, scenes, log, 1, SteppedClock(start_s=FRIDAY_EVENING_S + 300)) as (
            station,
            _,
        ):
            station.watch(
                venue.with_camera(
                    venue.cameras[0].changed(zones=[venue.cameras[0].zones[0].changed(capacity=900)]), "gate"
                )
            )
            station.clock.passes(5)
    assert told(stewards)[2:] == ["LATE: Acknowledged: gate › barrier", "Ended: gate › barrier"]
    assert "Control has it at 20:00 (Gates opened)" in stewards.taken[2]["message"]
    with open_archive(log) as archive:
        page = report_page(archive, None)
    assert "Messages sent" in page
    assert "LATE: Acknowledged" in page
    assert not any(b"venue.example" in each.read_bytes() for each in log.rglob("*") if each.is_file())


def test_ten_cameras_lost_within_seconds_are_one_message(counter, crowd_frames):
    scenes = dict.fromkeys("abcdefghij", playing([each[:96, :128] for each in crowd_frames]))
    with receiver() as stewards, stepped_station(counter, scenes, frame_every_s=1) as (station, _):
        venue = venue_from([f"rtsp://camera.example/{each}" for each in scenes])
        station.watch(venue.changed(receivers=[{"name": "stewards", "url": as_json(stewards)}]))
        station.clock.passes(1)
        for name in scenes:
            scenes[name] = OFFLINE
            station.clock.passes(0.3)
        station.clock.passes(15)
    assert told(stewards) == ["Lost sight: 10 places"]


def test_a_name_brings_no_markup_or_mention_into_a_chat():
    with receiver() as chat:
        sender = Sender(Receiver(name="chat", url=chat.url.replace("http", "mmost") + "/" + "a" * 26))
        sender.send("@everyone <!channel>", "[here](https://x.example) *now* @all")
    assert not any(each in chat.taken[0]["text"] for each in ("@everyone", "@all", "<!", "](", "*"))
    assert "channel" in chat.taken[0]["text"]
