"""Where a venue's readings and alarms go, and whose it takes in. Nothing is linked unless it is named."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from crowdgauge.venue.fields import Settings, Variable, require_distinct
from crowdgauge_engine.errors import UserError

MAX_NODES = 100
_MQTT_PORTS = {"mqtts": 8883, "mqtt": 1883}


def secret(variable: str) -> str:
    if variable not in os.environ:
        raise UserError(f"The variable {variable} is not set.")
    return os.environ[variable]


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
        if self.password_env and not self.user:
            raise ValueError("password_env needs a user")
        if self.ca_file and not self.encrypted:
            raise ValueError("ca_file needs an mqtts:// broker")
        require_distinct([*self.watch, *filter(None, [self.node])], "nodes")
        return self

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


class Webhook(Settings):
    url: str | None = Field(default=None, repr=False, description="Its path is often its password")
    url_env: Variable | None = None

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if (self.url is None) == (self.url_env is None):
            raise ValueError("give either url or url_env")
        if self.url is not None:
            self.target()
        return self

    def target(self) -> SplitResult:
        return _split(secret(self.url_env) if self.url_env else self.url or "", ("https", "http"))
