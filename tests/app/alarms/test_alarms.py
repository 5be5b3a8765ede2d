from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.alarms.events import Change, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.alarms.state import Alarms
from crowdgauge.alarms.steady_levels import SteadyLevels
from crowdgauge.readings import FIGURES, Level, Place, Status, worst
from crowdgauge.venue.hours import Hours
from crowdgauge.venue.model import EMPTY_VENUE
from crowdgauge_engine.errors import UserError
from tests.rigs.readings import reading
from tests.rigs.stepped import FRIDAY_EVENING_S, SteppedClock

STEP_S, STANDING = 0.25, {"density": (2, 4, 5)}
CROWD, SIGHT = Subject(Kind.CROWD, Place("gate", "barrier")), Subject(Kind.SIGHT, Place("gate", "all"))


class Evening:
    """Feeds the alarms one camera with one zone, on a clock of its own."""

    def __init__(self, venue=EMPTY_VENUE):
        self.clock, self.venue, self.events = SteppedClock(), venue, []
        self.alarms = Alarms(self.clock, self.events.append)

    def goes(self, density, seconds=STEP_S, camera=None):
        """A `density` that is a status is the zone's, and the camera's too unless that is given."""
        known = not isinstance(density, Status)
        camera = camera or (Status.OK if known else density)
        readings = [
            reading(("gate", "all"), 99 if camera is Status.OK else camera),
            reading(CROWD.place, *((10 * density, density) if known else (density,)), limits=STANDING),
            reading(("gate", "bar"), 9 if camera is Status.OK else camera),
        ]
        for _ in range(round(seconds / STEP_S)):
            self.clock.now_s += STEP_S
            self.alarms.update(readings, self.venue)
        return self

    def story(self, subject=CROWD):
        return [(each.change, each.level) for each in self.events if each.subject == subject]

    def alarm(self, subject=CROWD):
        return self.alarms.alarm(subject)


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
def test_a_noisy_signal_just_over_a_limit_raises_one_alarm_and_never_flaps(seed, limit, noise):
    evening = Evening()
    for density in np.random.default_rng(seed).normal(limit * (1 + noise / 2), noise * limit, 600):
        evening.goes(max(density, 0))
    changes = [change for change, _ in evening.story()]
    assert changes in ([Change.RAISED], [Change.RAISED, Change.ESCALATED])


@given(st.integers(0, 999), st.sampled_from([4, 5]), st.floats(0.01, 0.15))
def test_a_raised_alarm_stands_through_any_noise_around_its_limit(seed, limit, noise):
    evening = Evening().goes(limit, 5)
    for density in np.random.default_rng(seed).normal(limit, noise * limit, 600):
        evening.goes(max(density, 0))
    assert [change for change, _ in evening.story()] == [Change.RAISED]


def test_a_limited_figure_that_is_unknown_by_itself_is_no_calm():
    evening, limits = Evening(), {"speed": (0.8, 0.4, 0.2)}
    for speed, shown, raised in [
        (1, Level.NORMAL, None),
        (0.1, Level.CRITICAL, Level.CRITICAL),
        (Status.DARK, Level.UNKNOWN, Level.CRITICAL),
        (1, Level.NORMAL, None),
    ]:
        now = reading(CROWD.place, 50, *[None] * ([*FIGURES].index("speed") - 1), speed, limits=limits)
        for _ in range(60):
            evening.clock.now_s += 1
            evening.alarms.update([now], EMPTY_VENUE)
        assert (now.count, now.level, evening.alarm() and evening.alarm().level) == (50, shown, raised)


def test_short_spikes_raise_nothing_and_short_dips_delay_little():
    spiky, dipping = Evening(), Evening()
    for _ in range(7):
        spiky.goes(6, 2).goes(1, 8)
        dipping.goes(4.5, 1.75).goes(1)
    assert spiky.events == []
    assert dipping.events[0].unix_s - FRIDAY_EVENING_S < 7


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
    assert [each.subject for each in evening.alarms.state().raised.values()] == [
        Subject(Kind.SIGHT, Place("gate", "barrier"))
    ]


