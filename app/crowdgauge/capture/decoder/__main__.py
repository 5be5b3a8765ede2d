"""Reads its request, and sends frames until the source or the parent ends."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from io import BufferedIOBase

import cv2

from crowdgauge.capture.decoder import live, recorded
from crowdgauge.capture.decoder.damage import Messages
from crowdgauge.capture.decoder.video import Video
from crowdgauge.capture.shape import Shape
from crowdgauge.capture.wire import OPENED, CapturedFrame, DecodingStopped, Ending, Request, Way, write_frame
from crowdgauge.clock import steady_s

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


def _frames(request: Request, messages: Messages) -> Iterator[CapturedFrame]:
    if request.way is Way.SIMULATED:
        return _simulated_frames(request.address)
    if request.way is Way.SNAPSHOTS:
        from crowdgauge.capture.decoder.snapshots import snapshots

        return snapshots(request)
    video = Video(request, messages)
    if request.way is Way.FLAT_OUT:
        return recorded.frames(video, request)
    may_end = request.way in (Way.STREAM_OR_RECORDING, Way.HLS)
    if request.way is Way.REPLAY or (may_end and video.stated_frames * video.step_s >= 1):
        return recorded.replayed(recorded.frames(video, request))
    return live.frames(video, request)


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


def _follow_parent(request: Request) -> None:
    for line in sys.stdin:
        request.every_s = float(line)
    os._exit(0)


def main() -> None:
    asked = json.loads(sys.stdin.readline())
    request = Request(**asked | {"way": Way(asked["way"]), "shape": Shape(**asked["shape"])})
    threading.Thread(target=_follow_parent, args=(request,), daemon=True).start()
    cv2.setNumThreads(1)
    # Frames get the pipe to themselves: OpenCV prints some of its messages to stdout.
    pipe = os.fdopen(os.dup(1), "wb")
    sender, messages, ending = _Sender(pipe), Messages(), Ending.RECORDING_OVER
    try:
        for frame in _frames(request, messages):
            if request.way is Way.FLAT_OUT or frame is OPENED:
                write_frame(pipe, frame)
            else:
                sender.offer(frame)
    except DecodingStopped as stop:
        ending = stop.ending
    sender.finish()
    os._exit(ending)


if __name__ == "__main__":
    main()
