"""What the record takes from each second's snapshot."""

import logging
from dataclasses import replace
from datetime import datetime

from crowdgauge.capture.source import Kind
from crowdgauge.clock import StepWatch, duration_text
from crowdgauge.counting.view import CameraView
from crowdgauge.readings import FIGURES, Origin, Place, Reading, Sort, Status
from crowdgauge.records.folders import LogFolders
from crowdgauge.records.record import Row, Setting
from crowdgauge.records.settings import described, described_view
from crowdgauge.station.station import Station

_log = logging.getLogger(__name__)


class Sampler:
    def __init__(self, station: Station, folders: LogFolders) -> None:
        self._station, self._folders, self._setting = station, folders, StepWatch(station.clock)
        self._totals: dict[tuple[Place, str], float] = {}

    def entries(self, now: datetime, csv_on: bool) -> list[tuple[Origin, Row | Setting]]:
        snapshot = self._station.snapshot()
        views = [view for view in snapshot.views if self._takes(view)]
        taken = {view.settings.name for view in views}
        sums = {each.name: each.zones for each in snapshot.venue.groups} | {
            each.name: each.lines for each in snapshot.venue.occupancies
        }
        left_out = {view.settings.name for view in snapshot.views} - taken
        taken |= {name for name, members in sums.items() if {camera for camera, _ in members} - left_out}
        # A node that has never been heard is no place of its own; its alarm tells of it.
        readings = [each for each in snapshot.readings if each.place.name in taken]
        readings += [each for each in snapshot.nodes.readings if each.place.sort is not Sort.NODE]
        in_csv = {
            each: csv_on and self._folders.folder_for(each) is not None
            for each in {each.origin for each in readings}
        }
        entries: list[tuple[Origin, Row | Setting]] = [
            (each.origin, Row(now, self._with_steps(each), in_csv[each.origin])) for each in readings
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

    def _with_steps(self, reading: Reading) -> Reading:
        """By how much each of its running totals has grown since the last row."""
        steps = {}
        for key, figure in FIGURES.items() if reading.place.sort is Sort.LINE else ():
            if figure.step_of and (total := reading.value(figure.step_of)) is not None:
                steps[key] = max(total - self._totals.get((reading.place, key), total), 0)
                self._totals[reading.place, key] = total
        return replace(reading, figures={**reading.figures, **steps}) if steps else reading

    def _takes(self, view: CameraView) -> bool:
        # An HTTP address may yet turn out to be a recording.
        undecided = view.settings.source.kind is Kind.HTTP and view.readings[0].status is Status.CONNECTING
        return not (view.feed.finished or (undecided and self._folders.chosen is None))
