"""What a video file says of itself, where OpenCV does not tell."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import av.format
from av.container import InputContainer

_STATE_THEIR_LENGTH = {"mov", "matroska", "avi", "flv"}
"""FFmpeg only estimates that of the others."""
_SLACK_S = 0.15


@dataclass(frozen=True)
class FileFacts:
    rate: float | None = None
    """Of a bare stream, which has no timestamps."""
    duration_s: float | None = None
    created: str | None = None


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    with av.open(str(path.resolve())) as file:
        yield file


def facts_of(path: Path) -> FileFacts:
    with suppress(av.FFmpegError, IndexError), _opened(path) as file:
        video = file.streams.video[0]
        if file.format.flags & av.format.Flags.no_timestamps.value:
            rate = float(video.codec_context.framerate or video.guessed_rate or 25)
            return FileFacts(rate, sum(bool(each.size) for each in file.demux(video)) / rate)
        own_s = video.duration and video.time_base and float(video.duration * video.time_base)
        duration_s = own_s or (file.duration and file.duration / av.time_base)
        if not duration_s:  # Its recorder stopped before it could write one.
            duration_s = sum(bool(each.size) for each in file.demux(video)) / float(video.guessed_rate or 25)
        return FileFacts(None, duration_s, file.metadata.get("creation_time") or file.metadata.get("date"))
    return FileFacts()


def is_cut_short(path: Path) -> bool:
    """A decoder takes such a file for one that ended. Its number of frames is no guide: a trimmed film,
    or one whose sound runs on, has fewer.
    """
    try:
        with _opened(path) as file:
            kind, video = file.format.name.partition(",")[0], file.streams.video[0]
            if kind not in _STATE_THEIR_LENGTH:
                return False
            stated_s = (file.duration or 0) / av.time_base
            if kind == "avi" and video.time_base:  # FFmpeg shortens its duration to fit the file.
                stated_s = float(video.frames * video.time_base)
            reached_s, torn, step_s = 0.0, False, 1 / float(video.average_rate or 25)
            for packet in (each for each in file.demux() if each.size and each.time_base):
                stamp, torn = max(packet.pts or 0, packet.dts or 0), packet.is_corrupt
                reached_s = max(reached_s, float((stamp + (packet.duration or 0)) * packet.time_base))
            return torn or reached_s < stated_s - max(_SLACK_S, 1.5 * step_s)
    except av.FFmpegError:
        return True
