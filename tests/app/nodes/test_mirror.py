"""A node's real alarms and a watcher's, joined by messages that a test can lose."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.alarms.events import Change, Subject, in_brief
from crowdgauge.alarms.kinds import Kind
from crowdgauge.alarms.state import Alarms
from crowdgauge.nodes.messages import AlarmEvent, Readings
from crowdgauge.nodes.mirror import Mirror, obey
from crowdgauge.readings import Level, Place
from crowdgauge.venue.model import EMPTY_VENUE
from tests.rigs.readings import reading
from tests.rigs.stepped import SteppedClock

NODE = EMPTY_VENUE.changed(alarms={"dwell_s": 0, "clear_s": 1})
WATCHER = EMPTY_VENUE.changed(mqtt={"broker": "mqtt://127.0.0.1", "watch": ["north"]})
THERE, HERE = (
    Subject(Kind.CROWD, Place("gate", "barrier")),
    Subject(Kind.CROWD, Place("gate", "barrier", "north")),
)
CALM, WARNING, CRITICAL = 10, 95, 120


class Pair:
    def __init__(self, clock_ahead_s=0):
        self.clock, self.node_clock = SteppedClock(0), SteppedClock(clock_ahead_s)
        self.recent, self.commands, self.story, self.now_s = [], [], [], 1.8e9
        self.clock.now_s = self.node_clock.now_s = self.now_s
        self.node = Alarms(self.node_clock, self.recent.append)
        self.start_watcher()

    def start_watcher(self):
        self.watcher = Alarms(self.clock, self.story.append)
        self.watcher.restore(replace(each, subject=each.subject.as_recorded()) for each in self.story)
        self.watcher.update([], WATCHER)
        self.mirror = Mirror("north", self.watcher, self.commands.append, self.now_s)

    def goes(self, *counts, linked=True):
        for count in counts:
            self.now_s = self.clock.now_s = self.node_clock.now_s = self.now_s + 5
            while self.commands and linked:
                obey(self.node, self.commands.pop(0)[1])
            self.commands.clear()
            self.node.update([reading(THERE.place, count, limits={"count": (70, 90, 100)})], NODE)
            if linked:
                told = {"standing": in_brief(self.node.state().standing), "recent": self.recent}
                message = Readings(
                    version=1,
                    node="north",
                    run="1",
                    time=datetime.fromtimestamp(self.node_clock.unix_s(), UTC),
                    uptime_s=0,
                    readings=(),
                    **{key: tuple(map(AlarmEvent.of, events)) for key, events in told.items()},
                )
                self.mirror.follow(message, self.now_s)
        return self

    def acknowledge(self):
        self.mirror.ask(self.watcher.acknowledge(self.watcher.alarm(HERE), "Control", "on my way"))
        return self

    def changes(self):
        return [each.change for each in self.story]


@pytest.mark.parametrize("clock_ahead_s", [0, -86400, 86400])
def test_an_alarm_sounds_at_the_watcher_in_its_own_time_and_the_answer_reaches_the_node(clock_ahead_s):
    pair = Pair(clock_ahead_s).goes(CALM, WARNING)
    assert (pair.watcher.alarm(HERE).raised_s, pair.watcher.state().soundings) == (pair.now_s, 1)
    pair.acknowledge().goes(WARNING, WARNING)
    assert pair.node.alarm(THERE).acknowledged_by == "Control"
    pair.goes(CRITICAL, CALM)
    assert pair.changes() == [Change.RAISED, Change.ACKNOWLEDGED, Change.ESCALATED, Change.CLEARED]
    assert pair.watcher.state().soundings == 2


def test_an_alarm_that_came_and_went_without_the_broker_is_in_the_watchers_history():
    pair = Pair().goes(CALM).goes(CRITICAL, CALM, linked=False).goes(CALM, CALM)
    assert pair.changes() == [Change.RAISED, Change.CLEARED]


def test_an_answer_waits_for_the_node():
    pair = Pair().goes(WARNING).acknowledge().goes(WARNING, linked=False).goes(WARNING, WARNING)
    assert pair.node.alarm(THERE).acknowledged_by == "Control"
    assert pair.changes() == [Change.RAISED, Change.ACKNOWLEDGED]


@pytest.mark.parametrize("meanwhile", [(CRITICAL,), (CALM, WARNING)])
@pytest.mark.parametrize("forgotten", [False, True])
def test_an_answer_does_not_silence_a_later_or_worse_alarm(meanwhile, forgotten):
    pair = Pair().goes(WARNING).goes(*meanwhile, linked=False).acknowledge()
    if forgotten:
        pair.recent.clear()
    pair.goes(meanwhile[-1], meanwhile[-1])
    assert (pair.node.alarm(THERE).acknowledged_by, pair.watcher.alarm(HERE).acknowledged_by) == (None, None)


def test_a_restarted_watcher_goes_on_with_the_same_alarm():
    pair = Pair().goes(WARNING).acknowledge().goes(WARNING, WARNING)
    pair.start_watcher()
    assert pair.goes(WARNING).changes() == [Change.RAISED, Change.ACKNOWLEDGED]


def test_a_zone_that_swings_all_day_does_not_lengthen_the_message():
    pair = Pair().goes(WARNING, *[CRITICAL, 85] * 30)
    assert [each.change for each in in_brief(pair.node.state().standing)] == [
        Change.RAISED,
        Change.ESCALATED,
        Change.EASED,
    ]
    assert Change.CLEARED not in pair.changes()


def test_shelving_is_done_by_the_node():
    pair = Pair(3600).goes(WARNING)
    pair.mirror.ask(pair.watcher.shelve(HERE, 900, "Control"))
    assert pair.watcher.alarm(HERE).level is Level.WARNING
    (shelf,) = pair.goes(WARNING).watcher.state().shelves
    assert (shelf.until_s, pair.watcher.alarm(HERE), pair.node.alarm(THERE)) == (pair.now_s + 900, None, None)
    pair.mirror.ask(pair.watcher.unshelve(HERE))
    assert pair.goes(WARNING).watcher.alarm(HERE)


_STEP = st.tuples(st.sampled_from([CALM, WARNING, CRITICAL]), st.booleans(), st.sampled_from("--afr"))


@given(st.lists(_STEP, max_size=25))
def test_whatever_is_lost_both_sides_come_to_agree_and_then_rest(steps):
    pair, count = Pair(), CALM
    for count, linked, act in steps:
        pair.goes(count, linked=linked)
        if act == "a" and pair.watcher.alarm(HERE):
            pair.acknowledge()
        elif act == "f":
            pair.recent.clear()
        elif act == "r":
            pair.start_watcher()
    told = len(pair.goes(count, count).story)
    pair.goes(count)
    there, here = (
        [(each.level, each.acknowledged_by) for each in side.state().raised.values()]
        for side in (pair.node, pair.watcher)
    )
    assert (here, len(pair.story)) == (there, told)
