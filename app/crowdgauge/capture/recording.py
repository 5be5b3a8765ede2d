"""Reading a recording from its first frame to its last."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from crowdgauge.capture.containers import is_cut_short
from crowdgauge.capture.wire import Ending
from crowdgauge_engine import MAX_FRAME_PIXELS
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import TOO_LARGE, Frame

_CONTAINERS = ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .wmv .asf .flv .3gp .ogv .dav .gif"
_BARE_STREAMS = ".mjpg .mjpeg .h264 .264 .h265 .265 .hevc"
VIDEO_SUFFIXES = frozenset(_CONTAINERS.split() + _BARE_STREAMS.split())

RECORDING_FAULTS = {
    Ending.NO_VIDEO: "not a video, or damaged, or in a codec that cannot be decoded",
    Ending.RECORDING_CUT_SHORT: "the video is truncated",
    Ending.TOO_LARGE: f"its frames are {TOO_LARGE}",
}


class DecodingStopped(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


def require_video(capture: cv2.VideoCapture) -> None:
    # FFmpeg plays any text file as a film of a terminal.
    if not capture.isOpened() or codec(capture) == b"ansi":
        raise DecodingStopped(Ending.NO_VIDEO)
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_FRAME_PIXELS:
        raise DecodingStopped(Ending.TOO_LARGE)


def codec(capture: cv2.VideoCapture) -> bytes:
    return (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")


def recorded_frames(capture: cv2.VideoCapture, file: Path | None) -> Iterator[tuple[float, Frame]]:
    """Each frame with its time in seconds. Raises `DecodingStopped` unless the recording is whole."""
    require_video(capture)
    rate = capture.get(cv2.CAP_PROP_FPS)
    step_s = 1 / rate if rate > 0 else 1 / 25
    seconds, frames = -step_s, 0
    while True:
        decoded, frame_bgr = capture.read()
        if not decoded:
            break
        # A bare H.264 or MJPEG file has no timestamps.
        stamp_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        seconds = stamp_s if stamp_s > seconds else seconds + step_s
        frames += 1
        yield seconds, frame_bgr
    if not frames:
        raise DecodingStopped(Ending.NO_VIDEO)
    if file and is_cut_short(file):
        raise DecodingStopped(Ending.RECORDING_CUT_SHORT)


def video_frames(path: Path) -> Iterator[tuple[float, Frame]]:
    """Of a file, in this process and as fast as they decode."""
    try:
        yield from recorded_frames(cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG), path)
    except DecodingStopped as stop:
        raise UserError(f"{path}: {RECORDING_FAULTS[stop.ending]}.") from None
