"""Webhooks, metrics and the health check."""

import http.client
import json
from contextlib import closing

import psutil
from prometheus_client.parser import text_string_to_metric_families

from crowdgauge.links.courier import Courier
from crowdgauge.links.webhook import WebhookLink
from crowdgauge.records.outbox import Outbox
from crowdgauge.service.station import running_station
from crowdgauge.venue.links import Webhook
from crowdgauge.venue.loading import camera_for, load_venue, venue_from
from tests.rigs.program import crowded_venue, free_port, recorded, started, wait_for
from tests.rigs.receiver import receiver


def get(port, path):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as link:
        link.request("GET", path)
        answer = link.getresponse()
        return answer.status, answer.read().decode()


def metrics(port):
    samples = (
        each for family in text_string_to_metric_families(get(port, "/metrics")[1]) for each in family.samples
    )
    return {each.name: each.value for each in samples if each.labels.get("zone") == "barrier"}


def test_a_webhook_is_retried_in_order_and_follows_no_redirect():
    outbox = Outbox()
    with receiver([503, 302, 200, 400]) as server:
        link = WebhookLink(Webhook(url=f"{server.url}/hunter?ü"))
        with closing(Courier(outbox, "hook", link.deliver, 1)):
            for number in range(3):
                outbox.put("hook", str(number))
            assert wait_for(lambda: link.problem) == "The webhook at 127.0.0.1 refuses alarms (HTTP 503)."
            wait_for(lambda: server.taken == [0, 2] and link.problem is None)
    assert server.asked == ["/hunter?%C3%BC"] * 5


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
    with receiver() as server, running_station(counter, None, 0) as station:
        venue = load_venue(
            crowded_venue(tmp_path / "v.toml", crowd_video, f'webhook = [{{ url = "{server.url}" }}]')
        )
        dead = camera_for(venue_from(["rtsp://127.0.0.1:9/dead"]).cameras[0].source)
        station.monitor.watch(venue.with_camera(dead))
        wait_for(lambda: {each.origin for each in station.monitor.desk.alarms()} == {"live", "replay"})
        station.monitor.desk.test()
        wait_for(lambda: server.taken and server.taken[-1]["kind"] == "test")
    assert {each["origin"] for each in server.taken} == {"live"}
