"""The frames of a live source, each dated when it was taken."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crowdgauge.capture.decoder.video import Video
from crowdgauge.capture.stream_clock import StreamClock
from crowdgauge.capture.wire import (
    KEY_FRAME_TIMEOUT_S,
    OPENED,
    SILENCE_TIMEOUT_S,
    CapturedFrame,
    DecodingStopped,
    Ending,
    Request,
    Way,
)
from crowdgauge.clock import steady_s

_MOST_HELD_UP_S, _LONGEST_PAUSE_S = 8.0, 2.0


def _busy_s() -> float:
    """For how long this process has worked, or waited for a processor rather than for the camera."""
    with suppress(OSError):
        return time.process_time() + int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9
    return time.process_time()


class _Pace:
    """Plays evenly what arrives a segment at a time."""

    def __init__(self) -> None:
        self._offset_s: float | None = None
        self._held_up_s = 0.0

    def wait_for(self, stamp_s: float) -> None:
        early_s = 0 if self._offset_s is None else stamp_s + self._offset_s - steady_s()
        if 0 < early_s < _LONGEST_PAUSE_S:
            time.sleep(early_s)
            return
        self._offset_s = steady_s() - stamp_s
        self._held_up_s = max(self._held_up_s - early_s, 0)
        if self._held_up_s > _MOST_HELD_UP_S:
            raise DecodingStopped(Ending.FELL_BEHIND)


def frames(video: Video, request: Request) -> Iterator[CapturedFrame]:
    yield OPENED
    clock, pace, wanted_s, hides_damage = StreamClock(), _Pace(), 0.0, video.codec == b"hevc"
    # MJPEG over HTTP has no timestamps; FFmpeg makes some up, at 25 frames a second.
    stamped = request.way is Way.RTSP or (request.way is not Way.WEBCAM and video.codec != b"MJPG")
    segmented, asked_s = request.way is Way.HLS, steady_s()
    # A read that has timed out hands over an old frame as a success.
    while video.capture.grab() and steady_s() - asked_s < (
        SILENCE_TIMEOUT_S if wanted_s else KEY_FRAME_TIMEOUT_S
    ):
        if segmented:
            pace.wait_for(video.stamp_s)
        now_s = steady_s()
        captured_s = clock.captured_s(video.stamp_s, now_s, _busy_s()) if stamped and not segmented else now_s
        damaged = video.damage.damaged(not stamped or video.is_key, captured_s)
        if now_s >= wanted_s and (frame_bgr := video.picture()) is not None:
            wanted_s = max(wanted_s + request.every_s, now_s + request.every_s / 2)
            unproven = hides_damage and video.damage.before_second_key(captured_s)
            facts = video.damage.key_s, damaged, hides_damage, unproven, segmented
            yield CapturedFrame(frame_bgr, captured_s, False, *facts)
        asked_s = steady_s()
    waited_s = steady_s() - asked_s
    if wanted_s or waited_s >= KEY_FRAME_TIMEOUT_S:
        raise DecodingStopped(Ending.STREAM_LOST if wanted_s else Ending.NO_KEY_FRAME)
    silent = Ending.SILENT if waited_s >= SILENCE_TIMEOUT_S - 1 else Ending.NO_VIDEO
    raise DecodingStopped(Ending.NO_TRANSPORT if video.over_udp else silent)
