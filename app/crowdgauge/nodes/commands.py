"""What a node does when a watcher answers one of its alarms."""

from crowdgauge.alarms.desk import AlarmDesk
from crowdgauge.alarms.events import CALLS, Change
from crowdgauge.nodes.messages import Command, event_id


def obey(desk: AlarmDesk, command: Command) -> None:
    """Raises ValueError or UserError if it makes no sense here."""
    subject = command.subject
    with desk.lock:
        if not desk.judges(subject):
            raise ValueError("There is no such alarm here.")
        if command.change is Change.SHELVED:
            desk.shelve(subject, command.duration_s, command.who, command.note)
        elif command.change is Change.UNSHELVED:
            desk.unshelve(subject)
        elif (alarm := desk.alarm(subject)) and alarm.acknowledged_by is None:
            calls = [each for each in desk.standing() if each.subject == subject and each.change in CALLS]
            # An answer to an earlier alarm, or to a lower level, must not silence this one.
            if event_id(calls[-1]) == command.answers:
                desk.acknowledge(alarm, command.who, command.note)
