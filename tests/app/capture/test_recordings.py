from fractions import Fraction

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.capture.decoder.recorded import _dated, _Grabbed
from crowdgauge.capture.recording import video_frames
from crowdgauge.capture.shape import Shape, deinterlaced
from crowdgauge.capture.source import parse_source, with_login
from crowdgauge.capture.stream_clock import StreamClock
from crowdgauge.counting.sideways import better_rotation
from crowdgauge.venue.loading import load_venue
from crowdgauge.venue.saving import VenueFile
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import size_wh
from tests.rigs.program import crowded_venue, run, table
from tests.rigs.video import write_video

pytestmark = pytest.mark.computing


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi"])
def test_a_file_is_counted_on_after_damage_and_the_gap_is_unknown(crowd_frames, counter, tmp_path, suffix):
    path = write_video(tmp_path / f"film{suffix}", crowd_frames * 3)
    content = bytearray(path.read_bytes())
    content[len(content) * 2 // 5 : len(content) // 2] = bytes(len(content) // 2 - len(content) * 2 // 5)
    path.write_bytes(content)
    result = run("count", path, "--model", "haf-lite")
    rows = table(result.stdout)
    known = [float(row["count"]) for row in rows if row["count"]]
    assert (result.returncode, "damaged from" in result.stderr) == (1, True)
    assert 25 <= len(known) < len(rows)
    assert rows[-1]["count"]
    assert known == pytest.approx([counter.density(crowd_frames[10]).count] * len(known), rel=0.15)


@pytest.mark.parametrize("name", ["bare.h264", "film.mp4", "film.ts"])
def test_frames_are_dated_at_the_rate_that_the_file_declares(crowd_frames, tmp_path, name):
    frames = list(video_frames(write_video(tmp_path / name, crowd_frames, fps=4)))
    assert [each.captured_s for each in frames] == pytest.approx(np.arange(20) / 4)
    assert not any(each.damaged for each in frames)


@pytest.mark.parametrize(
    ("stamps", "dates"),
    [
        ([0, 1, 2, 0, 1], [0, 1, 2, 3, 4]),
        ([0, 1, 900, 3, 4], [0, 1, 2, 3, 4]),
        ([0, 1, 900, 901], [0, 1, 900, 901]),
        ([0] * 3, [0, 1, 2]),
    ],
)
def test_timestamps_that_restart_stray_jump_or_stand(stamps, dates):
    assert [
        each.stamp_s for each in _dated((_Grabbed(each, False, lambda: None) for each in stamps), 1, 0)
    ] == dates


@pytest.mark.parametrize(
    ("stored_wh", "declared", "shown_wh"),
    [
        ((960, 1080), None, (1920, 1080)),
        ((320, 360), Fraction(2), (640, 360)),
        ((480, 640), None, (480, 640)),
    ],
)
def test_a_squeezed_video_gets_its_shape_back(crowd_frames, tmp_path, stored_wh, declared, shown_wh):
    path = write_video(tmp_path / "film.mp4", [cv2.resize(crowd_frames[0], stored_wh)], pixel_aspect=declared)
    assert [size_wh(each.frame_bgr) for each in video_frames(path)] == [shown_wh]


@pytest.mark.parametrize("aspect", [16 / 9, 9 / 16])
def test_a_squeezed_camera_on_its_side(aspect):
    assert size_wh(Shape(90, aspect).applied(np.zeros((1080, 960, 3), np.uint8))) == (1080, 1920)


def test_only_an_interlaced_picture_is_deinterlaced(crowd_frames, counter):
    whole = crowd_frames[0]
    combed = whole.copy()
    combed[1::2] = np.roll(whole, 5, axis=1)[1::2]
    assert deinterlaced(whole) is whole
    assert cv2.absdiff(deinterlaced(combed), whole).mean() < 0.8 * cv2.absdiff(combed, whole).mean()
    assert counter.density(deinterlaced(combed)).count == pytest.approx(
        counter.density(whole).count, rel=0.15
    )


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_sideways_picture_is_noticed(mall, turn):
    assert better_rotation(Shape(turn).turned(cv2.imread(str(mall[0].path))), 0) == (-turn % 360 or None)


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_a_zone_stays_on_its_people_when_the_camera_is_turned(tmp_path, rotate):
    path = crowded_venue(tmp_path / "v.toml", "0")
    path.write_text(
        text := path.read_text().replace(
            "[[0, 0], [1, 0], [1, 1], [0, 1]]", "[[0.1, 0], [0.7, 0.2], [0.3, 0.6]]"
        )
    )
    (before,) = load_venue(path).cameras
    path.write_text(text.replace("source =", f"rotate = {rotate}\nsource ="))
    file = VenueFile(path)
    (after,) = file.venue.cameras
    assert after.as_sent(after.shares(after.zones[0], (40, 40))) == pytest.approx(
        before.shares(before.zones[0], (40, 40)), abs=0.15
    )
    file.save(file.venue.with_camera(after.with_drawing_turned(-rotate).changed(rotate=0), "gate"))
    assert load_venue(path).cameras == (before,)
    assert "[[0.1, 0], [0.7, 0.2], [0.3, 0.6]]" in path.read_text()


def test_a_shape_that_cannot_be_is_refused(tmp_path):
    for key in ("rotate = 45", 'aspect = "wide"', 'aspect = "1:0"', 'certificate = "AB"'):
        path = crowded_venue(tmp_path / "v.toml", "0")
        path.write_text(path.read_text().replace("source =", f"{key}\nsource ="))
        with pytest.raises(UserError, match=key.split()[0]):
            load_venue(path)


def test_a_password_in_the_address_is_encoded_no_more_than_it_must_be():
    source = with_login(parse_source("http://cam.example/flv?password={password}&x=1"), "j", "a!b@c$&d#")
    assert source.address.get_secret_value().endswith("@cam.example/flv?password=a!b@c$%26d%23&x=1")


def delays_s(arrivals_s, fps, busy_share=0.1):
    clock = StreamClock()
    return [
        each - clock.captured_s(index / fps, each, busy_share * each) for index, each in enumerate(arrivals_s)
    ]


@given(st.floats(1, 2.5), st.integers(0, 99))
def test_a_slow_clock_is_no_delay(slowness, seed):
    arrivals_s = slowness * np.arange(3000) / 25 + np.random.default_rng(seed).uniform(0, 0.03, 3000)
    assert max(delays_s(arrivals_s, 25)) < 1.5


def test_a_backlog_is_no_slow_clock():
    sent_s = np.arange(300) / 10
    narrow_link = np.cumsum(np.where(np.arange(300) % 10, 0.07, 0.7))
    falls_behind = np.where(sent_s < 5, sent_s, 5 + 1.3 * (sent_s - 5))
    for delays in (
        delays_s(narrow_link, 10),
        delays_s(falls_behind, 10),
        delays_s(1.3 * sent_s, 10, busy_share=1),
    ):
        assert delays[-1] > 6
