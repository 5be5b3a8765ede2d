"""How to read a network camera, and why it gives no video. Only what was established is named as a cause."""

import http.client
import re
import socket
import ssl
from dataclasses import dataclass
from enum import Enum, auto

from crowdgauge.capture.probe import Reply, WrongCertificate, algorithm_of, ask, connect
from crowdgauge.capture.source import Endpoint
from crowdgauge.capture.wire import KEY_FRAME_TIMEOUT_S, SILENCE_TIMEOUT_S, Ending, Way

_DECODED_CODECS = {"H264", "H265", "JPEG", "MP4V-ES"}
_LONGEST_SEGMENT_S = 6
_ENDLESS_BYTES = 2**31 - 1
"""What servers state for a stream that has no length."""
_KEY_FRAMES = "set its key-frame interval to 2 s, and switch off its smart codec"
NO_KEY_FRAME_YET = f"The camera sends, but no key frame has come yet to start from: {_KEY_FRAMES}."
_ENDINGS: dict[int | None, str] = {
    Ending.SLOW_HANDSHAKE: (
        "The camera answers, but takes too long to start its stream: restart it, or give it fewer viewers."
    ),
    Ending.NO_TRANSPORT: (
        "The camera refuses RTSP over TCP, and nothing came over UDP: switch "
        "TCP on in it, or let UDP through the firewall."
    ),
    Ending.SILENT: (
        f"The camera agreed to stream, but sent nothing for {SILENCE_TIMEOUT_S} "
        "s: see that this stream is switched on."
    ),
    Ending.NO_KEY_FRAME: (
        f"The camera sends, but no key frame came in {KEY_FRAME_TIMEOUT_S} s: {_KEY_FRAMES}."
    ),
}


class Remedy(Enum):
    """What the operator can do about it in the window."""

    TYPE_PASSWORD = auto()
    """None is known."""
    MEND_LOGIN = auto()
    TRUST = auto()


@dataclass(frozen=True)
class Diagnosis:
    reason: str
    remedy: Remedy | None = None
    certificate: str | None = None
    """The fingerprint of one that is not trusted."""


def probed(endpoint: Endpoint, certificate: str | None) -> Reply | Diagnosis | None:
    """None where it cannot be asked. A decoder may still understand a camera that we do not."""
    try:
        return ask(endpoint, certificate)
    except (ValueError, http.client.HTTPException, ConnectionResetError) as error:
        return _host_fault(endpoint, error, certificate) if isinstance(error, UnicodeError) else None
    except OSError as error:
        return _host_fault(endpoint, error, certificate)


def unreachable(endpoint: Endpoint, certificate: str | None) -> Diagnosis | None:
    try:
        connect(endpoint, certificate).close()
    except (OSError, UnicodeError) as error:
        return _host_fault(endpoint, error, certificate)
    return None


def way_of(endpoint: Endpoint, reply: Reply | None) -> Way | Diagnosis:
    if endpoint.scheme.startswith("rtsp"):
        return Way.RTSP
    if reply is None or reply.code != 200:
        return Way.HLS if ".m3u8" in endpoint.target() else Way.STREAM_OR_RECORDING
    if reply.body.startswith(b"#EXTM3U"):
        segment = re.search(rb"TARGETDURATION:(\d+)", reply.body)
        if segment and int(segment[1]) > _LONGEST_SEGMENT_S and b"ENDLIST" not in reply.body:
            return Diagnosis(
                f"This HLS stream comes in pieces of {int(segment[1])} s, and so too late for an alarm: "
                "use the camera's RTSP address, or pieces of 2 s."
            )
        return Way.HLS
    if reply.headers.get_content_maintype() == "image":
        return Way.SNAPSHOTS
    length = int(reply.headers.get("Content-Length", 0))
    has_end = length > 0 and (length < _ENDLESS_BYTES or reply.headers["Accept-Ranges"] == "bytes")
    return Way.STREAM_OR_RECORDING if has_end else Way.STREAM


def no_picture(endpoint: Endpoint, reply: Reply | None, exit_code: int | None) -> str:
    """`reply` is what the camera told us before the decoder failed."""
    if reply is None:
        protocol = endpoint.scheme.upper()
        if endpoint.scheme.startswith("rtmp"):
            return f"The host answers on port {endpoint.port}, but gave no {protocol} stream at this path."
        return f"The host does not speak {protocol} on port {endpoint.port}."
    if reply.code >= 500 or reply.code == 453:
        return f"The host is busy or faulty (it answered {reply.code})."
    if reply.code >= 300:
        return f"The camera has no stream at this path (it answered {reply.code})."
    if (
        exit_code == Ending.NO_VIDEO
        and reply.challenges
        and (last := algorithm_of(reply.challenges[-1])) != "MD5"
    ):
        return (
            f"The password is right, but the decoder cannot log in by {last} digest: "
            "set the camera's digest algorithm to MD5 alone."
        )
    unknown = "The camera answers, but sent nothing that could be decoded as a picture."
    return _content_fault(endpoint, reply) or _ENDINGS.get(exit_code, unknown)


def _host_fault(endpoint: Endpoint, error: Exception, trusted: str | None) -> Diagnosis:
    if isinstance(error, WrongCertificate):
        what = (
            "has changed since it was trusted"
            if trusted
            else "is not signed by a known authority for that name"
        )
        return Diagnosis(
            f"The certificate of {endpoint.host} {what}. If it is the camera's own, trust it in Edit camera, "
            f'or write certificate = "{error.found}".',
            Remedy.TRUST,
            error.found,
        )
    if isinstance(error, socket.gaierror | UnicodeError):
        what = "is not known on this network"
    elif isinstance(error, ConnectionRefusedError):
        what = f"refuses connections on port {endpoint.port}"
    elif isinstance(error, ssl.SSLError):
        what = f"offers no TLS that can be used on port {endpoint.port}"
    else:
        what = f"does not answer on port {endpoint.port}"
    return Diagnosis(f"The host {endpoint.host} {what}.")


def _content_fault(endpoint: Endpoint, reply: Reply) -> str | None:
    if endpoint.scheme.startswith("http"):
        is_page = reply.headers.get_content_type() == "text/html"
        return "This path is a web page, not a video stream." if is_page else None
    parts = reply.body.decode("latin-1").split("\nm=")[1:]
    video = next((part for part in parts if part.startswith("video")), None)
    if video is None:
        return "The stream has no video codec, only sound or data." if parts else None
    codecs = {name.upper() for name in re.findall(r"a=rtpmap:\d+ ([\w-]{1,20})/", video)}
    if codecs and not codecs & _DECODED_CODECS:
        return (
            f"The stream's codec, {min(codecs)}, cannot be decoded: set the camera to H.264, H.265 or MJPEG."
        )
    return None
