"""What a venue does to a picture: coloured light, a video codec, a camera on its side."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import cv2
import numpy as np
from numpy.typing import ArrayLike

from crowdgauge_engine.frames import Frame, size_wh
from crowdgauge_training.labels.image import Points

LIGHTS_BGR = {
    "red": (0.15, 0.15, 1.0),
    "amber": (0.1, 0.6, 1.1),
    "green": (0.15, 1.0, 0.15),
    "cyan": (1.0, 1.0, 0.15),
    "blue": (1.4, 0.3, 0.15),
    "magenta": (1.0, 0.15, 1.0),
}
_PATCHWORK = (("red", "green", "blue"), ("cyan", "magenta", "amber"), ("blue", "red", "green"))


def under_light(frame_bgr: Frame, gains_bgr: ArrayLike, blending: int = cv2.INTER_LINEAR) -> Frame:
    """One gain for each colour, or a grid of them that is stretched over the frame."""
    grid = np.array(gains_bgr, np.float32, ndmin=3)
    light = cv2.resize(grid, size_wh(frame_bgr), interpolation=blending)
    return cv2.multiply(frame_bgr, light, dtype=cv2.CV_8U)


def through_h264(frame_bgr: Frame, **settings: int) -> Frame:
    """As the first frame of a camera's stream. The settings are x264's, such as `crf` or `qp`."""
    import av  # Here, as counting does without it.

    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height = size_wh(frame_bgr)
    encoder.pix_fmt, encoder.time_base, encoder.framerate = "yuv420p", Fraction(1, 10), Fraction(10)
    encoder.thread_count = decoder.thread_count = 1
    encoder.options = {
        "preset": "veryfast",
        "tune": "zerolatency",
        **{name: str(each) for name, each in settings.items()},
    }
    # A shared converter has threads, for which a forked worker would wait for ever.
    convert = partial(av.video.reformatter.VideoReformatter().reformat, threads=1)
    given = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame_bgr), "bgr24")
    packets = encoder.encode(convert(given, format="yuv420p"))
    (frame,) = (each for packet in (*packets, *encoder.encode(None), None) for each in decoder.decode(packet))
    return convert(frame, format="bgr24").to_ndarray()


Spoiling = Callable[[Frame, Points], tuple[Frame, Points]]


def _in_place(change: Callable[[Frame], Frame]) -> Spoiling:
    return lambda frame_bgr, heads_xy: (change(frame_bgr), heads_xy)


def _turned(frame_bgr: Frame, heads_xy: Points) -> tuple[Frame, Points]:
    across, down = heads_xy.T
    return cv2.rotate(frame_bgr, cv2.ROTATE_90_CLOCKWISE), np.stack([len(frame_bgr) - down, across], axis=1)


COLOURED: dict[str, Spoiling] = {
    f"{name} light": _in_place(partial(under_light, gains_bgr=gains)) for name, gains in LIGHTS_BGR.items()
} | {
    "patchwork of lights": _in_place(
        partial(under_light, gains_bgr=[[LIGHTS_BGR[name] for name in row] for row in _PATCHWORK])
    )
}
H264: dict[str, Spoiling] = {"H.264 at CRF 32": _in_place(partial(through_h264, crf=32))}
TURNED: dict[str, Spoiling] = {"turned by 90°": _turned}
