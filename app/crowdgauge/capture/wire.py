"""What a decoder process tells its parent: frames through a pipe, then why it ended, as its exit code."""

import math
import struct
from dataclasses import dataclass
from enum import IntEnum
from io import BufferedIOBase

import numpy as np

from crowdgauge_engine.frames import Frame, size_wh

_HEADER = struct.Struct("<d?d???II")


class Ending(IntEnum):
    """Any other exit code is a crash."""

    NO_VIDEO = 70
    STREAM_LOST = 71
    RECORDING_OVER = 72
    RECORDING_CUT_SHORT = 73
    TOO_LARGE = 74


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


def write_frame(pipe: BufferedIOBase, frame: CapturedFrame) -> None:
    facts = (
        frame.captured_s,
        frame.from_recording,
        frame.key_s,
        frame.damaged,
        frame.hides_damage,
        frame.unproven,
    )
    pipe.write(_HEADER.pack(*facts, *size_wh(frame.frame_bgr)))
    pipe.write(np.ascontiguousarray(frame.frame_bgr).data)
    pipe.flush()


def read_frame(pipe: BufferedIOBase) -> CapturedFrame | None:
    """None once the decoder has gone."""
    header = pipe.read(_HEADER.size)
    if len(header) < _HEADER.size:
        return None
    *facts, width, height = _HEADER.unpack(header)
    frame_bgr = np.empty((height, width, 3), np.uint8)
    if pipe.readinto(frame_bgr.data) < frame_bgr.nbytes:
        return None
    return CapturedFrame(frame_bgr, *facts)
