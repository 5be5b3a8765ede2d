import re
import signal

import pytest

from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.venue.loading import load_venue
from crowdgauge.venue.model import EMPTY_VENUE
from crowdgauge_engine.errors import UserError
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.program import crowded_venue, recorded, run, started, wait_for
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE, USER
from tests.rigs.simulated_node import message, zone


def test_a_node_publishes_numbers_and_names_over_tls_and_leaves_a_will(rtsp_camera, tmp_path):
    with Mosquitto(secured=True) as broker, broker.client() as client:
        mqtt = f"""[mqtt]
            broker = "{broker.url}"
            node = "north"
            user = "{USER}"
            password_env = "CROWDGAUGE_MQTT"
            ca_file = '{broker.ca_file}'"""
        venue, env = (
            crowded_venue(tmp_path / "v.toml", rtsp_camera.url(), mqtt),
            {"CROWDGAUGE_MQTT": PASSWORD},
        )
        with started("record", venue, "--log", tmp_path, env=env):
            crowd = wait_for(
                lambda: [each for each in client.heard("north/alarms") if each["kind"] == "crowd"]
            )[0]
            assert (crowd["node"], crowd["zone"], crowd["change"]) == ("north", "barrier", "raised")
            whole, barrier = wait_for(lambda: client.heard("readings"))[-1]["readings"]
            assert (whole["zone"], barrier["level"]) == ("all", "critical")
            assert barrier["count"] > 5
            rtsp_camera.kill()
            wait_for(lambda: client.heard("readings")[-1]["readings"][1]["status"] == "offline")
            barrier = client.heard("readings")[-1]["readings"][1]
            assert (barrier["count"], barrier["level"]) == (None, "unknown")
        wait_for(lambda: [each["online"] for each in client.heard("north/state")] == [True, False])
        assert not re.search(rf"{PASSWORD_CORE}|127\.0|rtsp|{tmp_path}", str(client.heard("")))
    assert PASSWORD_CORE not in (tmp_path / "diagnostics.log").read_text()


# paho leaves the socket of a failed handshake to the garbage collector.
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")
@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"user": "other"}, "refuses the user name or password"),
        ({"ca_file": None}, "certificate is not trusted"),
        ({"ca_file": "absent.pem"}, "absent.pem cannot be read"),
        ({"password_env": "CROWDGAUGE_UNSET"}, "CROWDGAUGE_UNSET is not set"),
    ],
)
def test_a_mistake_in_the_login_is_named(counter, monkeypatch, mistake, named):
    monkeypatch.setenv("CROWDGAUGE_MQTT", PASSWORD)
    with Mosquitto(secured=True) as broker, running(Station(counter)) as (station, _):
        login = {"user": USER, "password_env": "CROWDGAUGE_MQTT", "ca_file": str(broker.ca_file)} | mistake
        station.watch(EMPTY_VENUE.changed(mqtt={"broker": broker.url, "watch": ["north"], **login}))
        wait_for(lambda: named in station.snapshot().problems.get("Broker", ""))


def test_an_alarm_that_is_raised_while_the_broker_is_away_is_delivered(broker, tmp_path):
    mqtt = f'mqtt = {{ broker = "{broker.url}", node = "north" }}'
    broker.kill()
    with started(
        "record", crowded_venue(tmp_path / "v.toml", "rtsp://127.0.0.1:9/dead", mqtt), "--log", tmp_path
    ) as node:
        wait_for(lambda: recorded(tmp_path, "SELECT * FROM alarm_events"))
        node.send_signal(signal.SIGSTOP)  # Until the listener has subscribed.
        broker.start()
        with broker.client() as client:
            node.send_signal(signal.SIGCONT)
            assert (
                wait_for(lambda: client.heard("alarms"))[0]["text"]
                == "gate: lost sight alarm raised (offline)"
            )
            node.terminate()
            assert "127.0.0.1 is out of reach: connection refused" in node.communicate(timeout=10)[0]
            wait_for(lambda: client.heard("state")[-1]["online"] is False)


def test_a_retained_message_is_never_live_and_check_names_the_silent_node(broker, tmp_path):
    venue = tmp_path / "v.toml"
    venue.write_text(f'version = 1\nmqtt = {{ broker = "{broker.url}", watch = ["north"] }}')
    with broker.client() as client:
        client.publish("crowdgauge/north/readings", message(5, [zone()]), retain=True)
        for node in ("north", "south"):
            state = f'{{"version": 1, "node": "{node}", "online": true}}'
            client.publish(f"crowdgauge/{node}/state", state, retain=True)
        wait_for(lambda: client.heard("south/state"))
        with started("record", venue, "--log", tmp_path):
            checked = run("check", venue)
    assert checked.returncode == 1
    assert "north: The node has not been heard yet." in checked.stdout
    assert "not watched: south" in checked.stdout
    assert recorded(tmp_path, "SELECT count(*) FROM readings") == [(0,)]


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ('[mqtt]\nbroker = "broker.example"\nnode = "a"', "mqtts://host"),
        ('[mqtt]\nbroker = "mqtts://me:hunter@broker.example"\nnode = "a"', "only the host and port"),
        ('[mqtt]\nbroker = "mqtts://me:hunter#2@broker.example"\nnode = "a"', "mqtts://host"),
        ('[mqtt]\nbroker = "mqtts://broker.example"\nnode = "a/#"', "letters"),
        ('[mqtt]\nbroker = "mqtts://broker.example"', "node name"),
        (
            '[mqtt]\nbroker = "mqtts://broker.example"\nnode = "a"\npassword = "hunter"',
            "password: unknown key",
        ),
        ('[[webhook]]\nurl = "file:///hunter"', "https://host"),
        ('[[webhook]]\nurl_env = "HOME"', "CROWDGAUGE_"),
        ("[record]\nkeep_days = 0", "keep_days"),
    ],
)
def test_a_faulty_link_is_refused_by_name_without_its_secret(tmp_path, table, named):
    (tmp_path / "v.toml").write_text(f"version = 1\n{table}")
    with pytest.raises(UserError, match=named) as refusal:
        load_venue(tmp_path / "v.toml")
    assert "hunter" not in str(refusal.value)
