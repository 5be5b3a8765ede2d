from datetime import datetime, timedelta
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.alarms.desk import AlarmDesk, Moment
from crowdgauge.alarms.events import Change, Kind, Subject
from crowdgauge.alarms.steady_levels import SteadyLevels
from crowdgauge.reading import Level, Limits, Origin, Reading, Status, worst
from crowdgauge.venue.hours import Hours
from crowdgauge.venue.model import EMPTY_VENUE
from crowdgauge_engine.errors import UserError

FRIDAY_EVENING = datetime.fromisoformat("2027-01-01T20:00+01:00")
STEP_S = 0.25
CROWD, SIGHT = Subject(Kind.CROWD, "gate", "barrier"), Subject(Kind.SIGHT, "gate", "all")


class Evening:
    """Feeds a desk one camera with one zone, on a clock of its own."""

    def __init__(self, venue=EMPTY_VENUE):
        self.now_s, self.clock_s, self.venue, self.events = 0, 0, venue, []
        self.desk = AlarmDesk(
            lambda: Moment(self.now_s, FRIDAY_EVENING + timedelta(seconds=self.now_s + self.clock_s))
        )
        self.desk.listeners.append(self.events.append)

    def goes(self, density, seconds=STEP_S, camera=None):
        """A `density` that is a status is the zone's, and the camera's too unless that is given."""
        known = not isinstance(density, Status)
        status, camera = Status.OK if known else density, camera or (Status.OK if known else density)
        figures = (10 * density, density) if known else ()
        readings = [
            Reading("gate", "all", camera, "m", Origin.LIVE, 99 if camera is Status.OK else None),
            Reading("gate", "barrier", status, "m", Origin.LIVE, *figures, limits=Limits(density=(2, 4, 5))),
            Reading("gate", "bar", camera, "m", Origin.LIVE, 9 if camera is Status.OK else None),
        ]
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            self.desk.update(readings, self.venue)
        return self

    def story(self, subject=CROWD):
        return [(each.change, each.level) for each in self.events if each.subject == subject]

    def alarm(self, subject=CROWD):
        return next((each for each in self.desk.alarms() if each.subject == subject), None)


def test_a_surge_is_one_alarm_that_waits_escalates_eases_and_clears():
    evening = Evening().goes(3.9, 60).goes(4.2, 4.75)
    assert evening.events == []
    assert evening.goes(4.2).alarm().level is Level.WARNING
    evening.goes(5.5, 5).goes(4.6, 60)
    assert evening.alarm().level is Level.CRITICAL
    evening.goes(4.2, 15).goes(3.7, 60).goes(1, 15)
    changes = (Change.RAISED, Change.ESCALATED, Change.EASED, Change.CLEARED)
    assert evening.story() == list(
        zip(changes, (Level.WARNING, Level.CRITICAL, Level.WARNING, Level.WARNING), strict=True)
    )


@given(st.integers(0, 999), st.sampled_from([4, 5]), st.floats(0.01, 0.15))
def test_a_noisy_signal_at_a_limit_raises_one_alarm_and_never_flaps(seed, limit, noise):
    evening = Evening()
    for density in np.random.default_rng(seed).normal(limit, noise * limit, 600):
        evening.goes(max(density, 0))
    changes = [change for change, _ in evening.story()]
    assert changes[:1] == [Change.RAISED] or noise > 0.1
    assert changes in ([], [Change.RAISED], [Change.RAISED, Change.ESCALATED])


def test_short_spikes_raise_nothing_and_short_dips_delay_little():
    spiky, dipping = Evening(), Evening()
    for _ in range(7):
        spiky.goes(6, 2).goes(1, 8)
        dipping.goes(4.5, 1.75).goes(1)
    assert spiky.events == []
    assert dipping.events[0].unix_s - FRIDAY_EVENING.timestamp() < 7


@given(
    st.lists(
        st.tuples(
            st.sampled_from([each for each in Status if each is not Status.OK]) | st.just(0.5),
            st.integers(1, 14),
        ),
        max_size=12,
    )
)
def test_losing_sight_never_clears_an_alarm(spells):
    evening = Evening().goes(6, 5)
    for spell, seconds in spells:
        evening.goes(spell, seconds).goes(Status.OFFLINE)
    assert evening.alarm().level is Level.CRITICAL


def test_a_lost_camera_is_one_alarm_even_if_it_keeps_coming_back_and_a_dark_zone_is_its_own():
    evening = Evening().goes(Status.CONNECTING, 15).goes(1, 20)
    assert evening.events == []
    for _ in range(20):
        evening.goes(Status.OFFLINE, 3).goes(1, 3)
    assert [(each.subject, each.change) for each in evening.events] == [(SIGHT, Change.RAISED)]
    evening.goes(Status.DARK, 20, camera=Status.OK)
    assert [each.subject for each in evening.desk.alarms()] == [Subject(Kind.SIGHT, "gate", "barrier")]


def test_it_sounds_again_if_ignored_or_worse_and_not_once_acknowledged():
    evening = Evening().goes(4.5, 5 + 65)
    assert evening.desk.soundings == 3
    warning = evening.alarm()
    evening.desk.acknowledge(warning, "Control", "watching it")
    assert evening.goes(4.5, 120).desk.soundings == 3
    assert (evening.goes(5.5, 5).desk.soundings, evening.alarm().acknowledged_by) == (4, None)
    with pytest.raises(UserError, match="critical meanwhile"):
        evening.desk.acknowledge(warning, "Control")


