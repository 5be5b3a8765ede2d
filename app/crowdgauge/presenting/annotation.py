"""A frame that says what it shows, for a clip, an incident or a phone: overlay, zones, counts, level and
clock.
"""

from collections.abc import Iterable, Sequence
from functools import cache

import cv2
import numpy as np

from crowdgauge.clock import local_time
from crowdgauge.counting.view import CameraView
from crowdgauge.measuring.geometry import Point
from crowdgauge.presenting import colours, wording
from crowdgauge.presenting.arrows import line_strokes, zone_strokes
from crowdgauge.presenting.overlay import overlay_bgra, without_people
from crowdgauge.readings import WHOLE_FRAME, Level, Origin, Reading, worst
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.frames import Frame, resize, size_wh

_WIDTH, _HEIGHT, _NARROWEST, _BAR_PX, _OPACITY = 1280, 720, 800, 60, 0.6


@cache
def _font() -> cv2.FontFace:
    return cv2.FontFace("sans")


def _bgr(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:])[::-1])


def _write(picture: Frame, text: str, x: int, y: int, size_px: int, ink: str, *, right: bool = False) -> None:
    """On a dark chip, which is kept inside the picture. `y` is its top."""
    width, height = (
        cv2.getTextSize(size_wh(picture), text, (0, 0), _font(), size_px, 500)[2] + 12,
        size_px + 8,
    )
    x, y = max(min(x - width * right, picture.shape[1] - width), 0), max(min(y, len(picture) - height), 0)
    picture[y : y + height, x : x + width] = _bgr(colours.BACKGROUND)
    cv2.putText(picture, text, (x + 6, y + size_px), _bgr(ink), _font(), size_px, 500)


def _stroke(picture: Frame, strokes: Iterable[list[Point]], ink: str) -> None:
    paths = [np.array(each, np.int32) for each in strokes]
    for colour, width in ((colours.BACKGROUND, 6), (ink, 3)):
        cv2.polylines(picture, paths, False, _bgr(colour), width, cv2.LINE_AA)


def _level(reading: Reading | None) -> Level | None:
    return None if reading is None else Level.UNKNOWN if reading.count is None else reading.level


def annotated(
    frame_bgr: Frame,
    camera: CameraSettings,
    readings: Sequence[Reading],
    density: DensityMap | None,
    unix_s: float,
    *,
    private: bool,
) -> Frame:
    """Without readings, it shows no number."""
    width, height = size_wh(frame_bgr)
    zoom, by_zone = min(_WIDTH / width, _HEIGHT / height), {each.place.zone: each for each in readings}
    shown_wh = 2 * max(round(width * zoom / 2), 1), 2 * max(round(height * zoom / 2), 1)
    picture = resize(without_people(frame_bgr) if private else frame_bgr, shown_wh).copy()
    if density and any(each.count is not None for each in readings):
        overlay = overlay_bgra(density, shown_wh)
        clear = cv2.cvtColor(
            cv2.convertScaleAbs(overlay[..., 3], alpha=-_OPACITY, beta=255), cv2.COLOR_GRAY2BGR
        )
        picture = cv2.addWeighted(
            cv2.multiply(picture, clear, scale=1 / 255),
            1,
            cv2.cvtColor(overlay, cv2.COLOR_BGRA2BGR),
            _OPACITY,
            0,
        )
    for zone in camera.zones:
        corners, reading = (
            (np.array(camera.around_heads(zone)) * shown_wh).astype(np.int32),
            by_zone.get(zone.name),
        )
        ink = colours.LEVELS[level] if (level := _level(reading)) else colours.TEXT
        cv2.polylines(picture, [corners], True, _bgr(ink), 3, cv2.LINE_AA)
        x, y = min(corners.tolist(), key=lambda corner: corner[0] / 4 + corner[1])
        said = (
            f"  {wording.people(reading)}" + (f"  {level}" if level and reading.count is not None else "")
            if reading
            else ""
        )
        _write(picture, zone.name + said, x + 4, y + 4, 17, ink)
        _stroke(
            picture,
            zone_strokes(camera.around_heads(zone), reading, shown_wh) if reading else (),
            colours.TEXT,
        )
    for line in camera.lines:
        strokes, reading = line_strokes(line.points, shown_wh), by_zone.get(line.name)
        _stroke(picture, strokes, colours.LEVELS[level] if (level := _level(reading)) else colours.TEXT)
        x, y = map(round, strokes[0][0])
        _write(
            picture,
            line.name + (f"  {wording.line_label(reading)}" if reading else ""),
            x,
            y - 28,
            15,
            colours.TEXT,
        )
    margin = max(_NARROWEST - shown_wh[0], 0) // 2
    picture = cv2.copyMakeBorder(
        picture, 0, _BAR_PX, margin, margin, cv2.BORDER_CONSTANT, value=_bgr(colours.BACKGROUND)
    )
    top, right, whole = shown_wh[1] + 3, picture.shape[1] - 6, by_zone.get(WHOLE_FRAME)
    level = worst(None, *map(_level, readings))
    headline = (f"{level.capitalize()}  ·  " if level not in (None, Level.UNKNOWN) and level else "") + (
        wording.summary_of(whole) if whole else "Not analysed"
    )
    _write(picture, headline, 6, top, 21, colours.LEVELS[level] if level else colours.TEXT)
    origin = [whole.origin.upper()] if whole and whole.origin is not Origin.LIVE else []
    _write(
        picture,
        "  ·  ".join([*origin, camera.name, *([f"estimated by {whole.model}"] if whole else [])]),
        6,
        top + 30,
        14,
        colours.MUTED,
    )
    _write(picture, f"{local_time(unix_s):%a %Y-%m-%d %H:%M:%S %Z}", right, top, 21, colours.TEXT, right=True)
    return picture


def jpeg_of(view: CameraView, unix_s: float, *, private: bool) -> bytes | None:
    """None unless its picture is a present one."""
    if view.feed.fault or view.feed.newest is None:
        return None
    picture = annotated(
        view.feed.newest.frame_bgr,
        view.settings,
        view.readings + view.lines,
        view.density,
        unix_s,
        private=private,
    )
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
