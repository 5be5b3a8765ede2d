"""Asks a camera for its stream, as a player would begin to. It logs in once at most."""

import base64
import hashlib
import http.client
import re
import secrets
import socket
import ssl
import urllib.request
from dataclasses import dataclass, replace
from email.message import Message

from crowdgauge.capture.connection import authorities
from crowdgauge.capture.source import Endpoint

_CONNECT_TIMEOUT_S = 2.0
_REPLY_TIMEOUT_S = 8.0
"""Servers keep a wrong password waiting for seconds, to slow guessing down."""
_MAX_TEXT_BYTES, _MAX_PICTURE_BYTES = 16_384, 50_000_000
_HASHES = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}


class WrongCertificate(OSError):
    def __init__(self, found: str) -> None:
        self.found = found


@dataclass(frozen=True)
class Reply:
    code: int
    headers: Message
    body: bytes
    """A description, a playlist or a picture; nothing of a stream."""
    challenges: tuple[dict[str, str], ...] = ()
    """The digests that it offered, in its order."""
    logged_in: bool = False


def connect(endpoint: Endpoint, certificate: str | None = None) -> socket.socket:
    """With a `certificate`, the host must show that very one, whoever signed it and for whatever name."""
    link = socket.create_connection((endpoint.host, endpoint.port), _CONNECT_TIMEOUT_S)
    link.settimeout(_REPLY_TIMEOUT_S)
    if not endpoint.is_encrypted:
        return link
    if certificate is None:
        try:
            return ssl.create_default_context(cafile=authorities()).wrap_socket(
                link, server_hostname=endpoint.host
            )
        except ssl.SSLCertVerificationError:
            return connect(endpoint, "")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    secured = context.wrap_socket(link, server_hostname=endpoint.host)
    if (found := hashlib.sha256(secured.getpeercert(True) or b"").digest().hex(":").upper()) != certificate:
        secured.close()
        raise WrongCertificate(found)
    return secured


def ask(endpoint: Endpoint, certificate: str | None = None) -> Reply:
    """Raises ValueError or HTTPException if the host speaks another protocol."""
    rtsp = endpoint.scheme.startswith("rtsp")
    request = urllib.request.Request(endpoint.target(), method="DESCRIBE" if rtsp else "GET")
    request.selector = request.full_url if rtsp else request.selector or "/"
    with connect(endpoint, certificate) as link:
        first = _exchange(link, request, 1, None)
        if first.code != 401 or not (authorisation := _authorisation(endpoint, request, first)):
            return first
        # RTSP's challenge holds for this connection only, whereas HTTP/1.0 has closed it.
        with link if rtsp else connect(endpoint, certificate) as again:
            reply = _exchange(again, request, 2, authorisation)
    return replace(reply, challenges=first.challenges, logged_in=True)


def _exchange(
    link: socket.socket, request: urllib.request.Request, sequence: int, authorisation: str | None
) -> Reply:
    if request.method == "DESCRIBE":
        lines = [f"DESCRIBE {request.selector} RTSP/1.0", f"CSeq: {sequence}", "Accept: application/sdp"]
    else:
        lines = [f"GET {request.selector} HTTP/1.0", f"Host: {request.host}"]
    lines += ["User-Agent: crowdgauge", *([f"Authorization: {authorisation}"] if authorisation else [])]
    link.sendall("\r\n".join([*lines, "", ""]).encode())
    with link.makefile("rb") as stream:
        status = re.match(rb"(\w+)/\S+ (\d{3})", stream.readline(_MAX_TEXT_BYTES))
        if not status or not request.type.startswith(status[1].decode().lower()):
            raise ValueError("not this protocol")
        headers = http.client.parse_headers(stream)
        length = abs(int(headers.get("Content-Length", 0 if request.method == "DESCRIBE" else 2**40)))
        if request.method == "DESCRIBE" or (status[2] == b"200" and stream.peek(7).startswith(b"#EXTM3U")):
            body = stream.read(min(length, _MAX_TEXT_BYTES))
        else:
            is_picture = headers.get_content_maintype() == "image"
            body = stream.read(min(length, _MAX_PICTURE_BYTES)) if is_picture else b""
    offers = (each.partition(" ") for each in headers.get_all("WWW-Authenticate", []))
    challenges = tuple(
        urllib.request.parse_keqv_list(urllib.request.parse_http_list(details))
        for method, _, details in offers
        if method.lower() == "digest"
    )
    return Reply(int(status[2]), headers, body, challenges)


def algorithm_of(challenge: dict[str, str]) -> str:
    return challenge.get("algorithm", "MD5").upper().removesuffix("-SESS")


def _authorisation(endpoint: Endpoint, request: urllib.request.Request, reply: Reply) -> str | None:
    user, password = endpoint.user.get_secret_value(), endpoint.password.get_secret_value()
    known = [each for each in reply.challenges if algorithm_of(each) in _HASHES]
    if user and known:
        return _digest(user, password, request, min(known, key=algorithm_of))
    if user and any(
        each.lower().startswith("basic") for each in reply.headers.get_all("WWW-Authenticate", [])
    ):
        return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    return None


def _digest(user: str, password: str, request: urllib.request.Request, challenge: dict[str, str]) -> str:
    """RFC 7616. urllib's own cannot take a password that is not ASCII."""

    def hashed(*parts: str) -> str:
        return hashlib.new(_HASHES[algorithm_of(challenge)], ":".join(parts).encode()).hexdigest()

    realm, nonce, own_nonce = challenge.get("realm", ""), challenge.get("nonce", ""), secrets.token_hex(8)
    fields = {"username": user, "realm": realm, "nonce": nonce, "uri": request.selector}
    fields |= {key: challenge[key] for key in ("opaque", "algorithm") if key in challenge}
    login, nonces, unquoted = hashed(user, realm, password), [nonce], ""
    if challenge.get("algorithm", "").lower().endswith("-sess"):
        login = hashed(login, nonce, own_nonce)
    if "qop" in challenge:
        fields["cnonce"] = own_nonce
        nonces, unquoted = [nonce, "00000001", own_nonce, "auth"], ", qop=auth, nc=00000001"
    fields["response"] = hashed(login, *nonces, hashed(request.get_method(), request.selector))
    return "Digest " + ", ".join(f'{key}="{value}"' for key, value in fields.items()) + unquoted
