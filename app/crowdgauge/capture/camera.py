"""A source kept open for as long as it is watched."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol

from crowdgauge.capture import diagnosis, refusals
from crowdgauge.capture.connection import Connection
from crowdgauge.capture.diagnosis import Diagnosis, Remedy
from crowdgauge.capture.login import Login, LostPassword
from crowdgauge.capture.recording import Gaps
from crowdgauge.capture.shape import Shape
from crowdgauge.capture.source import Kind, Source
from crowdgauge.capture.wire import (
    KEY_FRAME_TIMEOUT_S,
    OPEN_TIMEOUT_S,
    OPENED,
    SILENCE_TIMEOUT_S,
    CapturedFrame,
    Ending,
    Request,
    Way,
)
from crowdgauge.clock import steady_s
from crowdgauge.readings import MAX_AGE_S, Origin, Status, Unknown
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import TOO_LARGE

_SILENCE_S, _BRISK_FRAMES = MAX_AGE_S + 1, 3
"""A camera is given up after so short a silence once so many frames have come briskly."""
_RETRY_S, _LOGIN_RETRY_S = (0.25, 2.0), (2.0, 15.0)
UNWATCHED_EVERY_S, _SLOWEST_S = 0.2, 0.5
_WAYS = {Kind.FILE: Way.REPLAY, Kind.WEBCAM: Way.WEBCAM, Kind.SIMULATED: Way.SIMULATED, Kind.RTMP: Way.STREAM}
_NO_PICTURE = {
    Kind.WEBCAM: "This webcam is not plugged in, or another program is using it.",
    Kind.SIMULATED: "The drill has unplugged this camera.",
}
_LATE = "Pictures arrive late: the network or this computer cannot keep up."


@dataclass(frozen=True)
class Link:
    """All that it takes to get a camera's pictures. When any of it changes, it is connected anew."""

    source: Source
    login: Login = field(default_factory=Login)
    shape: Shape = field(default_factory=Shape)
    certificate: str | None = None


@dataclass(frozen=True)
class Feed:
    """A camera at one moment."""

    origin: Origin
    fault: Unknown | None
    newest: CapturedFrame | None = None
    """Kept through a fault, as the last picture seen."""
    finished: bool = False
    """Only a recording ever is."""
    diagnosis: Diagnosis | None = None
    interval_s: float = 0
    """Between its pictures, where two in a row were seconds apart."""


class Feeding(Protocol):
    feed: Feed

    def counted_every(self, turn_s: float) -> None: ...

    def close(self) -> None: ...


