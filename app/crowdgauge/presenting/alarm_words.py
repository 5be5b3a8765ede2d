"""What is said of an alarm while it stands."""

from crowdgauge.alarms.events import BROKER_CONTACT, TEST, Alarm, Event, Subject, contact_with
from crowdgauge.alarms.kinds import Kind
from crowdgauge.alarms.movement import movement_text
from crowdgauge.clock import local_time
from crowdgauge.presenting import wording
from crowdgauge.readings import Reading, Status
from crowdgauge.station.snapshot import Snapshot


def meant_by(subject: Subject, snapshot: Snapshot) -> list[Reading]:
    """An alarm about a camera is about its zones too."""
    place = subject.place
    own = (
        each for each in snapshot.everything if (each.place.node, each.place.name) == (place.node, place.name)
    )
    return (
        [each for each in own if place in (each.place, place.whole)] if subject.kind.traits.of_places else []
    )


def can_be_seen_clear(subject: Subject, snapshot: Snapshot) -> bool:
    return not subject.kind.traits.graded and Status.OBSCURED in (
        each.status for each in meant_by(subject, snapshot)
    )


def present_state(alarm: Alarm, snapshot: Snapshot) -> str:
    subject, node, conditions = alarm.subject, alarm.subject.place.node, snapshot.alarms.conditions
    if node and (conditions.get(BROKER_CONTACT) or conditions.get(contact_with(node))):
        return "Unknown now: no contact with its node"
    if subject.kind == TEST.kind:
        return "This is how an alarm looks and sounds"
    if not subject.kind.traits.of_places:
        trouble = conditions.get(subject)
        return (alarm.note if node else trouble.reason if trouble else "In order again").rstrip(".")
    if not (meant := meant_by(subject, snapshot)):
        return ""
    if not subject.kind.traits.graded:
        return next((wording.why_unknown(each.unknown) for each in meant if each.unknown), "In sight again")
    if meant[0].unknown:
        return f"Unknown now: {wording.STATES[meant[0].status].lower()}"
    if subject.kind is not Kind.CROWD:
        return movement_text(meant[0])
    return meant[0].text(alarm.level) + "  ·  easing" * meant[0].is_easing


def shelf_text(shelf: Event) -> str:
    what = f"{shelf.subject.kind.headline().lower()} at {shelf.subject.place}"
    return f"{what} until {local_time(shelf.until_s or 0):%H:%M}, by {shelf.who}"
