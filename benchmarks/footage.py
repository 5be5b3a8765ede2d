"""Dated frames through H.264, made from still pictures."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

import av
import cv2
import numpy as np

from benchmarks.spoilers import Spoiler
from crowdgauge_engine.frames import Frame, resize, size_wh
from crowdgauge_training.simulation.figures import LOOKS, draw_figure

Footage = Iterator[tuple[float, Frame]]
SPEEDS = {"from the start": None, "in 1 s": 1, "over 15 s": 15, "over 3 min": 180}
STRENGTHS = (0.45, 0.7, 1.0)
CLEAR_S, _HELD_S = 7, 22
_SENSOR = np.random.default_rng(0)


def as_a_camera_frames(picture: Frame) -> Frame:
    width, height = size_wh(picture)
    factor = (800 * 600 / (width * height)) ** 0.5
    return resize(picture, (round(width * factor / 16) * 16, round(height * factor / 16) * 16))


def alive(picture: Frame, restlessness_px: float, seed: int = 0) -> Callable[[float], Frame]:
    """The camera sways, and each knot of people shifts about by itself."""
    width, height = size_wh(picture)
    grid = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1).astype(np.float32)
    rng = np.random.default_rng(seed)
    phases, rates = rng.uniform(0, 7, (12, 16, 2)), rng.uniform(0.2, 1, (12, 16, 2))

    def at(time_s: float) -> Frame:
        shifts = restlessness_px * np.sin(phases + rates * time_s) + (
            np.sin(3.5 * time_s),
            np.cos(2 * time_s),
        )
        moved = grid + cv2.resize(shifts.astype(np.float32), (width, height))
        return cv2.remap(picture, moved, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    return at


def spoilt(scene: Callable[[float], Frame], spoil: Spoiler, strength: float, over_s: float | None) -> Footage:
    """A slow change is looked at seldom, as by a busy computer."""
    start_s = CLEAR_S if over_s else 0
    end_s = start_s + (over_s or 0)
    changing = np.arange(start_s, end_s, 0.5 if end_s < 10 else 1 if end_s < 30 else 2.5)
    for time_s in (*np.arange(0, start_s), *changing, *np.arange(end_s, end_s + _HELD_S, 2)):
        share = strength * (np.clip((time_s - start_s) / over_s, 0, 1) if over_s else 1)
        yield float(time_s), spoil(scene(time_s), float(share), time_s) if share else scene(time_s)


def streamed(footage: Iterable[tuple[float, Frame]], crf: int = 23) -> Footage:
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.pix_fmt, encoder.time_base, encoder.framerate = "yuv420p", Fraction(1, 10), Fraction(10)
    encoder.options = {"preset": "veryfast", "tune": "zerolatency", "crf": str(crf), "g": "10"}
    encoder.thread_count = decoder.thread_count = 1
    for index, (time_s, frame_bgr) in enumerate(footage):
        if not index:
            encoder.width, encoder.height = size_wh(frame_bgr)
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame_bgr), "bgr24")
        frame.pts = index
        for packet in encoder.encode(frame):
            for decoded in decoder.decode(packet):
                yield time_s, decoded.to_ndarray(format="bgr24")


def floor(frame_wh: tuple[int, int], grain: float, joints: bool, seed: int = 0) -> Frame:
    """Evenly coloured, and a little brighter in the middle."""
    rng, (width, height) = np.random.default_rng(seed), frame_wh
    across, down = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    stains = sum(
        cv2.resize(rng.normal(0, grain / 1.3, (height // k, width // k)), frame_wh) for k in (2, 6, 20)
    )
    light = 1 - 0.12 * (across**2 + down**2)
    picture = (rng.uniform(90, 170) + rng.normal(0, 8, 3) + stains[..., None]) * light[..., None]
    if joints:
        picture[::90] *= 0.7
        picture[:, ::120] *= 0.7
    return picture.clip(0, 255).astype(np.uint8)


def walking_away(scene: Callable[[float], Frame], ground: Frame, over_s: float) -> Footage:
    """The whole crowd goes off to the left."""
    width = ground.shape[1]
    for time_s in (*np.arange(0, CLEAR_S + over_s + 2, 0.5), *(CLEAR_S + over_s + np.arange(2, 40, 2))):
        gone = round(width * np.clip((time_s - CLEAR_S) / over_s, 0, 1))
        frame_bgr = np.hstack([scene(time_s)[:, gone:], ground[:, width - gone :]])
        yield float(time_s), cv2.add(frame_bgr, _SENSOR.normal(0, 1.5, frame_bgr.shape), dtype=cv2.CV_8U)


def dispersing(ground: Frame, over_s: float, seed: int = 0) -> Footage:
    """Drawn people stand packed, and then leave one by one, each in a direction of their own."""
    rng, frame_wh = np.random.default_rng(seed), np.array(size_wh(ground))
    rows, columns = np.mgrid[0.1:0.85:16j, 0.05:0.95:26j]
    standing_xy = np.stack([columns.ravel(), rows.ravel()], axis=1) * frame_wh + rng.normal(
        0, 4, (rows.size, 2)
    )
    leaves_s, way = CLEAR_S + rng.uniform(0, over_s, rows.size), rng.uniform(0, 2 * np.pi, rows.size)
    looks, pace_xy = rng.integers(LOOKS, size=rows.size), 60 * np.stack([np.cos(way), np.sin(way)], axis=1)
    for time_s in (*np.arange(0, CLEAR_S + over_s + 12, 0.5), *(CLEAR_S + over_s + np.arange(12, 50, 2))):
        heads_xy = standing_xy + np.maximum(time_s - leaves_s, 0)[:, None] * pace_xy
        frame_bgr = cv2.add(ground, _SENSOR.normal(0, 1.5, ground.shape), dtype=cv2.CV_8U)
        for index in heads_xy[:, 1].argsort():
            if (np.abs(heads_xy[index] - frame_wh / 2) < frame_wh / 2 + 80).all():
                draw_figure(frame_bgr, tuple(heads_xy[index]), 80, int(looks[index]), 0, False)
        yield float(time_s), frame_bgr
