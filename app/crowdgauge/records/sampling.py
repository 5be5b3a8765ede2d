"""What the record takes from each second's snapshot."""

import logging
from datetime import datetime

from crowdgauge.capture.source import Kind
from crowdgauge.clock import StepWatch, duration_text
from crowdgauge.counting.view import CameraView
from crowdgauge.readings import Origin, Sort, Status
from crowdgauge.records.folders import LogFolders
from crowdgauge.records.record import Row, Setting
from crowdgauge.records.settings import described, described_view
from crowdgauge.station.station import Station

_log = logging.getLogger(__name__)


class Sampler:
    def __init__(self, station: Station, folders: LogFolders) -> None:
        self._station, self._folders, self._setting = station, folders, StepWatch(station.clock)

    def entries(self, now: datetime, csv_on: bool) -> list[tuple[Origin, Row | Setting]]:
        snapshot = self._station.snapshot()
        views = [view for view in snapshot.views if self._takes(view)]
        taken = {view.settings.name for view in views}
        taken |= {each.name for each in snapshot.venue.groups if taken & {camera for camera, _ in each.zones}}
        # A node that has never been heard is no place of its own; its alarm tells of it.
        readings = [each for each in snapshot.readings if each.place.name in taken]
        readings += [each for each in snapshot.nodes.readings if each.place.sort is not Sort.NODE]
        in_csv = {
            each: csv_on and self._folders.folder_for(each) is not None
            for each in {each.origin for each in readings}
        }
        entries: list[tuple[Origin, Row | Setting]] = [
            (each.origin, Row(now, each, in_csv[each.origin])) for each in readings
        ]
        for view in views:
            entries += [(view.feed.origin, Setting(now, *each)) for each in described_view(view).items()]
        settings = described(snapshot.venue, self._station.counter.backend) if views else {}
        settings |= snapshot.statements
        if step_s := self._setting.step_s():
            way = "forward" if step_s > 0 else "back"
            settings["Clock"] = f"set {way} by {duration_text(abs(step_s))}, to {now:%Y-%m-%d %H:%M:%S}"
            _log.warning("The clock was %s.", settings["Clock"])
        return entries + [(origin, Setting(now, *each)) for origin in in_csv for each in settings.items()]

    def _takes(self, view: CameraView) -> bool:
        # An HTTP address may yet turn out to be a recording.
        undecided = view.settings.source.kind is Kind.HTTP and view.readings[0].status is Status.CONNECTING
        return not (view.feed.finished or (undecided and self._folders.chosen is None))