def test_an_acknowledgement_of_an_alarm_that_has_cleared_does_not_silence_the_next():
    evening = Evening().goes(6, 5)
    first = evening.alarm()
    assert evening.goes(1, 16).alarm() is None
    with pytest.raises(UserError, match="raised anew"):
        evening.goes(6, 5).desk.acknowledge(first, "Control")
    assert evening.alarm().acknowledged_by is None


@pytest.mark.parametrize(
    ("figures", "note"),
    [
        ((7, 0.4, 1), "7 people, capacity 6"),
        ((5.5, 0.4, 1), "6 people, limit 90% of capacity 6"),
        ((3, 4.4, 4.4), "3 people, 4.4 per m², limit 4"),
        ((3, 1, 6.2), "3 people, peak 6.2 per m², limit 6"),
    ],
)
def test_an_alarm_says_which_limit_was_broken(figures, note):
    evening, limits = Evening(), Limits((4.2, 5.4, 6), (2, 4, 5), (3, 5, 6))
    for evening.now_s in range(7):
        evening.desk.update(
            [Reading(*CROWD.place, Status.OK, "m", Origin.LIVE, *figures, limits)], EMPTY_VENUE
        )
    assert evening.alarm().note == note


@given(st.integers(0, 999), st.sampled_from([2, 4, 5]))
def test_a_shown_level_rises_at_once_never_flaps_and_is_never_below_its_alarm(seed, limit):
    evening, levels, shown = Evening(), SteadyLevels(), []
    for density in [*np.random.default_rng(seed).normal(limit, 0.04 * limit, 400), *[0.5] * 130]:
        evening.goes(density)
        reading = Reading(
            *CROWD.place, Status.OK, "m", Origin.LIVE, 9, density, limits=Limits(density=(2, 4, 5))
        )
        shown.append(levels.of([reading], evening.desk.alarms(), evening.now_s)[0].level)
        assert shown[-1] is worst(shown[-1], reading.level, evening.alarm() and evening.alarm().level)
    assert len(list(groupby(shown))) <= 4
    assert shown[-1] is Level.NORMAL


def test_a_dark_night_is_no_incident_but_a_crowd_out_of_hours_is():
    evening = (
        Evening(EMPTY_VENUE.changed(hours=Hours(fri="18:00-20:01, 20:10-23:00")))
        .goes(1, 70)
        .goes(Status.DARK, 400)
    )
    assert evening.events == []
    assert evening.goes(6, 5).alarm()
    assert evening.goes(Status.DARK, 135).alarm(SIGHT)


def test_shelving_is_timed_and_recorded_and_a_critical_crowd_breaks_through():
    evening = Evening().goes(4.5, 5).goes(Status.DARK, 5)
    for subject in (CROWD, SIGHT):
        evening.desk.shelve(subject, 100, "Control", "blackout")
    assert evening.goes(Status.DARK, 30).goes(4.5, 30).desk.alarms() == []
    assert evening.goes(5.5, 5).alarm().level is Level.CRITICAL
    with pytest.raises(UserError, match="cannot be shelved"):
        evening.desk.shelve(CROWD, 100, "Control")
    evening.goes(Status.DARK, 45)
    assert [change for change, _ in evening.story(SIGHT)] == [
        Change.RAISED,
        Change.SHELVED,
        Change.CLEARED,
        Change.UNSHELVED,
        Change.RAISED,
    ]


def test_the_events_alone_restore_the_alarms():
    evening, again = Evening().goes(4.5, 5).goes(Status.DARK, 5), Evening()
    evening.desk.acknowledge(evening.alarm(), "Control")
    again.desk.restore(evening.events)
    assert again.desk.alarms() == []
    assert again.goes(Status.CONNECTING).desk.alarms() == evening.desk.alarms()
    assert (again.events, again.desk.soundings) == ([], 1)


def test_an_alarm_follows_its_zone_to_a_new_name_even_out_of_sight():
    evening = Evening().goes(6, 5)
    evening.desk.acknowledge(evening.alarm(), "Control", "half an emoji \ud83d")
    evening.desk.rename({CROWD.place: ("gate", "pit")})
    evening.desk.update(
        [Reading("gate", "pit", Status.DARK, "m", Origin.LIVE, limits=Limits((1, 2, 3)))], EMPTY_VENUE
    )
    (alarm,) = evening.desk.alarms()
    assert (alarm.subject.zone, alarm.level, alarm.acknowledged_by) == ("pit", Level.CRITICAL, "Control")
    assert evening.desk.soundings == 1
    assert evening.events[-1].note.encode() == b"half an emoji ?"


@pytest.mark.parametrize("step_s", [-7200, 7200])
def test_setting_the_clock_changes_neither_a_dwell_time_nor_the_length_of_a_shelving(step_s):
    evening = Evening().goes(1)
    evening.desk.shelve(SIGHT, 60, "Control")
    evening.goes(4.5, 3).clock_s = step_s
    assert not evening.goes(4.5, 1).alarm()
    assert evening.goes(4.5, 2).alarm()
    assert evening.goes(4.5, 50).desk.shelves()
    assert not evening.goes(4.5, 5).desk.shelves()
