"""The child process that decodes one connection to one source.

FFmpeg can hang, crash on a damaged stream, and print passwords. In a process of its own it can be
killed, and its output is thrown away. The address arrives on stdin, where other users cannot see it.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

import cv2

from crowdgauge.capture.damage import DamageWatch
from crowdgauge.capture.recording import DecodingStopped, codec, recorded_frames, require_video
from crowdgauge.capture.stream_clock import StreamClock
from crowdgauge.capture.wire import CapturedFrame, Ending, write_frame
from crowdgauge.clock import steady_s

_OPEN_TIMEOUT_MS = 5_000
_READ_TIMEOUT_MS = 20_000
"""Longer than the parent waits, because a read that times out hands over an old frame as a success."""
_PIXELS_FOR_ONE_THREAD = 2048 * 1152
"""Beyond this the decoder gets a second. Each further thread holds a frame back, which no timestamp shows."""
_SIMULATED_FPS = 10


def _simulated_frames(address: str) -> Iterator[CapturedFrame]:
    from crowdgauge_training.simulation.drill import DRILL

    start, _, scene = address.partition(" ")
    camera, start_s = DRILL[scene], float(start)
    venue = camera.venue()
    while camera.is_unplugged(steady_s() - start_s):
        time.sleep(0.1)
    while not camera.is_unplugged((now_s := steady_s()) - start_s):
        yield CapturedFrame(venue.frame(now_s - start_s + camera.head_start_s), now_s)
        time.sleep(max(0, now_s + 1 / _SIMULATED_FPS - steady_s()))
    raise DecodingStopped(Ending.STREAM_LOST)


def _replayed_frames(capture: cv2.VideoCapture, file: Path | None) -> Iterator[CapturedFrame]:
    start_s = None
    for seconds, frame_bgr in recorded_frames(capture, file):
        start_s = start_s or steady_s() - seconds
        time.sleep(max(0, start_s + seconds - steady_s()))
        yield CapturedFrame(frame_bgr, steady_s(), from_recording=True)


def _live_frames(
    capture: cv2.VideoCapture, stamped: bool, every_s: float, watch: DamageWatch
) -> Iterator[CapturedFrame]:
    require_video(capture)
    clock, ending, wanted_s = StreamClock(), Ending.NO_VIDEO, 0.0
    hides_damage = codec(capture) == b"hevc"
    while capture.grab():
        now_s = steady_s()
        captured_s = clock.captured_s(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, now_s) if stamped else now_s
        damaged = watch.damaged(not stamped or capture.get(cv2.CAP_PROP_FRAME_TYPE) == ord("I"), captured_s)
        if now_s >= wanted_s:
            decoded, frame_bgr = capture.retrieve()
            if decoded:
                ending, wanted_s = Ending.STREAM_LOST, now_s + every_s
                unproven = hides_damage and watch.before_second_key(captured_s)
                yield CapturedFrame(
                    frame_bgr,
                    captured_s,
                    key_s=watch.key_s,
                    damaged=damaged,
                    hides_damage=hides_damage,
                    unproven=unproven,
                )
    raise DecodingStopped(ending)


def _opened(address: str, threads: int) -> cv2.VideoCapture:
    settings = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: _OPEN_TIMEOUT_MS,
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: _READ_TIMEOUT_MS,
        cv2.CAP_PROP_N_THREADS: threads,
    }
    return cv2.VideoCapture(address, cv2.CAP_FFMPEG, [each for pair in settings.items() for each in pair])


def _frames(kind: str, address: str, every_s: float, watch: DamageWatch) -> Iterator[CapturedFrame]:
    if kind == "simulated":
        return _simulated_frames(address)
    if kind == "webcam":
        return _live_frames(cv2.VideoCapture(int(address)), False, every_s, watch)
    if kind == "rtsp":
        # Setting any option turns the transport to UDP. A short probe saves two seconds of old frames.
        # Only with a queue to put packets in order does FFmpeg tell of those that were lost on their way.
        os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = (
            "rtsp_transport;tcp|analyzeduration;200000|reorder_queue_size;2"
        )
    capture = _opened(address, threads=1)
    if (
        capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        > _PIXELS_FOR_ONE_THREAD
    ):
        capture.release()
        capture = _opened(address, threads=2)
    if kind == "file" or (kind == "http" and capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1):
        return _replayed_frames(capture, Path(address) if kind == "file" else None)
    # MJPEG over HTTP has no timestamps; FFmpeg makes some up, at 25 frames a second.
    return _live_frames(capture, kind == "rtsp" or codec(capture) != b"MJPG", every_s, watch)


class _Sender:
    """Sends the newest frame from a thread of its own, so that a busy parent never backs the stream up."""

    def __init__(self, pipe: BufferedIOBase) -> None:
        self._pipe = pipe
        self._changed = threading.Condition()
        self._waiting: CapturedFrame | None = None
        self._finished = False
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()

    def offer(self, frame: CapturedFrame) -> None:
        with self._changed:
            self._waiting = frame
            self._changed.notify()

    def finish(self) -> None:
        with self._changed:
            self._finished = True
            self._changed.notify()
        self._thread.join()

    def _send(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._finished)
                frame, self._waiting = self._waiting, None
            if frame is None:
                return
            write_frame(self._pipe, frame)


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    request = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    cv2.setNumThreads(1)
    # Frames get the pipe to themselves: OpenCV prints some of its messages to stdout.
    sender = _Sender(os.fdopen(os.dup(1), "wb"))
    watch = DamageWatch()
    ending = Ending.RECORDING_OVER
    try:
        for frame in _frames(**request, watch=watch):
            sender.offer(frame)
    except DecodingStopped as stop:
        ending = stop.ending
    sender.finish()
    os._exit(ending)


if __name__ == "__main__":
    main()
