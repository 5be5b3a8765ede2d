from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.capture.source import parse_source, with_login
from crowdgauge.capture.stream_clock import StreamClock
from crowdgauge.venue.loading import camera_for
from crowdgauge_engine.errors import UserError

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


@pytest.mark.parametrize("query", ["channel={}&subtype=0", "id={}", "mode=jpeg&monitor={}", "src=gate{}"])
def test_the_channels_of_one_recorder_get_names_of_their_own(query):
    names = {camera_for(parse_source(f"rtsp://nvr.example/live?{query.format(n)}")).name for n in (1, 2)}
    assert len(names) == 2


def test_a_backlog_is_dated_by_its_timestamps():
    clock = StreamClock()
    for second in range(1, 10):
        assert clock.captured_s(second, 500 + second) == pytest.approx(500 + second, abs=0.02)
    assert clock.captured_s(10, 516) == pytest.approx(510, abs=0.02)
    assert clock.captured_s(0.1, 517) == 517


@pytest.mark.parametrize(
    ("address", "host", "password"),
    [
        ("http://192.0.2.5:81/v.cgi?loginuse=j&loginpas=P@hunter", "192.0.2.5", ""),
        ("http://cam.example:81/v.cgi?loginuse=j&loginpas=P@hunter", "cam.example", ""),
        ("rtsp://[2001:db8::1]:554/s?user=j&pwd=P@hunter", "2001:db8::1", ""),
        ("rtsp://j:hunter@192.0.2.5:554/live@main", "192.0.2.5", "hunter"),
        ("rtsp://j:12/hun@t.er/@192.0.2.5", "192.0.2.5", "12/hun@t.er/"),
        ("rtsp://j@mail.example:hunter@192.0.2.5/a", "192.0.2.5", "hunter"),
        ("rtsp://cam.example/live@main", "cam.example", ""),
    ],
)
def test_an_at_sign_does_not_move_the_host(address, host, password):
    source = parse_source(address)
    assert (source.endpoint.host, source.endpoint.password.get_secret_value()) == (host, password)
    assert "hun" not in source.label


@pytest.mark.parametrize(
    "text", ["rtsp://j:hunter@cam.example:554/live@main", "~nobody-here/a.mp4", "a" * 300]
)
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(UserError) as caught:
        parse_source(text)
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize(
    "target",
    ["/{}?enableSrtp", "/live/{}/index.m3u8", "/{}.sdp", "/video?src={}", "/video?sig={}", "/video;key={}"],
)
@pytest.mark.parametrize(
    "token",
    ["7hQx2MadeUpKw9Zr", "9f2c41d07be3a655", "123e4567-e89b-12d3-a456-426614174000", "k3j9xw7q2mzv8b"],
)
def test_a_token_in_an_address_reaches_no_name(target, token):
    camera = camera_for(parse_source(f"rtsp://nvr.example{target.format(token)}"))
    assert token[2:10] not in repr(camera)
    assert not camera.source.gives_away(camera.name)
    assert camera.source.gives_away(f"nvr.example-{token}")


def test_cameras_that_differ_only_by_their_tokens_keep_names_of_their_own():
    tokens = ("7hQx2MadeUpKw9Zr", "Zr9wKpUedaM2xQh7", "7hQx2MadeUpKw9Zr")
    one, other, again = (camera_for(parse_source(f"rtsp://nvr.example/{each}")).name for each in tokens)
    assert one == again != other


@pytest.mark.parametrize(
    "path",
    [
        "Streaming/Channels/101",
        "h264Preview_01_main",
        "axis-media/media.amp",
        "MediaInput/h264/stream_1",
        "live1s2.sdp",
        "ONVIF/MediaProfile000",
        "HighResolutionVideo",
        "Nordtribuene_Kamera3",
        "HallB_Door3_East/1920x1080",
    ],
)
def test_a_harmless_path_keeps_its_name_and_so_its_log_folder(path):
    name = camera_for(parse_source(f"rtsp://nvr.example/{path}")).name
    assert name == f"nvr.example-{path.replace('/', '-')}"


def test_a_signed_address_is_not_saved():
    with pytest.raises(UserError, match="password"):
        parse_source("https://nvr.example/live.m3u8?sig=hunter").shareable()
