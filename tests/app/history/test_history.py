import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from crowdgauge.alarms.events import Change, Event, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.history.archive import Span, open_archive
from crowdgauge.history.export import export_csv
from crowdgauge.history.incidents import incidents
from crowdgauge.history.summary import summarise
from crowdgauge.readings import Level, Origin, Place, Status
from crowdgauge.records.log_folder import LogFolder
from crowdgauge.records.record import Row
from tests.rigs.program import logged_rows, run, table
from tests.rigs.readings import reading

START = datetime.fromisoformat("2026-03-01T19:30:00+00:00")
START_S = int(START.timestamp())
PLACE = Place("<script>alert(1)</script>", "=barrier")


@pytest.fixture
def log(tmp_path):
    """Ten minutes: a surge, a dark spell, a stop of the program, and then lower limits."""

    def row(second):
        limits = {"density": (2, 4, 5) if second < 500 else (1, 2, 3)}
        density = 5.5 if 100 <= second < 130 else 4.5 if 70 <= second < 160 else 0.5
        figures = (Status.DARK,) if 200 <= second < 260 else (10 * density, density)
        return Row(START + timedelta(seconds=second), reading(PLACE, *figures, limits=limits), True)

    def event(second, change, level, *more):
        return Event(START_S + second, Subject(Kind.CROWD, PLACE), change, Origin.LIVE, level, *more)

    with closing(LogFolder(tmp_path / "log")) as folder:
        folder.write(row(second) for second in range(600) if not 300 <= second < 420)
        folder.write(
            [
                event(75, Change.RAISED, Level.WARNING),
                event(105, Change.ESCALATED, Level.CRITICAL),
                event(
                    110,
                    Change.ACKNOWLEDGED,
                    Level.CRITICAL,
                    "<img src=x onerror=alert(1)> {{ 7 * 7 }}",
                    "A & <B>",
                ),
                event(175, Change.CLEARED, Level.CRITICAL),
            ]
        )
    return tmp_path / "log"


def test_the_summary_accounts_for_every_second(log):
    with open_archive(log) as archive:
        summary = summarise(archive, PLACE, archive.span)
    assert (summary.peaks["count"].value, summary.peaks["count"].unix_s - START_S) == (55, 100)
    assert list(summary.at_least_s.values()) == [420, 90, 90, 30]
    assert [(each.span.start_s - START_S, each.span.seconds, each.causes) for each in summary.blind] == [
        (200, 60, ("dark",)),
        (300, 120, ("not recorded",)),
    ]


def test_an_alarm_that_is_told_again_is_one_incident_whatever_its_notes_say():
    def event(second, change, zone, note=""):
        return Event(second, Subject(Kind.CROWD, Place("c", zone)), change, Origin.LIVE, Level.WARNING, note)

    events = [
        *(event(10, Change.RAISED, "old"), event(11, Change.RAISED, "other")),
        *(event(20, Change.CLEARED, "other", "renamed to a joke"), event(30, Change.CLEARED, "old")),
        *(
            event(10, Change.RAISED, "new"),
            event(40, Change.CLEARED, "new"),
            event(11.5, Change.RAISED, "new"),
        ),
        *(event(50, Change.CLEARED, "new"), event(51, Change.RAISED, "new")),
    ]
    found = [(each.subject.place.zone, each.start_s) for each in incidents(events, Span(0, 99), [])]
    assert found == [("other", 11), ("new", 11.5), ("new", 51)]


def test_a_zone_is_not_blind_before_it_was_drawn_or_after_it_was_removed(log):
    with closing(LogFolder(log)) as folder:
        new = reading((PLACE.name, "new"), 3)
        folder.write(Row(START + timedelta(seconds=second), new, True) for second in range(450, 530))
    with open_archive(log) as archive:
        summary = summarise(archive, new.place, archive.span)
    assert (summary.watched, summary.blind) == (Span(START_S + 450, START_S + 530), [])


@pytest.mark.parametrize("seconds", [600, 7 * 86400])
def test_a_curve_of_any_span_keeps_the_surge_and_the_gaps(log, seconds):
    with open_archive(log) as archive:
        curve = archive.curve(PLACE, Span(START_S, START_S + seconds), 20_000)
    assert np.nanmax(curve.figures["density"]) == 5.5
    assert np.isnan(curve.figures["count"][360 // curve.step_s])
    assert (curve.known_share * curve.step_s).sum() == pytest.approx(420)


def test_the_report_is_self_contained_and_keeps_names_and_notes_as_text(log, tmp_path, london):
    assert run("report", log, "--out", tmp_path / "report.html").returncode == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert not re.search(r"<(script|img|link|B)\b|https?:|url\(", page)
    text = " ".join(re.sub(r"<[^>]+>", " ", page).split())
    for expected in (
        "&lt;script&gt;alert(1)&lt;/script&gt; › =barrier 55 19:31:40 5.5 19:31:40 – 1.5 1.5 0.5 3 min 00 s",
        "acknowledged by A &amp; &lt;B&gt; : &lt;img src=x onerror=alert(1)&gt; {{ 7 * 7 }}",
        "19:35:00 19:37:00 2 min 00 s",
        "19:38:20 &lt;script&gt;alert(1)&lt;/script&gt; › =barrier limits 1 / 2 / 3 per m²",
        "not attendance",
        "risk assessment",
    ):
        assert expected in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--from", "2020-01-01", "--to", "2020-01-02"], "Nothing was recorded"),
        (["--to", "8pm"], "--to is a time"),
        (["--out", "no/such.html"], "cannot be written"),
    ],
)
def test_a_report_that_cannot_be_made_says_why(log, tmp_path, arguments, cause):
    result = run("report", log, "--out", "report.html", *arguments, cwd=tmp_path)
    assert (result.returncode, cause in result.stderr) == (1, True)
    assert not (tmp_path / "report.html").exists()


def test_an_export_has_the_logs_own_rows_for_its_span(log, tmp_path):
    with open_archive(log) as archive:
        export_csv(archive, Span(START_S + 190, START_S + 210), tmp_path / "part.csv")
    assert table((tmp_path / "part.csv").read_text("utf-8-sig")) == logged_rows(log)[190:210]


def test_a_record_of_schema_1_opens_whole_and_is_appended_to(tmp_path):
    with closing(sqlite3.connect(tmp_path / "record.sqlite")) as record, record:
        record.executescript((Path(__file__).parent / "schema1.sql").read_text())
        values = (
            "NULL, ?, '2026-03-01T19:30:00+00:00', 'c', 'all', 'ok', ?, NULL, NULL, NULL, 0.1, 'm', 'live', 0"
        )
        record.executemany(f"INSERT INTO readings VALUES ({values})", [(START_S + k, k) for k in range(90)])
    untouched = (tmp_path / "record.sqlite").read_bytes()
    with open_archive(tmp_path) as archive:
        assert archive.span == Span(START_S, START_S + 90)
    assert (tmp_path / "record.sqlite").read_bytes() == untouched
    with closing(LogFolder(tmp_path)) as folder:
        assert folder.write([Row(START + timedelta(seconds=90), reading(Place("c"), 7), True)]) is None
    with open_archive(tmp_path) as archive:
        curve = archive.curve(Place("c"), Span(START_S, START_S + 86400), 1440)
    assert (curve.figures["count"][:2].tolist(), (60 * curve.known_share[:2]).round().tolist()) == (
        [59, 89],
        [60, 31],
    )
