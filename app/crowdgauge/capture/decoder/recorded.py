"""The frames of a recording, each at its time in it, through damage and broken timestamps."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from crowdgauge.capture.decoder.video import Video
from crowdgauge.capture.wire import CapturedFrame, DecodingStopped, Ending, Request, Way
from crowdgauge.clock import steady_s
from crowdgauge_engine.frames import Frame

_JUMP_S, _LONGEST_WAIT_S = 2.0, 5.0
_FEWEST_TRIES, _MOST_TRIES = 500, 100_000
"""OpenCV fails alike at the end of a file and at each packet that it cannot decode."""
_LONGEST_FILLED_S = 600


@dataclass(frozen=True)
class _Grabbed:
    stamp_s: float
    damaged: bool
    picture: Callable[[], Frame | None]


def _grabbed(video: Video, stamped: bool) -> Iterator[_Grabbed]:
    count = failures = 0
    while failures < min(max(video.stated_frames - count, _FEWEST_TRIES), _MOST_TRIES):
        if not video.capture.grab():
            failures += 1
            continue
        count += 1
        damaged = video.damage.damaged(
            video.is_key, count * video.step_s, after_loss=failures > 0 and count > 1
        )
        whole = video.codec == b"MJPG" and not failures
        yield _Grabbed(video.stamp_s if stamped else 0, damaged and not whole, video.picture)
        failures = 0


def _dated(grabbed: Iterator[_Grabbed], step_s: float, from_s: float) -> Iterator[_Grabbed]:
    """Time never stands or runs backwards. A jump ahead is a gap, unless the next frame takes it back."""
    last_s, offset_s, held = from_s - step_s, 0.0, None
    for each in grabbed:
        if held:
            last_s = held.stamp_s + offset_s if each.stamp_s > held.stamp_s else last_s + step_s
            yield replace(held, stamp_s=last_s)
        if each.stamp_s + offset_s - last_s > max(_JUMP_S, 3 * step_s):
            held = replace(each, picture=lambda kept=each.picture(): kept)  # type: ignore[misc]  # noqa: B008
            continue
        if each.stamp_s + offset_s <= last_s:
            offset_s = last_s + step_s - each.stamp_s
        held, last_s = None, each.stamp_s + offset_s
        yield replace(each, stamp_s=last_s)
    if held:
        yield replace(held, stamp_s=last_s + step_s)


def frames(video: Video, request: Request) -> Iterator[CapturedFrame]:
    """The last picture stands in, as damaged, for those that were lost."""
    from crowdgauge.capture import containers

    file = Path(request.address) if request.way in (Way.REPLAY, Way.FLAT_OUT) else None
    bare_rate = file and containers.facts_of(file).rate
    video.step_s = step_s = 1 / bare_rate if bare_rate else video.step_s
    seeks = request.from_s > 0 and not bare_rate
    if seeks:
        video.capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * request.from_s)
    wanted_s, last_s, count, frame_bgr = request.from_s, -step_s, 0, None
    start_s = request.from_s - step_s if seeks else 0
    for count, each in enumerate(_dated(_grabbed(video, not bare_rate), step_s, start_s), 1):
        gap_s = each.stamp_s - last_s if each.damaged and count > 1 else 0
        lost = range(1, round(min(gap_s, _LONGEST_FILLED_S) / step_s))
        for time_s, is_lost in [*((last_s + k * step_s, True) for k in lost), (each.stamp_s, False)]:
            if time_s + 1e-3 >= wanted_s:
                picture = None if is_lost else each.picture()
                frame_bgr = frame_bgr if picture is None else picture
                if request.every_s:
                    wanted_s = (math.floor((time_s + 1e-3) / request.every_s) + 1) * request.every_s
                if frame_bgr is not None:
                    yield CapturedFrame(frame_bgr, time_s, True, damaged=each.damaged or picture is None)
        last_s = each.stamp_s
    if not count and not seeks:
        raise DecodingStopped(Ending.NO_VIDEO)
    if count < video.stated_frames and (
        containers.is_cut_short(file) if file else count < 0.9 * video.stated_frames
    ):
        raise DecodingStopped(Ending.RECORDING_CUT_SHORT)


def replayed(recorded: Iterator[CapturedFrame]) -> Iterator[CapturedFrame]:
    """At their own rate, but without sitting out a long gap."""
    start_s = math.inf
    for frame in recorded:
        start_s = min(start_s, steady_s() - frame.captured_s + (_LONGEST_WAIT_S if start_s < math.inf else 0))
        time.sleep(max(0, start_s + frame.captured_s - steady_s()))
        yield replace(frame, captured_s=steady_s())
