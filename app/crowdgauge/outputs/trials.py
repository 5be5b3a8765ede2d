"""Tries one output's settings before they are saved. Each waits, says what it found, or raises
`UserError`.
"""

import socket
import time
from contextlib import closing

from crowdgauge.alarms.events import TEST, Change, Event
from crowdgauge.nodes.messages import AlarmNotice
from crowdgauge.outputs import heartbeat
from crowdgauge.outputs.broker import Broker
from crowdgauge.outputs.notify import Sender
from crowdgauge.outputs.output import Outcome
from crowdgauge.outputs.posting import request
from crowdgauge.outputs.webhook import WebhookOutput
from crowdgauge.readings import Level, Origin, Status
from crowdgauge.venue.links import Heartbeat, MetricsSettings, MqttSettings, Receiver, Webhook
from crowdgauge_engine.errors import UserError

_PATIENCE_S = 8


def try_receiver(settings: Receiver) -> str:
    sender = Sender(settings)
    sender.send("Test message", f"Crowdgauge's alarms will reach {settings.name} here.")
    return f"{sender.service} took a test message. See that it has arrived."


def try_webhook(settings: Webhook) -> str:
    hook, event = (
        WebhookOutput(settings),
        Event(time.time(), TEST, Change.CLEARED, Origin.LIVE, Level.NORMAL, "a test"),
    )
    if hook.deliver(AlarmNotice.text_of(event, None).encode()) is not Outcome.TAKEN:
        raise UserError(hook.refusal)
    return "It took a test event."


def try_heartbeat(settings: Heartbeat) -> str:
    heartbeat.beat(settings)
    return "It took a heartbeat."


def try_broker(settings: MqttSettings) -> str:
    """Only as a listener, which disturbs no node of that name."""
    until_s = time.monotonic() + _PATIENCE_S
    with closing(Broker(settings.model_copy(update={"node": None}), lambda *_: None)) as broker:
        while (fault := broker.fault) and fault.status is Status.CONNECTING and time.monotonic() < until_s:
            time.sleep(0.05)
    if fault:
        raise UserError(fault.reason)
    return "The broker takes this computer" + (
        ", with TLS." if settings.encrypted else ", but without TLS: the network can read it all."
    )


def try_metrics(settings: MetricsSettings, in_force: MetricsSettings | None) -> str:
    six = ":" in settings.address
    own = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.address, settings.address)
    if (
        settings == in_force
        and request(f"http://{f'[{own}]' if six else own}:{settings.port}/metrics") == 200
    ):
        return f"Metrics are served on port {settings.port}."
    try:
        socket.create_server(
            (settings.address, settings.port), family=socket.AF_INET6 if six else socket.AF_INET
        ).close()
    except OSError:
        raise UserError(f"Port {settings.port} is taken, or that address is not this computer's.") from None
    return f"Port {settings.port} is free."
