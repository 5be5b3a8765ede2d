"""Where a venue's readings and alarms go, and whose it takes in. Nothing is linked unless it is named."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from crowdgauge.venue import secrets
from crowdgauge.venue.fields import CameraName, Name, Settings, Variable, require_distinct
from crowdgauge_engine.errors import UserError

MAX_NODES = 100
AlarmKind = Literal["crowd", "jam", "wrong_way", "surge", "sight", "contact", "fault"]
_Entry = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
_MQTT_PORTS = {"mqtts": 8883, "mqtt": 1883}


def _one_topic_level(name: str) -> str:
    if not (0 < len(name) <= 40 and all(each.isalnum() or each in "-_." for each in name)):
        raise ValueError("it must be up to 40 letters, digits, dots, hyphens and underscores")
    return name


NodeName = Annotated[str, AfterValidator(_one_topic_level)]


def _split(address: str, schemes: tuple[str, str]) -> SplitResult:
    try:
        parts = urlsplit(address.strip())
        if parts.scheme in schemes and parts.hostname and parts.hostname.encode("idna") and parts.port != 0:
            return parts
    except ValueError:  # Its text may quote the address.
        pass
    raise ValueError(f"write it as {schemes[0]}://host or {schemes[1]}://host, with a port if need be")


class MqttSettings(Settings):
    broker: str
    node: NodeName | None = Field(default=None, description="The name under which this computer publishes")
    watch: tuple[NodeName, ...] = Field(default=(), max_length=MAX_NODES)
    topic: str = "crowdgauge"
    user: str | None = Field(default=None, min_length=1)
    password_env: Variable | None = None
    keyring: _Entry | None = Field(default=None, description="Where the window has put its password")
    ca_file: str | None = Field(default=None, min_length=1)

    @field_validator("broker")
    @classmethod
    def _only_a_host(cls, broker: str) -> str:
        parts = _split(broker, ("mqtts", "mqtt"))
        if "@" in broker or parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError("give only the host and port here; user, password_env and topic are keys")
        return broker.strip()

    @field_validator("topic")
    @classmethod
    def _plain_levels(cls, topic: str) -> str:
        return "/".join(map(_one_topic_level, topic.strip("/").split("/")))

    @field_validator("ca_file")
    @classmethod
    def _located(cls, file: str | None, info: ValidationInfo) -> str | None:
        return file and str(((info.context or Path()) / Path(file).expanduser()).resolve())

    @model_validator(mode="after")
    def _has_a_purpose(self) -> Self:
        if not (self.node or self.watch):
            raise ValueError("give a node name to publish under, or the nodes to watch")
        if (self.password_env or self.keyring) and not self.user:
            raise ValueError("a password needs a user")
        if self.ca_file and not self.encrypted:
            raise ValueError("ca_file needs an mqtts:// broker")
        require_distinct([*self.watch, *filter(None, [self.node])], "nodes")
        return self

    def password(self) -> str | None:
        return (
            secrets.from_variable(self.password_env)
            if self.password_env
            else self.keyring and secrets.from_keyring(self.keyring)
        )

    @property
    def encrypted(self) -> bool:
        return urlsplit(self.broker).scheme == "mqtts"

    @property
    def host_and_port(self) -> tuple[str, int]:
        parts = urlsplit(self.broker)
        return parts.hostname or "", parts.port or _MQTT_PORTS[parts.scheme]


class MetricsSettings(Settings):
    port: int = Field(ge=1, le=65535, strict=True)
    address: str = "127.0.0.1"

    @field_validator("address")
    @classmethod
    def _numeric(cls, address: str) -> str:
        return str(ip_address(address.strip()))


class Addressed(Settings):
    """Its address is often its password too."""

    url: str | None = Field(default=None, repr=False)
    url_env: Variable | None = None
    keyring: _Entry | None = None

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if [self.url, self.url_env, self.keyring].count(None) != 2:
            raise ValueError("give either url or url_env")
        if self.url is not None:
            self.require_valid(self.url)
        return self

    @staticmethod
    def require_valid(address: str) -> None:
        _split(address, ("https", "http"))

    def address(self) -> str:
        found = (
            secrets.from_variable(self.url_env)
            if self.url_env
            else secrets.from_keyring(self.keyring)
            if self.keyring
            else self.url or ""
        )
        try:
            self.require_valid(found)
        except ValueError as error:
            raise UserError(f"The address in {self.url_env or 'the keyring'} is faulty: {error}.") from None
        return found.strip()


class Webhook(Addressed):
    pass


class Heartbeat(Addressed):
    every_s: float = Field(default=60, ge=5, le=3600, strict=True)


class Receiver(Addressed):
    """Somebody who is sent messages."""

    name: Name
    from_level: Literal["busy", "warning", "critical"] = "warning"
    kinds: tuple[AlarmKind, ...] | None = Field(default=None, min_length=1)
    zones: tuple[tuple[CameraName, Name], ...] | None = Field(default=None, min_length=1)
    after_s: float = Field(
        default=0, ge=0, le=86400, strict=True, description="That an alarm must go unanswered"
    )
    remind_s: float = Field(default=120, ge=5, le=86400, strict=True, description="While a critical one is")
    picture: bool = Field(default=False, strict=True)

    @staticmethod
    def require_valid(address: str) -> None:
        if not re.match(r"\s*[A-Za-z][\w+]*://\S", address):
            raise ValueError("write it as Apprise does, such as ntfys://ntfy.sh/topic")
