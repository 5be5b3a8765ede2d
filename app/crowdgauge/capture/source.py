"""Where frames come from. An address is split once, here, into what may be shown and what is secret."""

import hashlib
import os
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from pydantic import SecretStr

from crowdgauge.capture.tokens import is_token
from crowdgauge.readings import Origin
from crowdgauge_engine.errors import UserError

_DEFAULT_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443, "rtmp": 1935, "rtmps": 443}
_URL_SAFE = r"[\w.~!$&'()*+,;=:-]"
_SECRET_IN_PATH = re.compile(r"(?i)/(.*?[?&_;/])?(login)?(use\w*|usr|pas\w*|pwd|token|sig)=")
_PLACEHOLDER = quote("{password}")
_PASSWORD_IN_PATH = re.compile(
    rf"(?i)[/?&_;](p(?!=\d{{1,2}}\b)|psw|\w*(pwd?|pas\w*|token|key|secret|auth|sig|signature))=(?!{_PLACEHOLDER}|&|$)"
)
_CHANNEL = re.compile(
    r"(?i)(?<![a-z])(?:(?:channel|chn?|subtype|cam(?:era)?|stream|profile|monitor|input|id[cs]?)=\d{1,3}"
    r"(?![a-z\d])|src=[\w-]{1,30}(?=&|$))"
)
_IP_AND_PATH = r"(\d+(\.\d+){3}|\[[\w:.%]+\])(:\d+)?(/|$)"
_NAME_AND_PATH = r"([\w-]+(\.[\w-]+)+(:\d+)?|[\w-]+:\d+)/"


class Kind(StrEnum):
    RTSP = "rtsp"
    HTTP = "http"
    RTMP = "rtmp"
    FILE = "file"
    WEBCAM = "webcam"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int
    url: SecretStr
    """Without the user and password, yet secret: some cameras take them in the path."""
    user: SecretStr
    password: SecretStr

    @classmethod
    def of(cls, address: str) -> "Endpoint":
        """From what a decoder opens."""
        parts = urlsplit(address)
        url = SecretStr(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
        login = (SecretStr(unquote(each or "")) for each in (parts.username, parts.password))
        return cls(
            parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme], url, *login
        )

    @property
    def is_encrypted(self) -> bool:
        return self.scheme.endswith("s")

    @property
    def holds_login(self) -> bool:
        return bool(self.user or self.password or _PASSWORD_IN_PATH.search(self.url.get_secret_value()))

    @property
    def has_placeholder(self) -> bool:
        return _PLACEHOLDER in self.url.get_secret_value()

    def target(self) -> str:
        """The URL to request. Cameras compare a password in it byte for byte, so as little as can be is
        encoded.
        """
        password = quote(self.password.get_secret_value(), safe="!$'()*,:;=@")
        return self.url.get_secret_value().replace(_PLACEHOLDER, password)


@dataclass(frozen=True)
class Source:
    kind: Kind
    label: str
    """Safe to show and to store."""
    address: SecretStr
    """What the decoder opens."""
    endpoint: Endpoint | None = None

    @property
    def origin(self) -> Origin:
        return {Kind.FILE: Origin.REPLAY, Kind.SIMULATED: Origin.SIMULATED}.get(self.kind, Origin.LIVE)

    @property
    def identity(self) -> SecretStr:
        """The same for one camera whoever logs in to it."""
        return self.endpoint.url if self.endpoint else self.address

    def gives_away(self, name: str) -> bool:
        parts = re.findall(r"[\w-]+", self.endpoint.url.get_secret_value()) if self.endpoint else []
        return any(part in name and part not in self.label and is_token(part) for part in parts)

    def shareable(self) -> str:
        """What a venue file says of it: the address without the user and the password."""
        text = self.identity.get_secret_value()
        if _PASSWORD_IN_PATH.search(text):
            raise UserError(
                "A password inside the address would be saved with it: write {password} in its place, "
                "and type it in the password field."
            )
        return text.replace(_PLACEHOLDER, "{password}")


def simulated_source(scene: str, start_s: float) -> Source:
    """`start_s` is when the drill began, on the steady clock, so that it goes on across a reconnect."""
    return Source(Kind.SIMULATED, "drawn by Crowdgauge", SecretStr(f"{start_s} {scene}"))


def without_password(address: str) -> str:
    """Some cameras tell an address with their password in its path."""
    return re.sub(r"(?i)([/?&_;]\w*?(?:pwd|pass\w*)=)[^&_;/]*", r"\1{password}", address)


def may_hold_password(text: str) -> bool:
    """For text that was perhaps meant as an address, and so must not be quoted back."""
    return bool(re.search(r"\w\w:/|:[^\\].*@", text) or _SECRET_IN_PATH.search(text))