class Camera:
    """Holds the newest frame and nothing older. Reconnects for ever."""

    def __init__(self, link: Link, every_s: float = 0, on_frame: Callable[[], None] = lambda: None) -> None:
        """`every_s` spares the conversion of frames that nobody would look at."""
        self._link, self._every_s, self._on_frame = link, every_s, on_frame
        self.feed = Feed(link.source.origin, Unknown(Status.CONNECTING, "Waiting for the first picture."))
        self._arrived_s, self._opened_s, self._gaps = 0.0, 0.0, Gaps()
        self._intervals_s: list[float] = []
        self._connection: Connection | None = None
        self._paced: object = None
        self._closing, self._starting = threading.Event(), threading.Lock()
        threading.Thread(target=self._keep_open, name="camera", daemon=True).start()

    def close(self) -> None:
        """Returns at once: the thread may be waiting for a host, and ends when that wait does."""
        with self._starting:
            self._closing.set()
        if self._connection:
            self._connection.close()

    def counted_every(self, turn_s: float) -> None:
        """Where nobody watches, two frames to a turn are enough. The rest are not even converted."""
        every_s = min(max(round(turn_s / 2, 1), self._every_s), _SLOWEST_S)
        if (
            self._every_s >= UNWATCHED_EVERY_S
            and self._connection
            and (self._connection, every_s) != self._paced
        ):
            self._paced = self._connection, every_s
            self._connection.set_pace(every_s)

    def _keep_open(self) -> None:
        failures = 0
        while not self._closing.is_set() and not self.feed.finished:
            started_s = steady_s()
            try:
                found = self._connect()
            except OSError as error:
                found = None
                self._fail(Status.ERROR, f"The decoder could not start: {error.strerror}.")
            if found:
                self.feed = Feed(
                    self.feed.origin, Unknown(Status.OFFLINE, found.reason), self.feed.newest, False, found
                )
            failures = 0 if self._arrived_s > started_s + _SILENCE_S else min(failures + 1, 10)
            shortest_s, longest_s = _LOGIN_RETRY_S if found and found.remedy else _RETRY_S
            self._closing.wait(min(shortest_s * 2 ** max(failures - 1, 0), longest_s))

    def _connect(self) -> Diagnosis | None:
        """One connection, from its start to its end. Returns why it gave no picture, if it gave none."""
        try:
            source = self._link.login.applied(self._link.source)
        except UserError as error:
            return Diagnosis(
                str(error), Remedy.TYPE_PASSWORD if isinstance(error, LostPassword) else Remedy.MEND_LOGIN
            )
        endpoint, certificate, way, reply = (
            source.endpoint,
            self._link.certificate,
            _WAYS.get(source.kind),
            None,
        )
        if way is None:
            assert endpoint is not None
            reply = refusals.guarded(endpoint, lambda: diagnosis.probed(endpoint, certificate))
            found = reply if isinstance(reply, Diagnosis) else diagnosis.way_of(endpoint, reply)
            if isinstance(found, Diagnosis):
                return found
            way = found
        assert not isinstance(reply, Diagnosis)
        pinned = certificate if endpoint and endpoint.is_encrypted else None
        exit_code = self._decode(
            Request(way, source.address.get_secret_value(), self._every_s, self._link.shape, pinned)
        )
        if self._closing.is_set():
            return None
        if self.feed.origin is Origin.REPLAY:
            fault = self._gaps.fault(exit_code)
            reason = f"{source.label}: {fault}." if fault else "The recording has ended."
            self._fail(Status.ERROR if fault else Status.ENDED, reason, finished=True)
        elif self.feed.fault is None:
            self._explain_interruption(exit_code)
        elif exit_code == Ending.TOO_LARGE:
            self._fail(Status.ERROR, f"The camera's frames are {TOO_LARGE}.")
        elif endpoint and exit_code == Ending.REFUSED:
            return refusals.refused_later(endpoint)
        elif endpoint:
            gone = diagnosis.unreachable(endpoint, certificate) if source.kind is Kind.RTMP else None
            return gone or Diagnosis(diagnosis.no_picture(endpoint, reply, exit_code))
        else:
            return Diagnosis(_NO_PICTURE[source.kind])
        return None

    def _decode(self, request: Request) -> int | None:
        """The decoder's exit code, or None if we gave up on it."""
        with self._starting:
            if self._closing.is_set():
                return None
            self._connection = connection = Connection(request)
        started_s, first_s, self._opened_s, self._intervals_s = steady_s(), None, 0, []
        for frame in connection.frames(lambda: self._is_overdue(started_s)):
            if frame is OPENED:
                self._opened_s = steady_s()
                continue
            if first_s is None:
                first_s = frame.captured_s
            else:
                self._intervals_s = [*self._intervals_s, steady_s() - self._arrived_s][-_BRISK_FRAMES:]
            self._arrived_s, last_two_s = steady_s(), self._intervals_s[-2:]
            if frame.from_recording:
                self._gaps.follow(frame.captured_s - first_s, frame.damaged)
            interval_s = min(last_two_s) if len(last_two_s) == 2 and min(last_two_s) > MAX_AGE_S / 2 else 0
            origin = Origin.REPLAY if frame.from_recording else self._link.source.origin
            self.feed = Feed(origin, None, frame, interval_s=interval_s)
            self._on_frame()
        return connection.exit_code

    def _is_overdue(self, started_s: float) -> bool:
        feed, now_s = self.feed, steady_s()
        if self._arrived_s < started_s or feed.newest is None:
            # After a silence as long as this, the decoder would have ended.
            if (
                self._opened_s
                and now_s - self._opened_s > SILENCE_TIMEOUT_S + 1
                and self._link.source.endpoint
            ):
                self._fail(Status.OFFLINE, diagnosis.NO_KEY_FRAME_YET)
            return now_s - started_s > 2 * OPEN_TIMEOUT_S + KEY_FRAME_TIMEOUT_S
        if (
            self._link.source.kind is Kind.FILE
        ):  # Those of a still scene pause for longer than any live stream may.
            return False
        brisk = len(self._intervals_s) == _BRISK_FRAMES and max(self._intervals_s) < MAX_AGE_S / 2
        late = self._arrived_s - feed.newest.captured_s > MAX_AGE_S
        patient = feed.newest.delayed or not (brisk or late)
        return now_s - feed.newest.captured_s > (SILENCE_TIMEOUT_S - 1 if patient else _SILENCE_S)

    def _explain_interruption(self, exit_code: int | None) -> None:
        if exit_code not in (None, Ending.FELL_BEHIND):
            crashed = exit_code != Ending.STREAM_LOST
            self._fail(
                Status.OFFLINE, "The decoder crashed on the stream." if crashed else "The stream broke off."
            )
        elif exit_code is None and steady_s() - self._arrived_s > MAX_AGE_S:
            self._fail(Status.FROZEN, "The camera stopped sending pictures.")
        else:
            self._fail(Status.STALE, _LATE)

    def _fail(self, status: Status, reason: str, finished: bool = False) -> None:
        self.feed = replace(self.feed, fault=Unknown(status, reason), finished=finished, diagnosis=None)
