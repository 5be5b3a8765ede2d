import time
from contextlib import closing, contextmanager

import cv2
import psutil
import pytest

from crowdgauge.capture.camera import Camera, Link
from crowdgauge.capture.source import parse_source
from crowdgauge.readings import Origin, Status
from tests.rigs.http_camera import http_camera, jpeg
from tests.rigs.program import wait_for
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE, RtspCamera
from tests.rigs.video import encode_stream


@contextmanager
def opened(address, **link):
    with closing(Camera(Link(parse_source(str(address)), **link))) as camera:
        yield camera


def first_outcome(address, **link):
    with opened(address, **link) as camera:
        wait_for(lambda: camera.feed.fault is None or camera.feed.fault.status is not Status.CONNECTING)
        return camera.feed


def decoders():
    return [child for child in psutil.Process().children() if "crowdgauge.capture.decoder" in child.cmdline()]


@pytest.mark.parametrize(("codec", "digest"), [("h264", False), ("h265", True)])
def test_rtsp_gives_the_picture_that_is_being_sent(codec, digest, crowd_frames, tmp_path):
    with (
        RtspCamera(encode_stream(tmp_path, crowd_frames, codec), digest) as server,
        opened(server.url()) as camera,
    ):
        wait_for(lambda: camera.feed.fault is None)
        time.sleep(2)
        feed, sending = camera.feed, server.frame_at(time.time())
    assert feed.fault is None
    assert feed.origin is Origin.LIVE
    differences = [cv2.absdiff(feed.newest.frame_bgr, frame).mean() for frame in crowd_frames]
    assert min(differences) < 6
    assert (sending - differences.index(min(differences))) % len(crowd_frames) < 8


@pytest.mark.parametrize(
    ("mistake", "named"),
    [({"password": "hunter-Grüße"}, "password"), ({"path": "other"}, "path"), ({"path": "sound"}, "codec")],
)
def test_a_failure_names_its_cause(rtsp_camera, mistake, named):
    fault = first_outcome(rtsp_camera.url(**mistake)).fault
    assert fault.status is Status.OFFLINE
    assert named in fault.reason
    assert PASSWORD_CORE not in fault.reason


def test_a_host_that_is_down_is_named_and_retried(rtsp_camera):
    rtsp_camera.kill()
    with opened(rtsp_camera.url()) as camera:
        wait_for(lambda: camera.feed.fault.status is Status.OFFLINE)
        assert "host 127.0.0.1 refuses" in camera.feed.fault.reason
        rtsp_camera.start()
        wait_for(lambda: camera.feed.fault is None)


def test_a_server_that_accepts_and_then_stalls_is_given_up_and_retried(rtsp_camera):
    rtsp_camera.freeze()
    with opened(rtsp_camera.url()) as camera:
        wait_for(lambda: camera.feed.fault.status is Status.OFFLINE)
        assert "does not answer" in camera.feed.fault.reason
        rtsp_camera.thaw()
        wait_for(lambda: camera.feed.fault is None)


def test_a_decoder_that_dies_is_replaced_and_none_outlives_its_camera(rtsp_camera):
    with opened(rtsp_camera.url()) as camera:
        wait_for(lambda: camera.feed.fault is None)
        (decoder,) = decoders()
        assert PASSWORD_CORE not in str([decoder.cmdline(), decoder.environ()])
        decoder.kill()
        assert "crashed" in wait_for(lambda: camera.feed.fault).reason
        wait_for(lambda: camera.feed.fault is None)
    assert not decoders()


def test_mjpeg_that_changes_its_pixel_format_goes_on(crowd_frames):
    pictures = [jpeg(crowd_frames[0], cv2.IMWRITE_JPEG_SAMPLING_FACTOR_422)]
    with http_camera(pictures) as address, opened(f"{address}/video") as camera:
        wait_for(lambda: camera.feed.fault is None)
        assert camera.feed.origin is Origin.LIVE
        later = 255 - crowd_frames[0]
        pictures[0] = jpeg(later)
        wait_for(lambda: cv2.absdiff(camera.feed.newest.frame_bgr, later).mean() < 6)


def test_http_failures_name_their_cause(crowd_frames):
    with http_camera([jpeg(crowd_frames[0])]) as address:
        assert "web page" in first_outcome(f"{address}/").fault.reason
        assert "password" in first_outcome(f"{address}/video".replace(PASSWORD, "other")).fault.reason
        assert "does not speak RTSP" in first_outcome(address.replace("http", "rtsp")).fault.reason


def test_a_recording_over_http_is_a_replay(crowd_video):
    with http_camera([], crowd_video.read_bytes()) as address:
        assert first_outcome(f"{address}/clip.mp4").origin is Origin.REPLAY


def test_a_missing_webcam_is_offline():
    assert "not plugged in" in first_outcome("97").fault.reason
