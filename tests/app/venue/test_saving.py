from contextlib import closing
from datetime import datetime

import pytest

from crowdgauge.capture.login import Login
from crowdgauge.capture.source import parse_source, with_login
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.station import Station
from crowdgauge.venue.hours import Hours
from crowdgauge.venue.loading import camera_for, load_venue
from crowdgauge.venue.saving import VenueFile
from crowdgauge.venue.shapes import Mask, Zone
from crowdgauge_engine.errors import UserError

TEXT = """# The town hall
version = 1

# Above the doors
[[camera]]
name = "north"  # as on the plan
source = 'rtsp://j.doe:hunter2@camera.example/1'

# Gone in spring
[[camera.zone]]
name = "old"
polygon = [[0, 0], [1, 0], [1, 1]]

# Measured twice
[[camera.zone]]
name = "barrier"
polygon = [[0, 0], [1, 1], [0, 1]]
area_m2 = 40  # without the stairs

# On the mast
[[camera]]
name = "south"
source = 0
zone = [{ name = "bar", polygon = [[0, 0], [1, 0], [1, 1]] }]
"""
TRIANGLE = ((0.1, 0.1), (0.3, 0.1), (0.3, 0.3))


@pytest.fixture
def file(tmp_path):
    (tmp_path / "venue.toml").write_text(TEXT, "utf-8-sig", newline="\r\n")
    (tmp_path / "venue.toml").chmod(0o600)
    return VenueFile(tmp_path / "venue.toml")


def test_an_edit_keeps_each_comment_with_what_it_describes(file):
    north, south = file.venue.cameras
    zones = (north.zones[1].changed(name="pit", area_m2=42.5), Zone(name='"new" #1', polygon=TRIANGLE))
    venue = file.venue.with_camera(
        north.changed(zones=zones, scale=1.5, masks=[Mask(polygon=((0.8, 0), (1, 0), (1, 0.1)))]), "north"
    )
    venue = venue.with_camera(south.changed(zones=(*south.zones, zones[1])), "south")
    venue = venue.changed(hours=Hours(fri="18:00-02:00"), presets={"terrace": (1, 1.5, 2)})
    file.save(venue)
    text = file.path.read_text()
    assert load_venue(file.path) == venue
    for kept in (
        "# The town hall\n",
        '# Above the doors\n[[camera]]\nname = "north"  # as on the plan',
        '# Measured twice\n[[camera.zone]]\nname = "pit"',
        "42.5  # without the stairs",
        '# On the mast\n[[camera]]\nname = "south"',
    ):
        assert kept in text
    assert "Gone in spring" not in text
    assert file.path.stat().st_mode & 0o777 == 0o600
    assert list(file.path.parent.glob(".*")) == []
    for name in ("north", "south"):
        file.save(file.venue.with_camera(None, name))
        assert load_venue(file.path) == file.venue


def test_a_file_that_somebody_else_has_edited_is_not_overwritten(file):
    file.path.write_text(TEXT + "# Theirs\n")
    with pytest.raises(UserError, match="changed by another program"):
        file.save(file.venue.with_camera(None, "south"))
    assert file.path.read_text().endswith("# Theirs\n")


def test_a_save_that_fails_half_way_leaves_the_old_file(file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = file.path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(UserError, match="No space left"):
        file.save(file.venue.with_camera(None, "south"))
    assert file.path.read_bytes() == before


def test_no_typed_password_reaches_the_file_even_without_a_keyring(counter):
    with closing(Station(counter)) as station:
        venue = OpenVenue(station)
        venue.change_camera(camera_for(parse_source("rtsp://j.doe:hunter2@127.0.0.1:9/1")), None)
        assert "keyring is missing" in venue.unsaved
        assert 'source = "rtsp://127.0.0.1:9/1"\nuser = "j.doe"' in venue.file.path.read_text()
        venue.change_camera(camera_for(parse_source("http://127.0.0.1:9/video?user=a&pwd=hunter2")), None)
        assert "write {password} in its place" in venue.unsaved
        assert "hunter" not in venue.file.path.read_text()


def test_a_password_comes_from_its_variable_also_into_the_address(monkeypatch):
    source, login = parse_source("http://camera.example/v?pwd={password}"), Login("a", "CROWDGAUGE_GATE")
    with pytest.raises(UserError, match="CROWDGAUGE_GATE, is not set"):
        login.applied(source)
    monkeypatch.setenv("CROWDGAUGE_GATE", "x&y")
    assert login.applied(source).address.get_secret_value() == "http://a:x%26y@camera.example/v?pwd=x%26y"
    assert with_login(source, "a", "x&y").shareable() == "http://camera.example/v?pwd={password}"


@pytest.mark.parametrize(
    ("when", "is_open"),
    [
        ("01T17:59", False),
        ("01T18:00", True),
        ("02T01:59", True),
        ("02T02:00", False),
        ("04T00:30", True),
        ("04T12:00", False),
    ],
)
def test_opening_hours_run_past_midnight_and_the_weeks_end(when, is_open):
    moment = datetime.fromisoformat(f"2027-01-{when}+01:00")  # The first is a Friday.
    assert Hours(fri="10:00-12:00, 18:00 – 2.00", sun="20:00-01:00").open_at(moment) == is_open
    assert Hours().open_at(moment)


@pytest.mark.parametrize("end", ["", "\n# The end"])
def test_a_file_without_a_last_newline_takes_another_camera(tmp_path, end):
    (tmp_path / "venue.toml").write_text(f"version = 1\n[[camera]]\nname = 'a'\nsource = 0{end}")
    file = VenueFile(tmp_path / "venue.toml")
    file.save(file.venue.with_camera(camera_for(parse_source("1"))))
    assert len(load_venue(file.path).cameras) == 2
    assert end in file.path.read_text()


def test_a_camera_that_is_commented_out_outlives_its_neighbours(tmp_path):
    spare = "# [[camera]]\n# name = 'spare'\n"
    (tmp_path / "venue.toml").write_text(TEXT.replace("# On the mast", f"{spare}\n# On the mast"))
    file = VenueFile(tmp_path / "venue.toml")
    for name in ("south", "north"):
        file.save(file.venue.with_camera(None, name))
        assert spare in file.path.read_text()


def test_a_layout_that_cannot_be_edited_is_left_alone_and_saved_elsewhere(tmp_path):
    text = """version = 1
[[camera]]
name = 'a'
source = 0
[[group]]
name = 'g'
zones = [['a', 'all']]
[[camera.zone]]
name = 'z'
polygon = [[0, 0], [1, 0], [1, 1]]
"""
    (tmp_path / "venue.toml").write_text(text)
    file = VenueFile(tmp_path / "venue.toml")
    venue = file.venue.with_camera(file.venue.cameras[0].changed(zones=()), "a")
    with pytest.raises(UserError, match="save it elsewhere"):
        file.save(venue)
    file.save(venue, tmp_path / "other.toml")
    assert ((tmp_path / "venue.toml").read_text(), load_venue(tmp_path / "other.toml")) == (text, venue)


@pytest.mark.parametrize("query", ["u=a&p=hunter2", "psw=hunter2", "apikey=hunter2", "loginpas=hunter2"])
def test_an_address_with_a_secret_in_it_cannot_be_shared(query):
    with pytest.raises(UserError, match="in its place"):
        parse_source(f"http://camera.example/video?{query}").shareable()
    assert parse_source("http://camera.example/video?p=1&fps=5").shareable()
