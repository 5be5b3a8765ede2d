"""Takes the monitor's readings each second, whatever the disk is doing."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime

from crowdgauge.capture.source import Kind
from crowdgauge.clock import StepWatch, duration_text, local_time, steady_s
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Origin, Status
from crowdgauge.records.record import Row, Setting
from crowdgauge.records.settings import described, described_camera

_log = logging.getLogger(__name__)
MAX_WAITING_ROWS = 200_000


class Sampler:
    def __init__(
        self,
        monitor: Monitor,
        in_csv: Callable[[Origin], bool],
        takes_all: Callable[[], bool],
        on_sample: Callable[[], None],
    ) -> None:
        self._monitor, self._in_csv, self._takes_all = monitor, in_csv, takes_all
        self.taken: deque[tuple[Origin, Row | Setting]] = deque(maxlen=MAX_WAITING_ROWS)
        self._on_sample = on_sample
        monitor.beat("recording")
        self.problem: str | None = None
        self._clock = StepWatch(time.time(), steady_s())
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._sample_for_ever, name="sampler", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _sample_for_ever(self) -> None:
        last_s = int(time.time())
        while not self._closing.wait(1 - time.time() % 1):
            second = int(time.time())
            if second != last_s:
                last_s = second
                try:
                    self.taken.extend(self._entries(local_time(second)))
                    self.problem = None
                    self._monitor.beat("recording")
                except Exception as error:  # Nobody would notice that recording had stopped, unless told.
                    if not self.problem:
                        _log.exception("Recording failed")
                    self.problem = f"Recording has failed ({type(error).__name__})."
                self._on_sample()

    def _entries(self, now: datetime) -> list[tuple[Origin, Row | Setting]]:
        situation = self._monitor.situation()
        views = [view for view in situation.views if self._takes(view)]
        left_out = {view.settings.name for view in situation.views} - {view.settings.name for view in views}
        left_out |= {
            group.name
            for group in situation.venue.groups
            if all(camera in left_out for camera, _ in group.zones)
        }
        # A node that has never been heard is no place of its own; its alarm tells of it.
        left_out |= set(situation.venue.nodes)
        readings = [each for each in situation.everything if each.camera not in left_out]
        in_csv = {origin: self._in_csv(origin) for origin in {each.origin for each in readings}}
        entries: list[tuple[Origin, Row | Setting]] = [
            (each.origin, Row(now, each, in_csv[each.origin])) for each in readings
        ]
        for view in views:
            text = described_camera(view.settings, self._monitor.found_scale(view.settings.name))
            entries.append((view.feed.origin, Setting(now, f"Camera {view.settings.name}", text)))
        settings = described(situation.venue, self._monitor.counter.backend) if views else {}
        settings |= self._monitor.statements
        if step_s := self._clock.step_s(time.time(), steady_s()):
            way = "forward" if step_s > 0 else "back"
            settings["Clock"] = f"set {way} by {duration_text(abs(step_s))}, to {now:%Y-%m-%d %H:%M:%S}"
            _log.warning("The clock was %s.", settings["Clock"])
        return entries + [(origin, Setting(now, *each)) for origin in in_csv for each in settings.items()]

    def _takes(self, view: CameraView) -> bool:
        # An HTTP address may yet turn out to be a recording.
        undecided = view.settings.source.kind is Kind.HTTP and view.readings[0].status is Status.CONNECTING
        return not (view.feed.finished or (undecided and not self._takes_all()))
