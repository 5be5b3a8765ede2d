"""Plays a recording with what was found in it. A thread of its own decodes and draws."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import cast

from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from crowdgauge.analysis.findings import Findings
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.ui import theme
from crowdgauge.ui.live.scene import fitted, paint_frame
from crowdgauge_engine.frames import Frame

_SHOWN_EVERY_S, _LONGEST_WAIT_S = 0.1, 1.0


@dataclass(frozen=True, eq=False)
class _Wish:
    findings: Callable[[], Findings]
    from_s: float
    speed: float = 1
    playing: bool = False
    private: bool = False


class Player(QWidget):
    def __init__(self, findings: Callable[[], Findings], from_s: float) -> None:
        super().__init__()
        self.setMinimumSize(320, 180)
        self.wish, self.time_s = _Wish(findings, from_s), from_s
        self.frame_bgr: Frame | None = None
        """As the camera saw it."""
        self.picture_bgr: Frame | None = None
        self._changed, self._stopped = threading.Event(), False
        threading.Thread(target=self._run, name="player", daemon=True).start()

    def change(self, **changes: object) -> None:
        self.wish = replace(self.wish, **{"from_s": self.time_s} | changes)  # type: ignore[arg-type]
        self.time_s = self.wish.from_s
        self._changed.set()

    def stop(self) -> None:
        self._stopped = True
        self._changed.set()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.VOID))
            if (picture_bgr := self.picture_bgr) is not None:
                paint_frame(painter, fitted(picture_bgr, self.rect()), picture_bgr, False)

    def _run(self) -> None:
        while not self._stopped:
            self._changed.clear()
            wish = self.wish
            with closing(wish.findings()) as findings:
                frames = cast(
                    Generator[CapturedFrame, None, None],
                    findings.frames(wish.from_s, _SHOWN_EVERY_S * wish.speed),
                )
                with closing(frames):
                    self._show(wish, findings, frames)
            if self.wish is wish and not self._stopped:
                self.wish = replace(wish, playing=False)
                self._changed.wait()

    def _show(self, wish: _Wish, findings: Findings, frames: Generator[CapturedFrame, None, None]) -> None:
        due_s = None
        for frame in frames:
            wait_s = min((frame.captured_s - self.time_s) / wish.speed, _LONGEST_WAIT_S)
            due_s = time.monotonic() if due_s is None else max(due_s + wait_s, time.monotonic())
            picture_bgr = findings.picture(frame, private=wish.private)
            if self._changed.wait(max(due_s - time.monotonic(), 0)):
                return
            self.frame_bgr, self.picture_bgr, self.time_s = frame.frame_bgr, picture_bgr, frame.captured_s
            if not wish.playing:
                return
