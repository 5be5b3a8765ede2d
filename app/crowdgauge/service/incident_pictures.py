"""Keeps a frame when a crowd alarm is raised, escalates and peaks, where the venue has asked for that."""

import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from crowdgauge.alarms.events import CALLS, Event, Subject
from crowdgauge.presenting.annotation import jpeg_of
from crowdgauge.readings import Origin
from crowdgauge.records import pictures
from crowdgauge.records.recorder import Recorder
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge_engine.files import write_whole

_HIGHER, _PRUNE_EVERY_S = 1.02, 3600


@dataclass(frozen=True)
class _Peak:
    count: float = -1
    path: Path | None = None


class IncidentPictures:
    def __init__(self, station: Station, recorder: Recorder) -> None:
        self._station, self._recorder, self._calls = station, recorder, deque[Event]()
        self._peaks, self._pruned_s = dict[Subject, _Peak](), -math.inf
        self._loop = station.health.repeat("Pictures", self._follow)
        station.listen(self._hear)

    def close(self) -> None:
        self._loop.close(2)

    def _hear(self, event: Event) -> None:
        if event.change in CALLS and event.subject.kind.traits.graded and self._station.venue.pictures:
            self._calls.append(event)
            self._loop.wake()

    def _follow(self) -> float:
        now = self._station.snapshot() if self._station.venue.pictures else None
        if now is None or (settings := now.venue.pictures) is None:
            return 1
        while self._calls:
            event = self._calls.popleft()
            self._keep(now, event.subject, event.change)
        self._peaks = {
            each: self._peaks.get(each, _Peak()) for each in now.alarms.raised if each.kind.traits.graded
        }
        counts = {each.place: each.count for each in now.readings}
        for subject, peak in self._peaks.items():
            if (count := counts.get(subject.place)) is not None and count > _HIGHER * peak.count:
                self._peaks[subject] = _Peak(count, path := self._keep(now, subject, "peak"))
                if peak.path and peak.path != path:
                    peak.path.unlink(missing_ok=True)
        if (
            now.venue.is_live
            and now.steady_s - self._pruned_s > _PRUNE_EVERY_S
            and (log := self._recorder.folder_for(Origin.LIVE))
        ):
            self._pruned_s = now.steady_s
            # A recording's pictures are dated long ago, and stay.
            if any(view.feed.origin is Origin.LIVE for view in now.views):
                pictures.delete_pictures(log, now.unix_s - settings.keep_days * 86400)
        return 1

    def _keep(self, now: Snapshot, subject: Subject, why: str) -> Path | None:
        view = None if subject.place.node else now.view(subject.place.name)
        if not (
            view
            and now.venue.pictures
            and (jpeg := jpeg_of(view, now.unix_s, private=now.venue.pictures.privacy))
        ):
            return None
        path = pictures.path_for(self._recorder.history_for(view.feed.origin), subject.place, now.unix_s, why)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, [jpeg])
        return path
