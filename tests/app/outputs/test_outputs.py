"""Webhooks, metrics and the health check."""

import json
from contextlib import closing

import psutil

from crowdgauge.outputs.delivery import Delivery
from crowdgauge.outputs.webhook import WebhookOutput
from crowdgauge.records.outbox import Outbox
from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.venue.links import Webhook
from crowdgauge.venue.loading import camera_for, load_venue, venue_from
from crowdgauge.venue.model import EMPTY_VENUE
from tests.rigs.program import crowded_venue, free_port, get, metrics, recorded, started, wait_for
from tests.rigs.receiver import receiver
from tests.rigs.stepped import SteppedClock, stepped_station


def notice(number, zone):
    return json.dumps({"id": number, "kind": "crowd", "camera": "gate", "zone": zone})


def test_a_webhook_is_retried_in_order_follows_no_redirect_and_drops_nothing(counter):
    outbox = Outbox()
    with receiver([503, 302, 200, 400]) as server:
        output, station = (
            WebhookOutput(Webhook(url=f"{server.url}/hunter?ü"), None),
            Station(counter, clock=SteppedClock()),
        )
        for number, zone in enumerate("aaab"):
            outbox.put(output.key, notice(number, zone))
        with closing(Delivery(outbox, output, "Webhook 1", station)) as delivery:
            station.clock.passes(0.5)
            assert output.refusal == "The webhook at 127.0.0.1 refuses alarms (HTTP 503)."
            station.clock.passes(30)
            assert (outbox.waiting(output.key), delivery.stuck) == ([], False)
    # The refused one holds up none, and the latest word about its zone still comes last.
    assert [each["id"] for each in server.taken] == [0, 2, 3, 1, 2]
    assert server.asked == ["/hunter?%C3%BC"] * 8


def test_an_alarm_that_cannot_be_delivered_is_an_alarm_that_names_the_receiver(counter):
    answers = [400] * 1000
    with receiver(answers) as refusing, receiver() as sound, stepped_station(counter) as (station, _):
        hooks = [{"url": sound.url}, {"url": f"{refusing.url}/hunter"}]
        station.watch(EMPTY_VENUE.changed(webhooks=hooks, alarms={"dwell_s": 1, "clear_s": 1}))
        station.test_alarm()
        station.clock.passes(5)
        (fault,) = [each for each in sound.taken if each["kind"] == "fault"]
        assert fault["camera"] == "Webhook 2"
        assert fault["note"] == "The webhook at 127.0.0.1 refuses alarms (HTTP 400)."
        answers.clear()
        station.clock.passes(40)
    assert [(each["kind"], each["change"]) for each in refusing.taken] == [
        ("test", "raised"),
        ("fault", "raised"),
        ("fault", "cleared"),
    ]


def test_metrics_leave_an_unknown_out_and_a_receiver_that_hangs_delays_nothing(rtsp_camera, tmp_path):
    port = free_port()
    with receiver([None]) as hanging, receiver() as sound:
        links = f"""metrics = {{ port = {port} }}
            webhook = [{{ url = "{hanging.url}/hunter" }}, {{ url_env = "CROWDGAUGE_HOOK" }}]"""
        venue = crowded_venue(tmp_path / "v.toml", rtsp_camera.url(), links)
        with started("record", venue, "--log", tmp_path, env={"CROWDGAUGE_HOOK": sound.url}) as node:
            wait_for(lambda: any(each["level"] == "critical" for each in sound.taken) and hanging.asked)
            listening = [each.laddr for each in psutil.Process(node.pid).net_connections() if not each.raddr]
            assert listening == [("127.0.0.1", port)]
            counted = "SELECT * FROM readings WHERE zone = 'barrier' AND status = 'ok'"
            wait_for(lambda: len(recorded(tmp_path, counted)) >= 5, 8)
            figures = metrics(port)
            assert (figures["crowdgauge_zone_known"], figures["crowdgauge_zone_level"]) == (1, 3)
            assert figures["crowdgauge_zone_people"] > 5
            assert get(port, "/health") == (200, '{"healthy": true, "ailing": []}')
            rtsp_camera.kill()
            wait_for(lambda: metrics(port) == {"crowdgauge_zone_known": 0})
            status, body = get(port, "/health")
            assert (status, "zones" in json.loads(body)["ailing"]) == (503, True)
            node.terminate()
            assert "hunter" not in node.communicate(timeout=5)[0]


def test_a_replay_beside_a_live_camera_calls_nobody_out(counter, crowd_video, tmp_path):
    with receiver() as server, running(Station(counter)) as (station, _):
        venue = load_venue(
            crowded_venue(tmp_path / "v.toml", crowd_video, f'webhook = [{{ url = "{server.url}" }}]')
        )
        dead = camera_for(venue_from(["rtsp://127.0.0.1:9/dead"]).cameras[0].source)
        station.watch(venue.with_camera(dead))
        wait_for(
            lambda: {each.origin for each in station.snapshot().alarms.raised.values()} == {"live", "replay"}
        )
        station.test_alarm()
        wait_for(lambda: server.taken and server.taken[-1]["kind"] == "test")
    assert {each["origin"] for each in server.taken} == {"live"}
