"""What a decoder process is asked, and what it tells: frames through a pipe, then why it ended, as its exit
code.
"""

import math
import struct
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from io import BufferedIOBase

import numpy as np

from crowdgauge.capture.shape import Shape
from crowdgauge_engine.frames import Frame, size_wh

_HEADER = struct.Struct("<d?d????II")
OPEN_TIMEOUT_S, SILENCE_TIMEOUT_S, KEY_FRAME_TIMEOUT_S = 30, 12, 65


class Way(StrEnum):
    """Of reading a source."""

    RTSP = "rtsp"
    STREAM = "stream"
    STREAM_OR_RECORDING = "stream or recording"
    """Over HTTP, with a stated length."""
    HLS = "hls"
    SNAPSHOTS = "snapshots"
    REPLAY = "replay"
    FLAT_OUT = "flat out"
    """A file, as fast as it is taken and with no frame dropped. Frames bring their seconds into it."""
    WEBCAM = "webcam"
    SIMULATED = "simulated"


@dataclass
class Request:
    way: Way
    address: str = field(repr=False)
    every_s: float = 0
    """Each later line from the parent changes it."""
    shape: Shape = field(default_factory=Shape)
    certificate: str | None = None
    from_s: float = 0


class Ending(IntEnum):
    """Any other exit code is a crash."""

    NO_VIDEO = 70
    STREAM_LOST = 71
    RECORDING_OVER = 72
    RECORDING_CUT_SHORT = 73
    TOO_LARGE = 74
    SLOW_HANDSHAKE = 75
    NO_TRANSPORT = 76
    SILENT = 77
    NO_KEY_FRAME = 78
    FELL_BEHIND = 79
    REFUSED = 80


class DecodingStopped(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


@dataclass(frozen=True, eq=False)
class CapturedFrame:
    frame_bgr: Frame
    captured_s: float
    """On `steady_s`."""
    from_recording: bool = False
    key_s: float = math.inf
    """When the last key frame was captured. Without key frames, each stands alone."""
    damaged: bool = False
    hides_damage: bool = False
    """Its decoder lets some damage pass in silence."""
    unproven: bool = False
    """It may be damaged unnoticed, and no picture from another key frame has come to compare it with."""
    delayed: bool = False
    """Its stream hands pictures over some seconds after they were taken, and does not say how many."""


OPENED = CapturedFrame(np.empty((0, 0, 3), np.uint8), 0)
"""Sent before the first frame, once the source has agreed to send."""


def write_frame(pipe: BufferedIOBase, frame: CapturedFrame) -> None:
    pipe.write(_HEADER.pack(*[*vars(frame).values()][1:], *size_wh(frame.frame_bgr)))
    pipe.write(np.ascontiguousarray(frame.frame_bgr).reshape(-1).data)
    pipe.flush()


def read_frame(pipe: BufferedIOBase) -> CapturedFrame | None:
    """None once the decoder has gone."""
    header = pipe.read(_HEADER.size)
    if len(header) < _HEADER.size:
        return None
    *facts, width, height = _HEADER.unpack(header)
    if not width:
        return OPENED
    frame_bgr = np.empty((height, width, 3), np.uint8)
    if pipe.readinto(frame_bgr.data) < frame_bgr.nbytes:
        return None
    return CapturedFrame(frame_bgr, *facts)
