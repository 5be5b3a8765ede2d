"""Why a network camera gives no video. OpenCV only says that it failed, so we ask the server."""

import base64
import hashlib
import http.client
import re
import secrets
import socket
import ssl
import urllib.request
from dataclasses import dataclass
from email.message import Message
from enum import StrEnum

from crowdgauge.capture.source import Endpoint

_TIMEOUT_S = 2.0
_REPLY_TIMEOUT_S = 5.0
"""Servers keep a wrong password waiting for seconds, to slow guessing down."""
_MAX_REPLY_BYTES = 16_384
_DECODED_CODECS = {"H264", "H265", "JPEG", "MP4V-ES"}


class Culprit(StrEnum):
    HOST = "host"
    PASSWORD = "password"
    PATH = "path"
    CODEC = "codec"


@dataclass(frozen=True)
class Diagnosis:
    culprit: Culprit
    reason: str


@dataclass(frozen=True)
class _Reply:
    code: int
    headers: Message
    description: str


def unreachable(endpoint: Endpoint) -> Diagnosis | None:
    """A check that is cheap enough to repeat for as long as a camera is switched off."""
    try:
        socket.create_connection((endpoint.host, endpoint.port), _TIMEOUT_S).close()
    except (OSError, UnicodeError) as error:
        return _host_fault(endpoint, error)
    return None


def diagnose(endpoint: Endpoint) -> Diagnosis:
    """For a connection that has just failed to give a picture."""
    try:
        reply = _describe(endpoint)
    except (OSError, UnicodeError) as error:
        return _host_fault(endpoint, error)
    except (ValueError, http.client.HTTPException):
        protocol = endpoint.scheme.upper()
        return Diagnosis(Culprit.HOST, f"The host does not speak {protocol} on port {endpoint.port}.")
    if reply.code in (401, 403):
        if endpoint.user.get_secret_value():
            return Diagnosis(Culprit.PASSWORD, "The camera refused the user name or password.")
        return Diagnosis(Culprit.PASSWORD, "The camera asks for a user name and password.")
    if reply.code >= 500 or reply.code == 453:
        return Diagnosis(Culprit.HOST, f"The host is busy or faulty (it answered {reply.code}).")
    if reply.code >= 300:
        return Diagnosis(Culprit.PATH, f"The camera has no stream at this path (it answered {reply.code}).")
    return _content_fault(endpoint, reply)


def _host_fault(endpoint: Endpoint, error: Exception) -> Diagnosis:
    if isinstance(error, socket.gaierror | UnicodeError):
        what = "is not known on this network"
    elif isinstance(error, ConnectionRefusedError):
        what = f"refuses connections on port {endpoint.port}"
    elif isinstance(error, ssl.SSLError):
        what = f"offers no trusted TLS on port {endpoint.port}"
    else:
        what = f"does not answer on port {endpoint.port}"
    return Diagnosis(Culprit.HOST, f"The host {endpoint.host} {what}.")


def _content_fault(endpoint: Endpoint, reply: _Reply) -> Diagnosis:
    advice = "set the camera to H.264, H.265 or MJPEG"
    if endpoint.scheme.startswith("http"):
        if reply.headers.get_content_type() == "text/html":
            return Diagnosis(Culprit.PATH, "This path is a web page, not a video stream.")
        if reply.headers.get_content_maintype() == "image":
            return Diagnosis(Culprit.PATH, "This path is a still picture, not a video stream.")
        return Diagnosis(Culprit.CODEC, f"The stream's codec cannot be decoded: {advice}.")
    video = next((part for part in reply.description.split("\nm=")[1:] if part.startswith("video")), None)
    if video is None:
        return Diagnosis(Culprit.CODEC, "The stream has no video codec, only sound or data.")
    codecs = {name.upper() for name in re.findall(r"a=rtpmap:\d+ ([\w-]{1,20})/", video)}
    if codecs and not codecs & _DECODED_CODECS:
        return Diagnosis(Culprit.CODEC, f"The stream's codec, {min(codecs)}, cannot be decoded: {advice}.")
    return Diagnosis(Culprit.CODEC, "The camera answers, but its codec gave no video that could be decoded.")


