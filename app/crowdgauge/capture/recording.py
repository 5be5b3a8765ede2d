"""Reading a recording from its first frame to its last, while a process of its own decodes ahead."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crowdgauge.capture.connection import Connection
from crowdgauge.capture.shape import Shape
from crowdgauge.capture.wire import CapturedFrame, Ending, Request, Way
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import TOO_LARGE

_CONTAINERS = ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .wmv .asf .flv .3gp .ogv .dav .gif"
_BARE_STREAMS = ".mjpg .mjpeg .h264 .264 .h265 .265 .hevc"
VIDEO_SUFFIXES = frozenset(_CONTAINERS.split() + _BARE_STREAMS.split())
_MOST_LISTED = 5
_FAULTS: dict[int | None, str] = {
    Ending.NO_VIDEO: "not a video, or damaged, or in a codec that cannot be decoded",
    Ending.RECORDING_CUT_SHORT: "the video is truncated",
    Ending.TOO_LARGE: f"its frames are {TOO_LARGE}",
}


class Gaps:
    """The damaged stretches of a recording."""

    def __init__(self) -> None:
        self._spans_s, self._open = list[list[float]](), False

    def follow(self, seconds: float, damaged: bool) -> None:
        if self._open:
            self._spans_s[-1][1] = seconds
        elif damaged:
            self._spans_s.append([seconds, seconds])
        self._open = damaged

    def fault(self, exit_code: int | None) -> str | None:
        """Of the whole recording, once its decoder has ended."""
        spans = [f"from {start_s:.1f} s to {end_s:.1f} s" for start_s, end_s in self._spans_s[:_MOST_LISTED]]
        spans += [f"and in {more} more places"] if (more := len(self._spans_s) - len(spans)) else []
        faults = [f"the video is damaged {', '.join(spans)}"] if spans else []
        faults[:0] = [] if exit_code == Ending.RECORDING_OVER else [_FAULTS.get(exit_code, "decoding failed")]
        return "; ".join(faults) or None


def _ahead(connection: Connection) -> Iterator[CapturedFrame]:
    """The next frame crosses the pipe while this one is counted."""
    frames = connection.frames()
    with ThreadPoolExecutor(1) as reader:
        try:
            coming = reader.submit(next, frames, None)
            while frame := coming.result():
                coming = reader.submit(next, frames, None)
                yield frame
        finally:
            connection.kill()
            reader.submit(deque, frames, 0)


def video_frames(
    path: Path, every_s: float = 0, shape: Shape | None = None, from_s: float = 0
) -> Iterator[CapturedFrame]:
    """Dated in seconds into the file. After the last, it raises `UserError` unless the file is whole."""
    request = Request(Way.FLAT_OUT, str(path.resolve()), every_s, shape or Shape(), from_s=from_s)
    connection, gaps = Connection(request), Gaps()
    for frame in _ahead(connection):
        gaps.follow(frame.captured_s, frame.damaged)
        yield frame
    if fault := gaps.fault(connection.exit_code):
        raise UserError(f"{path}: {fault}.")
