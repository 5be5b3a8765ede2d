"""A source, opened by OpenCV."""

import os
import re

import cv2

from crowdgauge.capture.decoder.damage import DamageWatch, Messages
from crowdgauge.capture.wire import (
    KEY_FRAME_TIMEOUT_S,
    OPEN_TIMEOUT_S,
    SILENCE_TIMEOUT_S,
    DecodingStopped,
    Ending,
    Request,
    Way,
)
from crowdgauge.clock import steady_s
from crowdgauge_engine import MAX_FRAME_PIXELS
from crowdgauge_engine.frames import Frame

_PIXELS_FOR_ONE_THREAD = 2048 * 1152
"""Beyond this the decoder gets a second. Each further thread holds a frame back, which no timestamp shows."""
_REORDERED = 4
"""Frames that a decoder may hold back, except a camera's."""
_PATIENCE = f"timeout;{SILENCE_TIMEOUT_S}000000"
_OPTIONS = {
    # A short probe saves two seconds of old frames. Only with a queue to put packets in order does FFmpeg
    # tell of those that were lost on their way.
    Way.RTSP: f"allowed_media_types;video|analyzeduration;200000|{_PATIENCE}",
    Way.HLS: "live_start_index;-2|analyzeduration;200000",
    Way.STREAM: f"analyzeduration;500000|rw_{_PATIENCE}",
}
_TCP, _UDP = "|rtsp_transport;tcp|reorder_queue_size;2", "|rtsp_transport;udp|buffer_size;4194304"
_REFUSES_LOGIN = re.compile(rb"(SETUP|PLAY) failed: 401|Incorrect username/password")
"""Past the point up to which the parent has tried it."""
_REFUSES_TRANSPORT = re.compile(rb"SETUP failed: 461|Nonmatching transport")


class Video:
    def __init__(self, request: Request, messages: Messages) -> None:
        """Raises `DecodingStopped` unless there is video to decode."""
        self._request, self._address, started_s = request, request.address, steady_s()
        if request.certificate:
            from crowdgauge.capture.decoder.relay import relayed

            self._address = relayed(request.address, request.certificate)
        # OpenCV would give up after so many packets without a picture, as while a key frame is awaited.
        os.environ["OPENCV_FFMPEG_DECODE_ATTEMPTS"] = os.environ["OPENCV_FFMPEG_READ_ATTEMPTS"] = "1000000"
        self.over_udp = False
        self._open(threads=1)
        said = b"" if self.capture.isOpened() else messages.take()
        if _REFUSES_LOGIN.search(said):
            raise DecodingStopped(Ending.REFUSED)
        if _REFUSES_TRANSPORT.search(said):
            self.over_udp = True
            self._open(threads=1)
        if _PIXELS_FOR_ONE_THREAD < self._pixels <= MAX_FRAME_PIXELS and request.way is not Way.WEBCAM:
            self.capture.release()
            self._open(threads=2)
        self.codec = (int(self.capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        # FFmpeg plays any text file as a film of a terminal.
        if not self.capture.isOpened() or self.codec == b"ansi":
            slow = steady_s() - started_s >= SILENCE_TIMEOUT_S
            other = Ending.SLOW_HANDSHAKE if slow else Ending.NO_VIDEO
            raise DecodingStopped(Ending.NO_TRANSPORT if self.over_udp else other)
        if self._pixels > MAX_FRAME_PIXELS:
            raise DecodingStopped(Ending.TOO_LARGE)
        rate, self.stated_frames = (
            self.capture.get(cv2.CAP_PROP_FPS),
            self.capture.get(cv2.CAP_PROP_FRAME_COUNT),
        )
        self.step_s, self.damage = (
            1 / rate if 0 < rate <= 1000 else 1 / 25,
            DamageWatch(messages, 1 if request.way is Way.RTSP else _REORDERED),
        )
        sides = [self.capture.get(each) for each in (cv2.CAP_PROP_SAR_NUM, cv2.CAP_PROP_SAR_DEN)]
        wide, high = sides[::-1] if self.capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90 else sides
        self._pixel_aspect = wide / high if high > 0 and 1 / 4 <= wide / high <= 4 else 1

    @property
    def stamp_s(self) -> float:
        return self.capture.get(cv2.CAP_PROP_POS_MSEC) / 1000

    @property
    def is_key(self) -> bool:
        return self.capture.get(cv2.CAP_PROP_FRAME_TYPE) == ord("I")

    def picture(self) -> Frame | None:
        """Of the frame that was grabbed last."""
        decoded, frame_bgr = self.capture.retrieve()
        return self._request.shape.applied(frame_bgr, self._pixel_aspect) if decoded else None

    @property
    def _pixels(self) -> float:
        return self.capture.get(cv2.CAP_PROP_FRAME_WIDTH) * self.capture.get(cv2.CAP_PROP_FRAME_HEIGHT)

    def _open(self, threads: int) -> None:
        way = self._request.way
        if way is Way.WEBCAM:
            self.capture = cv2.VideoCapture(int(self._address))
            return
        if way in _OPTIONS:
            transport = (_UDP if self.over_udp else _TCP) if way is Way.RTSP else ""
            os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = _OPTIONS[way] + transport
        settings = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: 1000 * OPEN_TIMEOUT_S,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: 1000 * KEY_FRAME_TIMEOUT_S,
            cv2.CAP_PROP_N_THREADS: threads,
        }
        flat = [each for pair in settings.items() for each in pair]
        self.capture = cv2.VideoCapture(self._address, cv2.CAP_FFMPEG, flat)
