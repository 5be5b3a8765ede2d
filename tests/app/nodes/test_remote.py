import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.nodes.messages import Heard
from crowdgauge.nodes.remote import RemoteNode
from crowdgauge.readings import MAX_AGE_S, Level, Place, Status
from crowdgauge.station.station import Station
from crowdgauge.venue.model import EMPTY_VENUE
from tests.rigs.simulated_node import message, zone
from tests.rigs.stepped import SteppedClock


def hear(node, now_s, uptime_s, *readings, **more):
    node.hear(Heard.parse(message(uptime_s, list(readings), **more), "north"), now_s)


def shown(node, now_s):
    return [(each.status, each.count) for each in node.readings(now_s)]


@pytest.fixture
def node():
    """Live at 101 s."""
    made = RemoteNode("north")
    hear(made, 100, 7)
    hear(made, 101, 8)
    return made


@pytest.mark.parametrize("clock_ahead_s", [0, -86400, 86400])
def test_a_node_is_live_while_it_sends_and_unknown_when_silent_whatever_its_clock_says(clock_ahead_s):
    node = RemoteNode("north")
    for second in range(3):
        hear(node, 100 + second, second, zone(count=95), clock_ahead_s=clock_ahead_s)
    (reading,) = node.readings(102.5)
    assert (reading.place, reading.count, reading.level) == (
        Place("gate", "barrier", "north"),
        95,
        Level.WARNING,
    )
    assert shown(node, 105.1) == [(Status.OFFLINE, None)]
    assert node.readings(105.1)[0].level is Level.UNKNOWN


def test_one_old_message_or_a_burst_of_them_is_not_live():
    node = RemoteNode("north")
    for second in range(20):
        hear(node, 100 + second / 1000, second)
    assert shown(node, 100.1) == [(Status.CONNECTING, None)]


def test_an_old_message_does_not_displace_a_live_node(node):
    hear(node, 101.1, 900, zone(count=1), run="yesterday")
    with pytest.raises(ValueError, match="before"):
        hear(node, 101.2, 7, zone(count=2))
    assert shown(node, 101.3) == [(Status.OK, 30)]


@given(st.lists(st.floats(0, 2.5), min_size=1, max_size=12), st.floats(0, 3), st.floats(0, 4))
def test_no_number_is_older_than_three_seconds_however_late_it_comes(extra_delays_s, age_s, waited_s):
    node, delay_s = RemoteNode("north"), 0
    hear(node, 100, 0)
    for second, extra_s in enumerate(extra_delays_s, 1):
        delay_s += extra_s
        hear(node, 100 + second + delay_s, second, zone(age_s=age_s))
    (reading,) = node.readings(100 + second + delay_s + waited_s)
    truly_s = age_s + delay_s + waited_s
    if reading.count is None:
        assert truly_s > MAX_AGE_S - 0.25
    else:
        assert truly_s <= MAX_AGE_S + 0.05


def test_a_restarted_node_is_live_again_but_two_of_one_name_are_not(node):
    hear(node, 102, 0, zone(count=5), run="second")
    hear(node, 103, 1, zone(count=5), run="second")
    assert shown(node, 103) == [(Status.OK, 5)]
    hear(node, 104, 11)
    assert shown(node, 104) == [(Status.ERROR, None)]


@pytest.fixture
def watcher(counter):
    station = Station(counter, clock=SteppedClock())
    station.watch(EMPTY_VENUE.changed(mqtt={"broker": "mqtt://broker.example", "watch": ["north"]}))
    return station


def changed(**changes):
    return message(1, [zone() | changes])


def with_event(**changes):
    event = {"id": "1", "time": "2027-01-01T00:00Z", "kind": "crowd", "camera": "gate", "zone": "barrier"}
    return message(
        1, standing=[event | {"change": "raised", "level": "critical", "origin": "live"} | changes]
    )


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff\x00",
        b"[" * 5000,
        b"null",
        message(1)[:-9],
        message(1) + b" " * 2**20,
        message(1, node="south"),
        message(1, version=2),
        message(1, [zone(), zone()]),
        changed(count=float("nan")),
        changed(count=-1),
        changed(count="30"),
        changed(count=None),
        changed(status="offline"),
        changed(age_s=None),
        changed(level="critical"),
        changed(limits={"density": [2, 4, 5]}),
        changed(limits={}),
        changed(limits={"count": [0, 0, 0]}, level="critical"),
        changed(camera="two\nlines"),
        with_event(level=None),
        with_event(change="shelved"),
    ],
    ids=lambda _: "",
)
def test_a_malformed_message_is_dropped_and_counted(watcher, payload):
    watcher.hear("north", "readings", payload, False)
    assert watcher.snapshot().nodes.dropped == 1
    watcher.hear(
        "north",
        "readings",
        json.dumps(json.loads(with_event()) | {"later": 1, "uptime_s": 2}).encode(),
        False,
    )
    assert watcher.snapshot().nodes.dropped == 1
    assert watcher.snapshot().nodes.notes == ("Malformed messages dropped: 1.",)


def test_what_a_later_release_adds_costs_nothing_that_is_understood(node):
    limits = {"count": [70, 90, 100], "speed_m_s": [3, 2, 1]}
    later = [
        zone() | {"zone": "plain", "speed_m_s": 0.4},
        zone() | {"zone": "jammed", "limits": limits, "level": "critical"},
        zone() | {"zone": "flooded", "status": "flooded"},
        zone() | {"zone": "graver", "level": "emergency"},
        zone() | {"zone": "contradictory", "count": -1},
    ]
    hear(node, 102, 9, *later)
    assert [(each.count, each.level) for each in node.readings(102)] == [
        (30, Level.NORMAL),
        (30, Level.CRITICAL),
        (None, Level.UNKNOWN),
        (30, Level.UNKNOWN),
        (None, Level.UNKNOWN),
    ]


def test_an_unknown_kind_of_alarm_sounds_and_is_answered_by_its_own_name(watcher):
    standing = [
        *json.loads(with_event(kind="counter_flow", level="emergency"))["standing"],
        *json.loads(with_event(kind="counter_flow", change="reminded"))["standing"],
    ]
    for uptime_s in (1, 2):
        watcher.hear("north", "readings", message(uptime_s, standing=standing), False)
        watcher.clock.passes(1)
    (alarm,) = watcher.snapshot().alarms.raised.values()
    assert (alarm.subject.kind.headline(alarm.level), alarm.level) == ("Counter flow", Level.CRITICAL)
    assert (
        watcher.snapshot().alarms.soundings,
        watcher.snapshot().nodes.dropped,
        watcher.snapshot().nodes.readings[0].count,
    ) == (1, 0, 30)
    watcher.acknowledge(alarm, "Control")
    assert json.loads(watcher.take_commands()[0][1].model_dump_json())["kind"] == "counter_flow"
