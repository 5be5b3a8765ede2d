"""What an analysis found, moment by moment: enough to show it on the recording without counting again."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from crowdgauge.analysis.pieces import Piece, frames_of
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.history.archive import Archive, open_archive
from crowdgauge.presenting.annotation import annotated
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.frames import Frame

_FILE_NAME = "maps.sqlite"
_LEVELS_PER_ROOT, _COMMIT_EVERY_S = 100, 60
"""A map is kept at half its size, in 8 bits: it is for the eye only."""


class Findings:
    def __init__(self, log: Path | None, pieces: Sequence[Piece], camera: CameraSettings) -> None:
        """Without a log, the recording has not been analysed. For one thread only."""
        self._log, self.pieces, self.camera, self._opened = log, pieces, camera, ExitStack()
        self._maps = log and self._opened.enter_context(closing(sqlite3.connect(log / _FILE_NAME)))
        self._archive: Archive | None = None
        self._kept_s = 0

    @classmethod
    def begin(cls, log: Path, pieces: Sequence[Piece], camera: CameraSettings) -> Self:
        findings = cls(log, pieces, camera)
        assert findings._maps
        findings._maps.execute(
            "CREATE TABLE IF NOT EXISTS maps (unix_s INTEGER PRIMARY KEY, png BLOB NOT NULL)"
        )
        return findings

    @staticmethod
    def are_in(log: Path) -> bool:
        return (log / _FILE_NAME).is_file() and (log / _FILE_NAME).stat().st_size > 0

    def keep_map(self, unix_s: float, density: DensityMap | None) -> None:
        if self._maps and density and round(unix_s) > self._kept_s:
            halved = 4 * cv2.resize(density.cells, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            png = cv2.imencode(
                ".png", (np.sqrt(halved) * _LEVELS_PER_ROOT).clip(0, 255).round().astype(np.uint8)
            )[1]
            self._kept_s = round(unix_s)
            self._maps.execute("INSERT OR REPLACE INTO maps VALUES (?, ?)", (self._kept_s, png.tobytes()))
            if not self._kept_s % _COMMIT_EVERY_S:
                self._maps.commit()

    def frames(self, from_s: float, every_s: float) -> Iterator[CapturedFrame]:
        return frames_of(self.pieces, self.camera.link.shape, every_s, from_s)

    def picture(self, frame: CapturedFrame, *, private: bool) -> Frame:
        """With the record's own figures of that second."""
        second, readings, density = round(frame.captured_s), [], None
        if self._log and self._maps:
            self._archive = self._archive or self._opened.enter_context(open_archive(self._log))
            readings = self._archive.readings_at(self.camera.name, second) or self._archive.readings_at(
                self.camera.name, second - 1
            )
            for (png,) in self._maps.execute("SELECT png FROM maps WHERE unix_s = ?", (second,)):
                levels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)
                density = DensityMap(np.square(np.asarray(levels, np.float32) / _LEVELS_PER_ROOT))
        return annotated(frame.frame_bgr, self.camera, readings, density, frame.captured_s, private=private)

    def close(self) -> None:
        if self._maps:
            self._maps.commit()
        self._opened.close()
