import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest

from crowdgauge.station.station import Station
from crowdgauge.venue.loading import venue_from
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.lossy_network import lossy
from tests.rigs.program import wait_for
from tests.rigs.rtsp import RtspCamera
from tests.rigs.video import encode_stream


@contextmanager
def watching(counter, *cameras, **alarms):
    with closing(Station(counter, 0.1)) as station:
        station.watch(venue_from([each.url() for each in cameras]).changed(alarms=alarms))
        yield station


def counts_over(station, seconds):
    """A row for each look, with NaN for an unknown."""
    looks = []
    for _ in range(10 * seconds):
        looks.append([each.count for each in station.snapshot().readings])
        time.sleep(0.1)
    return np.array(looks, float)


def test_a_stream_that_changes_resolution_and_pixel_format_is_counted_throughout(
    counter, crowd_frames, tmp_path
):
    for part, (scale, pixels) in enumerate(
        [(1, "yuv420p"), (1.5, "yuv420p"), (1, "yuv422p"), (1.5, "yuv444p")]
    ):
        (tmp_path / "part").mkdir(exist_ok=True)
        frames = [cv2.resize(frame, None, fx=scale, fy=scale) for frame in crowd_frames[:10]]
        stream = encode_stream(tmp_path / "part", frames, pixels=pixels)
        for path in stream.folder.iterdir():
            path.rename(tmp_path / f"{part}{path.name}")
    with (
        RtspCamera(replace(stream, folder=tmp_path, frames=40)) as camera,
        watching(counter, camera) as station,
    ):
        wait_for(lambda: station.snapshot().views[0].density)
        counts = counts_over(station, 6)
    assert counts == pytest.approx(counter.density(crowd_frames[5]).count, rel=0.2)


@pytest.mark.parametrize("codec", ["h265", "h264"])
def test_lost_packets_and_frames_leave_a_count_unknown_or_within_a_twentieth(
    counter, crowd_frames, tmp_path, codec
):
    losses = [
        lambda frame, packet: frame % 17 == 16 and packet == 1,
        lambda frame, packet: frame // 10 % 3 == 2 and packet == 8,
        lambda frame, packet: frame % 19 == 18,
    ]
    whole = [counter.density(each).count for each in crowd_frames]
    with ExitStack() as running:
        camera = running.enter_context(RtspCamera(encode_stream(tmp_path, crowd_frames, codec)))
        station = running.enter_context(closing(Station(counter, 0.1)))
        station.watch(venue_from([running.enter_context(lossy(camera, each)) for each in losses]))
        wait_for(lambda: any(view.density for view in station.snapshot().views))
        counts = counts_over(station, 6)
        for _ in range(8):  # On a busy computer the last camera takes longer to get a whole picture through.
            if np.isnan(counts).all(axis=0).any():
                counts = np.vstack([counts, counts_over(station, 3)])
    known = ~np.isnan(counts)
    assert known.any(axis=0).all()
    assert not known.all(axis=0).any()
    assert 0.95 * min(whole) < counts[known].min() <= counts[known].max() < 1.05 * max(whole)


def test_damaged_h265_is_unknown_or_about_right_and_spares_the_other_camera(
    counter, crowd_frames, rtsp_camera, tmp_path
):
    """Key frame 40 decodes to rubbish, whose count falls and then climbs back."""
    venue = SimulatedVenue()
    frames = [venue.frame(20 + index / 10)[::2, ::2].copy() for index in range(60)]
    stream, rng = encode_stream(tmp_path, frames, "h265"), np.random.default_rng(0)
    for index, path in enumerate(sorted(tmp_path.glob("0*"))):
        packet = np.frombuffer(path.read_bytes(), np.uint8).copy()
        if index in (20, 33, 40):
            packet[rng.integers(len(packet) // 4, len(packet), 8)] ^= 0x55
        path.write_bytes(packet[: len(packet) // 3] if index == 50 else packet)
    with RtspCamera(stream) as damaged, watching(counter, damaged, rtsp_camera) as station:
        wait_for(lambda: all(view.density for view in station.snapshot().views))
        harmed, spared = counts_over(station, 8).T
    assert spared == pytest.approx(counter.density(crowd_frames[10]).count, rel=0.2)
    truly = counter.density(frames[30]).count
    assert harmed[~np.isnan(harmed)] == pytest.approx(truly, rel=0.2)
    assert (~np.isnan(harmed)).any()


def test_h265_that_is_joined_at_a_silently_damaged_key_frame_shows_no_wrong_count(
    counter, crowd_frames, tmp_path
):
    """Two cameras harm their key frames in turn, so that one of them is joined at a harmed one."""
    streams = []
    for key in (0, 10):
        (tmp_path / str(key)).mkdir()
        streams.append(stream := encode_stream(tmp_path / str(key), crowd_frames[:10] * 2, "h265"))
        packet = np.fromfile(path := stream.folder / f"{key:05}", np.uint8)
        packet[len(packet) // 4] ^= 0x55
        packet.tofile(path)
    with (
        RtspCamera(streams[0]) as one,
        RtspCamera(streams[1]) as other,
        watching(counter, one, other) as station,
    ):
        wait_for(lambda: any(view.feed.newest for view in station.snapshot().views))
        counts = counts_over(station, 4)
    assert counts[~np.isnan(counts)] == pytest.approx(counter.density(crowd_frames[5]).count, rel=0.2)
    assert (~np.isnan(counts)).any(axis=0).all()


def test_a_camera_that_flaps_is_one_alarm(counter, rtsp_camera):
    with watching(counter, rtsp_camera, dwell_s=1, clear_s=20) as station:
        wait_for(lambda: station.snapshot().views[0].density)
        for _ in range(3):
            rtsp_camera.kill()
            wait_for(lambda: station.snapshot().views[0].unknown)
            time.sleep(0.5)
            rtsp_camera.start()
            wait_for(lambda: station.snapshot().views[0].density)
        assert [(each.subject.kind, each.change) for each in station.snapshot().alarms.standing] == [
            ("sight", "raised")
        ]


def test_a_camera_whose_key_frames_are_all_cut_short_has_no_count(counter, crowd_frames, tmp_path):
    stream = encode_stream(tmp_path, crowd_frames)
    for key in sorted(tmp_path.glob("0*"))[::10]:
        key.write_bytes(key.read_bytes()[:-8000])
    with RtspCamera(stream) as camera, watching(counter, camera) as station:
        wait_for(lambda: station.snapshot().views[0].feed.newest)
        assert np.isnan(counts_over(station, 3)).all()
        assert station.snapshot().views[0].unknown.status == "damaged"
