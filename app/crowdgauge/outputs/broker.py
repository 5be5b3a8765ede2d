"""The connection to the MQTT broker, kept open for ever."""

import ssl
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from crowdgauge.nodes.messages import COMMANDS, READINGS, STATE, State
from crowdgauge.outputs.failures import cause
from crowdgauge.readings import Status, Unknown
from crowdgauge.venue.links import MqttSettings
from crowdgauge_engine.errors import UserError

_KEEP_ALIVE_S = 5


class Broker:
    def __init__(self, settings: MqttSettings, on_message: Callable[[str, str, bytes, bool], None]) -> None:
        """`on_message` gets the node, the channel, the payload, and whether it was retained."""
        self._settings, self._on_message = settings, on_message
        self._subscriptions = [(name, READINGS) for name in settings.watch] + [("+", STATE)] * bool(
            settings.watch
        )
        self._subscriptions += [(settings.node, COMMANDS)] if settings.node else []
        self._host = settings.host_and_port[0]
        self.fault: Unknown | None = Unknown(Status.CONNECTING, f"Waiting for the broker {self._host}.")
        self._refused = False
        # A node takes its own old connection over, so that no late will contradicts its new state.
        identity = f"{settings.topic}/{settings.node}" if settings.node else ""
        self._client = client = Client(CallbackAPIVersion.VERSION2, identity)
        client.suppress_exceptions = True
        client.reconnect_delay_set(1, 2)
        if settings.user:
            client.username_pw_set(settings.user, settings.password())
        if settings.encrypted:
            try:
                client.tls_set_context(ssl.create_default_context(cafile=settings.ca_file))
            except OSError:
                raise UserError(f"{settings.ca_file} cannot be read as a PEM certificate.") from None
        if settings.node:
            client.will_set(self._topic(settings.node, STATE), self._state(False), qos=1, retain=True)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._answered(reason)
        client.on_connect_fail = lambda *_: self._fail(cause(sys.exception()))
        client.on_disconnect = lambda *_: self._lost()
        client.on_message = lambda _client, _data, message: self._receive(message)
        client.connect_async(*settings.host_and_port, _KEEP_ALIVE_S)
        client.loop_start()

    def publish(self, node: str, channel: str, payload: str) -> None:
        """It would be old by the time that an absent broker returns, and so is let go."""
        if self.fault is None:
            self._client.publish(self._topic(node, channel), payload)

    def deliver(
        self, node: str, channel: str, payload: bytes, timeout_s: float, retain: bool = False
    ) -> bool:
        """Whether the broker has confirmed it."""
        if self.fault is None:
            with suppress(RuntimeError, ValueError):
                sent = self._client.publish(self._topic(node, channel), payload, qos=1, retain=retain)
                sent.wait_for_publish(timeout_s)
                return sent.is_published()
        return False

    def close(self) -> None:
        if node := self._settings.node:
            self.deliver(node, STATE, self._state(False).encode(), 1, retain=True)
        self._client.disconnect()
        # Its thread may be waiting for a host.
        stopping = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(1)

    def _topic(self, node: str, channel: str) -> str:
        return f"{self._settings.topic}/{node}/{channel}"

    def _state(self, online: bool) -> str:
        return State(version=1, node=self._settings.node or "", online=online).model_dump_json()

    def _answered(self, reason: ReasonCode) -> None:
        self._refused = reason.is_failure
        if reason.is_failure:
            login = reason in ("Not authorized", "Bad user name or password")
            self._fail("it refuses the user name or password" if login else f"it says “{reason}”")
            return
        if self._subscriptions:
            self._client.subscribe([(self._topic(*each), 0) for each in self._subscriptions])
        if node := self._settings.node:
            self._client.publish(self._topic(node, STATE), self._state(True), retain=True)
        self.fault = None

    def _lost(self) -> None:
        if self.fault is None:
            self._fail("the connection broke off")
        elif not self._refused:
            self._fail("it hangs up or does not answer; see whether that port wants mqtt:// or mqtts://")

    def _fail(self, why: str) -> None:
        self.fault = Unknown(Status.OFFLINE, f"The broker {self._host} is out of reach: {why}.")

    def _receive(self, message: MQTTMessage) -> None:
        node, channel = message.topic.split("/")[-2:]
        if node != self._settings.node or channel == COMMANDS:
            self._on_message(node, channel, bytes(message.payload), message.retain)
