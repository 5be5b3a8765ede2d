"""What a node does when a watcher answers one of its alarms."""

from contextlib import suppress
from dataclasses import replace

from crowdgauge.alarms.desk import AlarmDesk, AnswersAnother
from crowdgauge.alarms.events import Change
from crowdgauge.nodes.messages import Command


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
            # Whoever gave it is not here to be asked again, so a late answer is let go.
            with suppress(AnswersAnother):
                desk.acknowledge(replace(alarm, call=command.answers), command.who, command.note)
