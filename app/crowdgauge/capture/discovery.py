"""Finds ONVIF cameras, and asks one for its streams. Nothing here runs unless the user asks."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from crowdgauge.capture.source import without_password
from crowdgauge_engine.errors import UserError

_LISTEN_S, _TIMEOUT_S = 3, 5
_ENOUGH_PIXELS, _FEWEST_BITS_PER_PIXEL = 1280 * 720, 0.04
_RTSP = {"Stream": "RTP-Unicast", "Transport": {"Protocol": "RTSP"}}
MAKERS_PATHS = {
    "Axis": "/axis-media/media.amp",
    "Bosch": "/?inst=1",
    "Dahua, Amcrest, Lorex": "/cam/realmonitor?channel=1&subtype=0",
    "Hanwha": "/profile2/media.smp",
    "Hikvision, Annke": "/Streaming/Channels/101",
    "i-PRO, Panasonic": "/MediaInput/h264/stream_1",
    "Reolink": "/h264Preview_01_main",
    "TP-Link": "/stream1",
    "Uniview": "/unicast/c1/s0/live",
    "Vivotek": "/live.sdp",
}
"""The main stream of the first channel, after rtsp://host."""


class LoginNeeded(UserError):
    pass


@dataclass(frozen=True)
class Device:
    host: str
    port: int = 80
    encrypted: bool = False
    name: str = ""

    @classmethod
    def at(cls, text: str) -> "Device":
        try:
            parts = urlsplit(text.strip() if "://" in text else f"http://{text.strip()}")
            if parts.hostname and "@" not in text and parts.scheme in ("http", "https"):
                encrypted = parts.scheme == "https"
                return cls(parts.hostname, parts.port or (443 if encrypted else 80), encrypted)
        except ValueError:
            pass
        raise UserError("Give the camera as a host, or as host:port, without a user or a password.")

    @property
    def place(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https://' * self.encrypted}{host}{f':{self.port}' * (self.port != 80)}"

    def __str__(self) -> str:
        return f"{self.name} at {self.place}" if self.name else self.place


@dataclass(frozen=True)
class Stream:
    view: str
    """A recorder has one for each of its cameras."""
    name: str
    address: str
    size_wh: tuple[int, int]
    codec: str
    rate: float
    kbit_s: float

    @property
    def pixels(self) -> int:
        return self.size_wh[0] * self.size_wh[1]

    @property
    def warning(self) -> str:
        if 0 < self.pixels < _ENOUGH_PIXELS:
            return "Its resolution is low, which hides far heads."
        needed = min(self.pixels, 2 * _ENOUGH_PIXELS) * min(self.rate or 15, 15) * _FEWEST_BITS_PER_PIXEL
        return (
            "Its bit rate is low, which hides part of a dense crowd."
            if 0 < 1000 * self.kbit_s < needed
            else ""
        )

    def __str__(self) -> str:
        parts = [
            self.pixels and "{}×{}".format(*self.size_wh),
            self.codec,
            self.rate and f"{self.rate:g} a second",
        ]
        parts.append(self.kbit_s and f"{self.kbit_s:,.0f} kbit/s")
        return f"{self.name}: {', '.join(str(each) for each in parts if each)}"


def suited(streams: list[Stream]) -> list[Stream]:
    """For each view, the one that is cheapest to decode among the good ones; else the largest."""

    def cost(stream: Stream) -> tuple[bool, int]:
        return bool(stream.warning) or not stream.pixels, -stream.pixels if stream.warning else stream.pixels

    views = dict.fromkeys(each.view for each in streams)
    return [min((each for each in streams if each.view == view), key=cost) for view in views]


def own_addresses() -> list[str]:
    """On every network of this computer, since cameras often have one to themselves."""
    import psutil

    found = (
        each.address
        for own in psutil.net_if_addrs().values()
        for each in own
        if each.family == socket.AF_INET
    )
    return [each for each in found if not each.startswith("127.")]


def search() -> list[Device]:
    from onvif import ONVIFDiscovery

    class Listening(ONVIFDiscovery):  # type: ignore[misc]
        def _process_device(self, devices: list[dict[str, Any]]) -> list[dict[str, Any]]:
            """The library would call on every address that it is told, and leave a cache in the home
            folder.
            """
            return devices

    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda own: Listening(_LISTEN_S, own).discover(), own_addresses())
        found = {
            Device(each["host"], each["port"], each["use_https"], _name(each["scopes"]))
            for answer in answers
            for each in answer
            if each.get("host") and "NetworkVideo" in str(each["types"])
        }
    return sorted(found, key=str)


def streams_of(device: Device, user: str = "", password: str = "") -> list[Stream]:
    """It tries the login in each of ONVIF's two ways, and so fails twice at most."""
    from onvif import CacheMode, ONVIFOperationException
    from onvif.services import Device as Management
    from onvif.services import Media

    # A proxy that is set for the web would be sent the login.
    os.environ["no_proxy"] = f"{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')},{device.host}"
    link = {"host": device.host, "port": device.port, "use_https": device.encrypted}
    link |= {"timeout": _TIMEOUT_S, "cache": CacheMode.NONE}
    try:
        path = urlsplit(Management(**link).GetCapabilities(Category="Media").Media.XAddr).path
    except (ONVIFOperationException, AttributeError):
        path = "/onvif/device_service"
    # Never the host that it names, which may be one behind a router, or another's.
    address = f"{'' if device.encrypted else 'http://'}{device.place}{path}"
    for digest in (False, True) if user else (False,):
        media = Media(address, username=user or None, password=password or None, http_digest=digest, **link)
        try:
            profiles = [each for each in media.GetProfiles() or () if each.VideoSourceConfiguration]
            return [_stream(device, each, media.GetStreamUri(_RTSP, each.token).Uri) for each in profiles]
        except ONVIFOperationException as error:
            if not any(
                word in str(error).lower() for word in ("authori", "authenticat", "security", ": 401")
            ):
                silent = isinstance(error.original_exception, OSError)
                what = "does not answer" if silent else "does not list its streams by ONVIF"
                raise UserError(
                    f"{device.place} {what}: switch ONVIF on in it, or use its maker's address."
                ) from None
    if user:
        raise LoginNeeded(f"{device.place} refused that login. Some cameras have ONVIF users of their own.")
    raise LoginNeeded(f"{device.place} asks for a user name and password.")


def _name(scopes: list[str]) -> str:
    told = (unquote(each.rpartition("/")[2]) for each in scopes if "/name/" in each or "/hardware/" in each)
    return _printable(" ".join(dict.fromkeys(told)))


def _printable(text: object) -> str:
    return "".join(filter(str.isprintable, str(text or "")))[:60]


def _stream(device: Device, profile: Any, uri: str) -> Stream:
    parts, encoder = urlsplit(uri), profile.VideoEncoderConfiguration
    host = f"[{device.host}]" if ":" in device.host else device.host
    address = parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()
    size, control = (getattr(encoder, each, None) for each in ("Resolution", "RateControl"))
    return Stream(
        str(profile.VideoSourceConfiguration.SourceToken),
        _printable(profile.Name),
        without_password(address),
        (size.Width or 0, size.Height or 0) if size else (0, 0),
        _printable(getattr(encoder, "Encoding", "")),
        *(float(getattr(control, each, 0) or 0) for each in ("FrameRateLimit", "BitrateLimit")),
    )
