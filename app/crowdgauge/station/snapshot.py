"""All that is known of a venue at one moment. It never changes, so any thread may keep it."""

from collections.abc import Mapping
from dataclasses import dataclass

from crowdgauge.alarms.state import AlarmState
from crowdgauge.counting.view import CameraView
from crowdgauge.nodes.watched_nodes import NodesState
from crowdgauge.readings import Level, Place, Reading
from crowdgauge.venue.model import Venue


@dataclass(frozen=True)
class Snapshot:
    venue: Venue
    unix_s: float
    steady_s: float
    views: tuple[CameraView, ...]
    readings: tuple[Reading, ...]
    """Those of the views, with their lines; then the groups and the occupancies."""
    nodes: NodesState
    alarms: AlarmState
    held_levels: Mapping[Place, Level]
    """The least at which each place is shown to people. The record gets each reading's own level."""
    trends: Mapping[Place, int | None]
    problems: Mapping[str, str]
    """By the part that has it."""
    stuck: tuple[str, ...]
    statements: Mapping[str, str]
    """What operators have vouched for, by topic, for the record."""

    @property
    def everything(self) -> tuple[Reading, ...]:
        return self.readings + self.nodes.readings

    def view(self, camera: str) -> CameraView | None:
        return next((view for view in self.views if view.settings.name == camera), None)

    def ailing(self) -> list[str]:
        """In single words, since anybody who can reach the health check may read them."""
        parts = [*self.stuck, *self.problems, *["zones"] * any(each.unknown for each in self.everything)]
        return sorted({part.split()[0].lower() for part in parts})