def _describe(endpoint: Endpoint) -> _Reply:
    rtsp = endpoint.scheme.startswith("rtsp")
    request = urllib.request.Request(endpoint.target(), method="DESCRIBE" if rtsp else "GET")
    request.selector = request.full_url if rtsp else request.selector or "/"
    with _connect(endpoint) as connection:
        reply = _ask(connection, request, 1, None)
        authorisation = _authorisation(endpoint, request, reply.headers) if reply.code == 401 else None
        if authorisation is None:
            return reply
        if rtsp:  # Its challenge holds for this connection only, whereas HTTP/1.0 has closed it.
            return _ask(connection, request, 2, authorisation)
    with _connect(endpoint) as connection:
        return _ask(connection, request, 2, authorisation)


def _connect(endpoint: Endpoint) -> socket.socket:
    connection = socket.create_connection((endpoint.host, endpoint.port), _TIMEOUT_S)
    connection.settimeout(_REPLY_TIMEOUT_S)
    if endpoint.scheme in ("rtsps", "https"):
        return ssl.create_default_context().wrap_socket(connection, server_hostname=endpoint.host)
    return connection


def _ask(
    connection: socket.socket, request: urllib.request.Request, sequence: int, authorisation: str | None
) -> _Reply:
    if request.method == "DESCRIBE":
        lines = [f"DESCRIBE {request.selector} RTSP/1.0", f"CSeq: {sequence}", "Accept: application/sdp"]
    else:
        lines = [f"GET {request.selector} HTTP/1.0", f"Host: {request.host}"]
    if authorisation:
        lines.append(f"Authorization: {authorisation}")
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    with connection.makefile("rb") as stream:
        status = re.match(rb"(\w+)/\S+ (\d{3})", stream.readline(_MAX_REPLY_BYTES))
        if not status or not request.type.startswith(status[1].decode().lower()):
            raise ValueError("not this protocol")
        headers = http.client.parse_headers(stream)
        length = int(headers.get("Content-Length", 0)) if request.method == "DESCRIBE" else 0
        return _Reply(
            int(status[2]), headers, stream.read(min(abs(length), _MAX_REPLY_BYTES)).decode("latin-1")
        )


def _authorisation(endpoint: Endpoint, request: urllib.request.Request, headers: Message) -> str | None:
    user, password = endpoint.user.get_secret_value(), endpoint.password.get_secret_value()
    if not user:
        return None
    challenges = [challenge.partition(" ") for challenge in headers.get_all("WWW-Authenticate", [])]
    for method, _, details in challenges:
        if method.lower() == "digest" and "SHA-" not in details:
            fields = urllib.request.parse_keqv_list(urllib.request.parse_http_list(details))
            return _digest(user, password, request, fields)
    if any(method.lower() == "basic" for method, _, _ in challenges):
        return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    return None


def _digest(user: str, password: str, request: urllib.request.Request, challenge: dict[str, str]) -> str:
    """RFC 2617. urllib's own cannot take a password that is not ASCII."""

    def md5(*parts: str) -> str:
        return hashlib.md5(":".join(parts).encode(), usedforsecurity=False).hexdigest()

    realm, nonce = challenge.get("realm", ""), challenge.get("nonce", "")
    fields = {"username": user, "realm": realm, "nonce": nonce, "uri": request.selector}
    if "opaque" in challenge:
        fields["opaque"] = challenge["opaque"]
    nonces, unquoted = [nonce], ""
    if "qop" in challenge:
        fields["cnonce"] = secrets.token_hex(8)
        nonces, unquoted = [nonce, "00000001", fields["cnonce"], "auth"], ", qop=auth, nc=00000001"
    fields["response"] = md5(md5(user, realm, password), *nonces, md5(request.get_method(), request.selector))
    return "Digest " + ", ".join(f'{key}="{value}"' for key, value in fields.items()) + unquoted