def parse_source(text: str, folder: Path = Path()) -> Source:
    """`folder` is what a relative file name is relative to."""
    text = text.strip()
    if re.fullmatch(r"[0-9]{1,3}", text):
        return Source(Kind.WEBCAM, f"webcam {int(text)}", SecretStr(text))
    scheme, separator, rest = text.partition("://")
    if separator and scheme.lower() in _DEFAULT_PORTS:
        return _network_source(scheme.lower(), rest)
    # Unlike pathlib's, these two never raise, whatever was typed.
    path = folder / os.path.expanduser(text)  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113
        return Source(Kind.FILE, path.name, SecretStr(str(path.resolve())))
    if not text or may_hold_password(text):
        raise UserError("A camera's address starts with rtsp://, rtsps://, http://, https:// or rtmp://.")
    raise UserError(f"“{text}” is not a video file, a webcam number, or an rtsp:// or http:// address.")


def with_login(source: Source, user: str, password: str) -> Source:
    """`user` and `password` are taken as they are, and are percent-encoded here, once."""
    if source.endpoint is None or not (user or password):
        return source
    user = user or source.endpoint.user.get_secret_value()
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@"
    endpoint = replace(source.endpoint, user=SecretStr(user), password=SecretStr(password))
    return replace(
        source, address=SecretStr(endpoint.target().replace("://", f"://{login}", 1)), endpoint=endpoint
    )


def _network_source(scheme: str, rest: str) -> Source:
    credentials, location = _split_credentials(rest)
    try:
        parts = urlsplit(f"{scheme}://{location}")
        host, port = parts.hostname, parts.port or _DEFAULT_PORTS[scheme]
    except ValueError:
        host = None
    if not host or not re.fullmatch(r"[\w.:%-]+", host):
        raise UserError(
            f"The address has no valid host and port: write {scheme}://user:password@host:port/path."
        )
    target = quote(location[len(parts.netloc) :], safe="%/?&=:@!$'()*+,;[]")
    user, _, password = credentials.partition(":")
    url = SecretStr(f"{scheme}://{parts.netloc}{target}")
    source = Source(
        Kind(scheme.removesuffix("s")),
        f"{scheme}://{parts.netloc}{_showable(target)}",
        url,
        Endpoint(scheme, host, port, url, SecretStr(""), SecretStr("")),
    )
    return with_login(source, _decoded(user), _decoded(password))


def _split_credentials(rest: str) -> tuple[str, str]:
    """A password may hold any character, and a path may hold an @, so the host is sought by its looks."""
    if literal := re.match(rf"(?:([^/:]*(?::.*?)?)@)??(?={_IP_AND_PATH})", rest):
        login = literal[1] or ""
        if not re.match(_NAME_AND_PATH, login) or "=" not in login:
            return login, rest[literal.end() :]
    in_path = _SECRET_IN_PATH.search(rest)
    in_path = in_path if in_path and re.match(r"(.*@)?[\w.-]+(:\d+)?/", rest[: in_path.end()]) else None
    at = rest.rfind("@", 0, in_path.end() if in_path else None)
    if at < 0 or "/" in rest[:at].partition(":")[0]:
        return "", rest
    if re.match(rf"(.*@)?{_NAME_AND_PATH}", rest[:at]):
        raise UserError(
            "The address can be read in two ways: write / in a password as %2F, @ in a path as %40."
        )
    return rest[:at], rest[at + 1 :]


def _decoded(text: str) -> str:
    """Text that is well-formed percent-encoding is taken as that; any other is taken as typed."""
    if re.fullmatch(rf"({_URL_SAFE}|%[0-9A-Fa-f]{{2}})*", text, re.ASCII):
        decoded = unquote(text)
        if decoded.isprintable() and "\N{REPLACEMENT CHARACTER}" not in decoded:
            return decoded
    return text


def _showable(target: str) -> str:
    """The plain start of the path, and of its parameters only the numbers that tell channels apart."""
    plain = re.match(r"(/[\w.~%-]*(?=/|\?|$))*", target)
    assert plain is not None
    path = "/".join(map(_unless_secret, plain.group().split("/")))
    channels = _CHANNEL.findall(target[plain.end() :])
    named = [f"{key}={_unless_secret(value)}" for key, _, value in (each.partition("=") for each in channels)]
    return path + ("?" + "&".join(named) if named else "")


def _unless_secret(text: str) -> str:
    """A short checksum stands in for a token, so that two cameras of one recorder keep names of their own."""
    return hashlib.sha256(text.encode()).hexdigest()[:6] if is_token(unquote(text)) else text
