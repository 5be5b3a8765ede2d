import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.readings import Status
from crowdgauge.records.log_folder import LogFolder
from crowdgauge.records.names import as_folder_name
from crowdgauge.records.record import Row
from crowdgauge_engine.errors import UserError
from tests.rigs.program import logged_rows, recorded
from tests.rigs.readings import reading

EVENING = datetime.fromisoformat("2027-03-01T19:30:05+01:00")
STANDING = {"density": (2, 4, 5)}
SECOND = timedelta(seconds=1)


def counted(time, count=84.2, camera="north-gate", zone="barrier", in_csv=True):
    now = reading((camera, zone), count, 2.111, 3.4, model="haf-lite", limits=STANDING, age_s=0.21)
    return [Row(time, now, in_csv)]


def logged_counts(folder):
    return [float(row["count"]) for row in logged_rows(folder)]


@pytest.fixture
def log(tmp_path):
    with closing(LogFolder(tmp_path)) as opened:
        yield opened


@pytest.fixture
def day_file(tmp_path):
    return tmp_path / "counts" / "north-gate" / "2027-03-01.csv"


def test_rows_have_the_documented_form_and_append_across_restarts(tmp_path, day_file):
    offline = reading(("north-gate", "barrier"), Status.OFFLINE, model="haf-lite", limits=STANDING)
    for rows in (counted(EVENING), [Row(EVENING + SECOND, offline, True)]):
        with closing(LogFolder(tmp_path)) as log:
            assert log.write(rows) is None
    assert day_file.read_text() == (
        "time,camera,zone,status,count,density,peak_density,level,age_s,model\n"
        "2027-03-01T19:30:05+01:00,north-gate,barrier,ok,84.2,2.11,3.40,busy,0.2,haf-lite\n"
        "2027-03-01T19:30:06+01:00,north-gate,barrier,offline,,,,unknown,,haf-lite\n"
    )


def test_local_midnight_starts_a_file_and_the_repeated_hour_stays_apart(log, london):
    start = datetime(2026, 10, 24, 22, 30, tzinfo=UTC)
    for hours in range(4):
        log.write(counted((start + timedelta(hours=hours)).astimezone()))
    assert sorted(path.stem for path in log.path.glob("counts/*/*")) == ["2026-10-24", "2026-10-25"]
    times = [row["time"][8:] for row in logged_rows(log.path)]
    assert times == ["24T23:30:00+01:00", "25T00:30:00+01:00", "25T01:30:00+01:00", "25T01:30:00+00:00"]


def test_a_file_that_cannot_be_opened_catches_up_without_losing_a_row(log, day_file):
    log.write(counted(EVENING, 1))
    # Linux has no lock like Excel's, and root ignores permissions; a folder in its place fails the same way.
    aside = day_file.rename(day_file.with_suffix(".aside"))
    day_file.mkdir()
    assert "cannot be written" in log.write(counted(EVENING + SECOND, 2))
    day_file.rmdir()
    aside.rename(day_file)
    assert log.write(counted(EVENING + 2 * SECOND, 3)) is None
    assert logged_counts(log.path) == [1, 2, 3]


def test_a_row_that_a_crash_cut_short_is_finished_once(log, day_file):
    log.write(counted(EVENING, 1))
    with day_file.open("a") as stream:
        stream.write("2027-03-01T19:30:06+01:00,nor")
    log.write(counted(EVENING + SECOND, 2))
    assert logged_counts(log.path) == [1, 2]


def test_a_deleted_file_comes_back_whole(log, day_file):
    log.write(counted(EVENING, 1))
    day_file.unlink()
    log.write(counted(EVENING + SECOND, 2))
    assert logged_counts(log.path) == [1, 2]
    assert "was deleted" in log.notices[0]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b",", b";").replace(b".", b",").replace(b"\n", b"\r\n"),
        lambda text: text.decode().encode("utf-16"),
        lambda text: text,
    ],
)
def test_a_file_that_a_spreadsheet_resaved_is_kept_aside_and_the_log_is_whole(log, day_file, resave):
    log.write(counted(EVENING, 1))
    resaved = resave(day_file.read_bytes())
    log.write(counted(EVENING + SECOND, 2))
    day_file.write_bytes(resaved)
    assert log.write(counted(EVENING + 2 * SECOND, 3)) is None
    assert logged_counts(log.path) == [1, 2, 3]
    assert [path.read_bytes() for path in log.path.glob("edited/north-gate/*.csv")] == [resaved]
    assert "changed by another program" in log.notices[0]


def test_retention_keeps_so_many_days_of_its_own_cameras_even_if_the_clock_leaps(log):
    noon = datetime(2027, 3, 1, 12).astimezone()
    for day in range(6):
        log.write(counted(noon + timedelta(day), day) + counted(noon + timedelta(day), 9, camera="other"))

    def kept_on(today):
        for _ in range(3):
            assert log.prune({"north-gate"}, today.date(), 3) is None
        stored = recorded(log.path, "SELECT count FROM readings ORDER BY camera")
        assert (
            stored
            == recorded(log.path, "SELECT count FROM minutes")
            == [(each,) for each in logged_counts(log.path)]
        )
        return logged_counts(log.path)

    assert kept_on(noon + timedelta(5)) == [2, 3, 4, 5] + [9] * 6
    assert kept_on(noon + timedelta(4000)) == [3, 4, 5] + [9] * 6


@pytest.mark.parametrize("delete", [shutil.rmtree, lambda folder: (folder / "record.sqlite").unlink()])
def test_a_record_that_is_deleted_while_in_use_comes_back_whole(tmp_path, delete):
    with closing(LogFolder(tmp_path)) as log:
        log.write(counted(EVENING, 1))
        delete(tmp_path)
        assert log.write(counted(EVENING + SECOND, 2)) is None
        assert "brought back" in log.notices[0]
        with pytest.raises(UserError, match="Another Crowdgauge"):
            LogFolder(tmp_path)
    assert (recorded(tmp_path, "SELECT count FROM readings"), logged_counts(tmp_path)) == (
        [(1,), (2,)],
        [1, 2],
    )


def test_the_record_goes_on_while_the_csv_log_is_stopped(log):
    for second, in_csv in enumerate([True, False, True]):
        log.write(counted(EVENING + second * SECOND, second, in_csv=in_csv))
    assert logged_counts(log.path) == [0, 2]
    with closing(sqlite3.connect(log.path / "record.sqlite")) as record:
        assert record.execute("SELECT count FROM readings").fetchall() == [(0,), (1,), (2,)]


def test_names_stay_text_and_inside_the_folder(log):
    log.write(counted(EVENING, camera="../../out", zone='=HYPERLINK("x"),1'))
    (row,) = logged_rows(log.path)
    assert (row["camera"], row["zone"]) == ("../../out", '\'=HYPERLINK("x"),1')


@given(st.lists(st.text("./\\%2EF :aé", min_size=1, max_size=5) | st.just("NUL"), min_size=2, unique=True))
def test_folder_names_are_distinct_single_components(names):
    folders = {as_folder_name(name) for name in names}
    assert len(folders) == len(names)
    assert not any(set(folder) & set("/\\:") or folder in (".", "..", "NUL") for folder in folders)


def test_a_newer_or_damaged_record_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "record.sqlite"
    with closing(sqlite3.connect(path)) as record:
        record.execute("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="newer Crowdgauge"):
        LogFolder(tmp_path)
    path.write_text("not a database, but somebody's")
    with pytest.raises(UserError, match=r"record\.sqlite"):
        LogFolder(tmp_path)
    assert path.read_text() == "not a database, but somebody's"
