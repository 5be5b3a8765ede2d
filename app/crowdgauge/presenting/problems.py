"""All that is wrong with this computer's side of things, in one list."""

from collections.abc import Iterable

from crowdgauge.health import DISK, RECORD
from crowdgauge.station.snapshot import Snapshot


def worst_first(now: Snapshot, more: Iterable[str]) -> list[str]:
    """What has raised an alarm, then the record, the other parts, those given, and notes on nodes."""
    alarming = {subject.place.name for subject in now.alarms.raised}
    parts = sorted(now.problems, key=lambda part: (part not in alarming, part not in (RECORD, DISK)))
    return list(
        dict.fromkeys(filter(None, [*(now.problems[part] for part in parts), *more, *now.nodes.notes]))
    )
