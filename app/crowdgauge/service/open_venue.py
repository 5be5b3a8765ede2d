"""The venue that the window shows. A change takes effect at once, and is saved."""

from itertools import count
from pathlib import Path

import platformdirs

from crowdgauge.capture.login import remember_password
from crowdgauge.capture.source import Kind, Source
from crowdgauge.clock import local_time
from crowdgauge.readings import WHOLE_FRAME, Place
from crowdgauge.station.station import Station
from crowdgauge.venue import secrets
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.demo import drill_venue
from crowdgauge.venue.loading import camera_for
from crowdgauge.venue.model import EMPTY_VENUE, Venue
from crowdgauge.venue.saving import VenueFile
from crowdgauge_engine.errors import UserError


def _unused_path() -> Path:
    folder = platformdirs.user_config_path("crowdgauge", appauthor=False)
    paths = (folder / ("venue.toml" if number == 1 else f"venue-{number}.toml") for number in count(1))
    return next(path for path in paths if not path.exists())


class OpenVenue:
    def __init__(self, station: Station) -> None:
        self._station = station
        self.file: VenueFile | None = None
        self.opened: object = None
        """Another each time that a venue is opened."""
        self.unsaved: str | None = None
        """Why the last change is not in the file."""
        self._not_in_keyring: set[Source] = set()
        self._passing: set[Source] = set()
        """Videos that were only opened. A file that names one stops loading once that has gone."""

    @property
    def venue(self) -> Venue:
        return self._station.venue

    @property
    def is_drill(self) -> bool:
        return any(camera.source.kind is Kind.SIMULATED for camera in self.venue.cameras)

    @property
    def title(self) -> str:
        return "Simulated venue" if self.is_drill else self.file.path.name if self.file else ""

    def lost_by_a_restart(self) -> str | None:
        if self.file is None and self.venue.is_live and not self.unsaved:
            return "Its cameras and their passwords last only until Crowdgauge closes: save the venue."
        return self.unsaved

    def open(self, opened: VenueFile | Venue) -> None:
        self.file = opened if isinstance(opened, VenueFile) else None
        self.unsaved, self._passing, self.opened = None, set(), object()
        self._station.watch(opened.venue if isinstance(opened, VenueFile) else opened)

    def open_drill(self) -> None:
        self.open(drill_venue())

    def open_video(self, source: Source) -> str:
        """Beside the others, but for replays that have ended. Returns its name."""
        self.leave_drill()
        venue = self.venue
        for view in self._station.snapshot().views:
            if view.settings.source == source:
                self._station.restart(view.settings.name)
                return view.settings.name
            if view.feed.finished and view.settings.source in self._passing:
                venue = venue.with_camera(None, view.settings.name)
        camera = camera_for(source, venue.names)
        self._passing.add(source)
        self._station.watch(venue.with_camera(camera))
        return camera.name

    def leave_drill(self) -> None:
        if self.is_drill:
            self.open(EMPTY_VENUE)

    def change_camera(
        self,
        camera: CameraSettings | None,
        instead_of: str | None,
        renamed: dict[str, str] | None = None,
        who: str | None = None,
    ) -> None:
        """Raises if the venue cannot be so. If it merely cannot be saved, `unsaved` says why."""
        before = self.venue.camera(instead_of or "")
        venue = self.venue.with_camera(camera, instead_of, renamed)
        if camera is None and before and before.source in self._passing:
            self._station.watch(venue)
            return
        self._passing.discard(camera.source if camera else None)
        places = {}
        if camera and before:
            zones = {each: each for each in before.drawn_names} if renamed is None else renamed
            places = {
                Place(before.name, old): Place(camera.name, new)
                for old, new in {**zones, WHOLE_FRAME: WHOLE_FRAME}.items()
            }
        self.change(venue, places, who)

    def keep_drawing(self, drawn: CameraSettings, renamed: dict[str, str], who: str) -> None:
        """What the user has just drawn on, or looked at and kept, is the right view."""
        now, view = self.venue.camera(drawn.name), self._station.snapshot().view(drawn.name)
        if now is None or view is None or now.rotate != drawn.rotate:
            raise UserError("The camera was turned or removed meanwhile: cancel, and draw again.")
        seen = self._station.landmarks(drawn.name)
        landmarks = str(seen) if seen and (seen.enough or not now.landmarks or view.moved) else now.landmarks
        now = now.with_another_view() if view.moved else now
        self.change_camera(now.with_drawing_of(drawn).changed(landmarks=landmarks), drawn.name, renamed, who)

    def change(self, venue: Venue, renamed: dict[Place, Place] | None = None, who: str | None = None) -> None:
        """`who` comes from a form that can change limits, and is needed while that bears on an alarm."""
        if who is not None:
            self._put_name_to_limits(venue, renamed or {}, who.strip())
        grouped = {camera for group in venue.groups for camera, _ in group.zones}
        self._passing -= {camera.source for camera in venue.cameras if camera.name in grouped}
        self._station.watch(venue, renamed)
        if not self.is_drill and (self.file or venue != EMPTY_VENUE):
            try:
                self.save()
            except UserError as error:
                self.unsaved = f"The change is in force, but not saved. {error}"

    def _put_name_to_limits(self, venue: Venue, renamed: dict[Place, Place], who: str) -> None:
        before, after, now = self.venue.limits, venue.limits, self._station.snapshot()
        after = {place: after.get(renamed.get(place, place), {}) for place in before} | {
            place: limits for place, limits in after.items() if place not in renamed.values()
        }
        changed = [
            each for each in after if after[each] != before.get(each, {}) or venue.alarms != self.venue.alarms
        ]
        raised = [
            each.place for each in now.alarms.raised if each.kind.traits.graded and each.place in changed
        ]
        if raised and not who:
            raise UserError(
                f"{raised[0]} has an alarm, and this changes its limits: give your name, for the record."
            )
        for place in changed:
            said = f"changed at {local_time(now.unix_s):%H:%M:%S} by {who or 'somebody who gave no name'}"
            self._station.state(
                f"Limits of {renamed.get(place, place)}", said + ", during its alarm" * (place in raised)
            )

    def save(self, path: Path | None = None) -> None:
        """Without a path, where it was; a venue that has no file yet gets one in the configuration folder."""
        if self.is_drill:
            raise UserError("The drill's cameras are drawn by Crowdgauge, and cannot be saved.")
        file = self.file or VenueFile(_unused_path(), new=True)
        venue = self.venue.changed(
            cameras=[each for each in self.venue.cameras if each.source not in self._passing]
        )
        saved = {camera.source for camera in file.venue.cameras} - self._not_in_keyring
        file.save(venue, path)
        self.file, self.unsaved = file, None
        if not all(list(map(secrets.keep, venue.keyring_entries))):
            self.unsaved = (
                "The system keyring is missing or locked, so the addresses typed in Settings last "
                "only until Crowdgauge closes. To keep one, type the name of a variable that holds it."
            )
        for camera in venue.cameras:
            if not camera.password_env and camera.source not in saved:
                try:
                    remember_password(camera.source)
                    self._not_in_keyring.discard(camera.source)
                except UserError as error:
                    self._not_in_keyring.add(camera.source)
                    self.unsaved = f"{camera.name}: {error}"
