from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.capture.source import parse_source, with_login
from crowdgauge.capture.stream_clock import StreamClock
from crowdgauge.venue.loading import camera_for

awkward = st.text("@:/#?&=[] \\'\"+é;aZ0", max_size=8)


@given(awkward, awkward, st.booleans())
def test_any_password_reaches_the_decoder_and_nothing_else(before, after, encoded):
    password = f"{before}hunter{after}"
    source = parse_source(
        f"rtsp://j.doe:{quote(password, safe='') if encoded else password}@cam.example:8554/a/b"
    )
    parts = urlsplit(source.address.get_secret_value())
    assert (parts.hostname, parts.port, parts.path) == ("cam.example", 8554, "/a/b")
    assert unquote(parts.password) == password
    assert source.label == "rtsp://cam.example:8554/a/b"
    assert "hunter" not in repr(camera_for(source))


def test_a_password_typed_apart_is_never_taken_as_encoded():
    source = with_login(parse_source("rtsp://cam.example/a"), "j.doe", "100%41")
    assert unquote(urlsplit(source.address.get_secret_value()).password) == "100%41"


@pytest.mark.parametrize(
    "target",
    [
        "/video.cgi?user=j&pwd=hunter",
        "/user=j&password=hun@ter&channel=1&stream=0.sdp",
        "/user=j_password=hunter_channel=1",
    ],
)
def test_a_password_in_the_path_is_not_shown(target):
    source = parse_source(f"rtsp://cam.example{target}")
    assert source.endpoint.host == "cam.example"
    assert "hun" not in repr(camera_for(source))


def test_the_channels_of_one_recorder_get_names_of_their_own():
    names = {camera_for(parse_source(f"rtsp://nvr.example/live?channel={n}&subtype=0")).name for n in (1, 2)}
    assert len(names) == 2


def test_a_backlog_is_dated_by_its_timestamps():
    clock = StreamClock()
    for second in range(1, 10):
        assert clock.captured_s(second, 500 + second) == pytest.approx(500 + second, abs=0.02)
    assert clock.captured_s(10, 516) == pytest.approx(510, abs=0.02)
    assert clock.captured_s(0.1, 517) == 517
