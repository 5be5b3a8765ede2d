"""What the board says of each zone, worst first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crowdgauge.alarms.events import Alarm, Kind
from crowdgauge.monitoring.monitor import Situation
from crowdgauge.reading import WHOLE_FRAME, WORST_FIRST, Level, Origin, Place, Reading, Unknown, worst
from crowdgauge.ui import wording
from crowdgauge.ui.live.trend import Trend


@dataclass(frozen=True)
class BoardRow:
    place: Place
    title: str
    subtitle: str
    level: Level | None
    word: str
    count: str
    details: str
    trend: str
    age: str

    def __str__(self) -> str:
        return ", ".join(
            filter(
                None, [self.title, self.subtitle, self.word, self.count, self.details, self.trend, self.age]
            )
        )


class BoardRows:
    def __init__(self) -> None:
        self._trends: defaultdict[Place, Trend] = defaultdict(Trend)

    def of(self, situation: Situation, alarms: Sequence[Alarm], now_s: float) -> list[BoardRow]:
        """A camera without zones stands in for them. As in the banner, unanswered alarms come first."""
        zoned = {each.camera for each in situation.everything if each.zone != WHOLE_FRAME}
        cameras = {each.camera for each in situation.everything if each.zone == WHOLE_FRAME}
        raised = {alarm.subject.place: alarm.level for alarm in alarms if alarm.subject.kind is Kind.CROWD}
        unanswered = {alarm.subject.place for alarm in alarms if alarm.acknowledged_by is None}
        readings = [
            each for each in situation.everything if each.zone != WHOLE_FRAME or each.camera not in zoned
        ]
        self._trends = defaultdict(Trend, {each.place: self._trends[each.place] for each in readings})
        remote = {each.camera for each in situation.remote}
        rows = []
        for each in readings:
            is_group, node = each.camera not in cameras, each.camera.partition("/")[0]
            row = self._row(each, is_group, now_s)
            if each.camera in remote:
                row = _of_node(row, each, situation.nodes.get(node))
            if each.count is None and each.place in raised:
                row = replace(row, details=f"{raised[each.place].capitalize()} alarm stands · {row.details}")
            calling = {each.place, (each.camera, WHOLE_FRAME), (node, WHOLE_FRAME)} & unanswered
            rows.append((not calling, WORST_FIRST.index(worst(row.level, raised.get(each.place))), row))
        return [row for *_, row in sorted(rows, key=lambda ranked: ranked[:2])]

    def _row(self, reading: Reading, is_group: bool, now_s: float) -> BoardRow:
        known = reading.count is not None
        level = reading.level if known else Level.UNKNOWN
        details = [] if known else ["A member is unknown" if is_group else wording.STATES[reading.status]]
        if reading.density is not None:
            details.append(f"{reading.density:.1f}/m²")
        if reading.peak_density is not None:
            details.append(f"peak {reading.peak_density:.1f}")
        if reading.count is not None and reading.limits and reading.limits.count:
            details.append(f"{reading.count / reading.limits.count[2]:.0%} full")
        if reading.is_easing:
            details.insert(0, "easing")
        alone = is_group or reading.zone == WHOLE_FRAME
        return BoardRow(
            place=reading.place,
            title=reading.camera if alone else reading.zone,
            subtitle="group" if is_group else "whole view" if alone else reading.camera,
            level=level,
            word=level.capitalize() if level else "No alarm set",
            count=wording.people(reading) if known else "",
            details=" · ".join(details),
            trend=self._trends[reading.place].after(reading.count, now_s),
            age=_age(reading.age_s) if known and reading.age_s is not None else "",
        )


def _of_node(row: BoardRow, reading: Reading, lost: Unknown | None) -> BoardRow:
    """No picture beside it says that the node is at fault, or that it is not live."""
    node, _, camera = reading.camera.partition("/")
    if row.title == reading.camera:
        row = replace(row, title=camera or node, subtitle=f"{node}, {row.subtitle}" if camera else "node")
    if lost:
        return replace(row, details=wording.NODE_STATES[lost.status])
    if reading.origin is not Origin.LIVE:
        return replace(row, details=" · ".join(filter(None, [wording.ORIGINS[reading.origin], row.details])))
    return row


def _age(age_s: float) -> str:
    return "under 1 s old" if age_s < 1 else f"{age_s:.0f} s old"