def test_it_sounds_again_if_ignored_or_worse_and_not_once_acknowledged():
    evening = Evening().goes(4.5, 5 + 65)
    assert evening.alarms.state().soundings == 3
    warning = evening.alarm()
    evening.alarms.acknowledge(warning, "Control", "watching it")
    assert evening.goes(4.5, 120).alarms.state().soundings == 3
    assert (evening.goes(5.5, 5).alarms.state().soundings, evening.alarm().acknowledged_by) == (4, None)
    with pytest.raises(UserError, match="critical meanwhile"):
        evening.alarms.acknowledge(warning, "Control")


def test_an_acknowledgement_of_an_alarm_that_has_cleared_does_not_silence_the_next():
    evening = Evening().goes(6, 5)
    first = evening.alarm()
    assert evening.goes(1, 16).alarm() is None
    with pytest.raises(UserError, match="raised anew"):
        evening.goes(6, 5).alarms.acknowledge(first, "Control")
    assert evening.alarm().acknowledged_by is None


@pytest.mark.parametrize(
    ("figures", "note"),
    [
        ((7, 0.4, 1), "7 people, capacity 6"),
        ((5.5, 0.4, 1), "6 people, limit 90% of capacity 6"),
        ((3, 4.4, 4.4), "3 people, 4.4 per m², limit 4"),
        ((3, 1, 6.2), "3 people, 6.2 per m² at the peak, limit 6"),
    ],
)
def test_an_alarm_says_which_limit_was_broken(figures, note):
    evening, limits = Evening(), dict(zip(FIGURES, [(4.2, 5.4, 6), (2, 4, 5), (3, 5, 6)], strict=False))
    for evening.clock.now_s in range(7):
        evening.alarms.update([reading(CROWD.place, *figures, limits=limits)], EMPTY_VENUE)
    assert evening.alarm().note == note


@given(st.integers(0, 999), st.sampled_from([2, 4, 5]))
def test_a_shown_level_rises_at_once_never_flaps_and_is_never_below_its_alarm(seed, limit):
    evening, levels, shown = Evening(), SteadyLevels(), []
    for density in [*np.random.default_rng(seed).normal(limit, 0.04 * limit, 400), *[0.5] * 130]:
        evening.goes(density)
        now, raised = (
            reading(CROWD.place, 9, density, limits=STANDING),
            evening.alarms.state().raised.values(),
        )
        shown.append(worst(now.level, levels.of([now], raised, evening.clock.now_s).get(CROWD.place)))
        assert shown[-1] is worst(shown[-1], now.level, evening.alarm() and evening.alarm().level)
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
        evening.alarms.shelve(subject, 100, "Control", "blackout")
    assert evening.goes(Status.DARK, 30).goes(4.5, 30).alarms.state().raised == {}
    assert evening.goes(5.5, 5).alarm().level is Level.CRITICAL
    with pytest.raises(UserError, match="cannot be shelved"):
        evening.alarms.shelve(CROWD, 100, "Control")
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
    evening.alarms.acknowledge(evening.alarm(), "Control")
    again.alarms.restore(evening.events)
    assert again.alarms.state().raised == {}
    assert again.goes(Status.CONNECTING).alarms.state().raised == evening.alarms.state().raised
    assert (again.events, again.alarms.state().soundings) == ([], 1)


def test_an_alarm_follows_its_zone_to_a_new_name_even_out_of_sight():
    evening = Evening().goes(6, 5)
    evening.alarms.acknowledge(evening.alarm(), "Control", "half an emoji \ud83d")
    evening.alarms.rename({CROWD.place: Place("gate", "pit")})
    evening.alarms.update([reading(("gate", "pit"), Status.DARK, limits={"count": (1, 2, 3)})], EMPTY_VENUE)
    (alarm,) = evening.alarms.state().raised.values()
    assert (alarm.subject.place.zone, alarm.level, alarm.acknowledged_by) == (
        "pit",
        Level.CRITICAL,
        "Control",
    )
    assert evening.alarms.state().soundings == 1
    assert evening.events[-1].note.encode() == b"half an emoji ?"


@pytest.mark.parametrize("step_s", [-7200, 7200])
def test_setting_the_clock_changes_neither_a_dwell_time_nor_the_length_of_a_shelving(step_s):
    evening = Evening().goes(1)
    evening.alarms.shelve(SIGHT, 60, "Control")
    evening.goes(4.5, 3).clock.start_s += step_s
    assert not evening.goes(4.5, 1).alarm()
    assert evening.goes(4.5, 2).alarm()
    assert evening.goes(4.5, 50).alarms.state().shelves
    assert not evening.goes(4.5, 5).alarms.state().shelves
