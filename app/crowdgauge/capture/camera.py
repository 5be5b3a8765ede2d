"""A source kept open for as long as it is watched."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from crowdgauge.capture.connection import Connection
from crowdgauge.capture.diagnosis import Culprit, diagnose, unreachable
from crowdgauge.capture.login import Login
from crowdgauge.capture.recording import RECORDING_FAULTS
from crowdgauge.capture.source import Kind, Source
from crowdgauge.capture.wire import CapturedFrame, Ending
from crowdgauge.clock import steady_s
from crowdgauge.readings import MAX_AGE_S, Origin, Status, Unknown
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import TOO_LARGE

_FIRST_FRAME_S = 15.0
"""Room for a camera that sends a key frame only every ten seconds."""
_SILENCE_S = MAX_AGE_S + 1
_RETRY_S = (0.25, 2.0)
_PASSWORD_RETRY_S = (2.0, 60.0)
"""Cameras lock an account that keeps failing."""


@dataclass(frozen=True)
class Feed:
    """A camera at one moment."""

    origin: Origin
    fault: Unknown | None
    newest: CapturedFrame | None = None
    """Kept through a fault, as the last picture seen."""
    finished: bool = False
    """Only a recording ever is."""


class Camera:
    """Holds the newest frame and nothing older. Reconnects for ever."""

    def __init__(
        self,
        source: Source,
        every_s: float = 0,
        on_frame: Callable[[], None] = lambda: None,
        login: Login | None = None,
    ) -> None:
        """`every_s` spares the conversion of frames that nobody would look at."""
        self._source, self._every_s, self._on_frame = source, every_s, on_frame
        self._login = login or Login()
        self.feed = Feed(source.origin, Unknown(Status.CONNECTING, "Waiting for the first picture."))
        self._arrived_s, self._frames = 0.0, 0
        self._connection: Connection | None = None
        self._closing = threading.Event()
        self._starting = threading.Lock()
        threading.Thread(target=self._keep_open, name="camera", daemon=True).start()

    def close(self) -> None:
        """Returns at once: the thread may be waiting for a host, and ends when that wait does."""
        with self._starting:
            self._closing.set()
        if self._connection:
            self._connection.close()

    def _keep_open(self) -> None:
        failures = 0
        while not self._closing.is_set() and not self.feed.finished:
            started_s = steady_s()
            try:
                culprit = self._connect()
            except OSError as error:
                culprit = None
                self._fail(Status.ERROR, f"The decoder could not start: {error.strerror}.")
            failures = 0 if self._arrived_s > started_s + _SILENCE_S else min(failures + 1, 10)
            shortest_s, longest_s = _PASSWORD_RETRY_S if culprit is Culprit.PASSWORD else _RETRY_S
            self._closing.wait(min(shortest_s * 2 ** max(failures - 1, 0), longest_s))

    def _connect(self) -> Culprit | None:
        """One connection, from its start to its end, which is left in `feed`."""
        try:
            source = self._login.applied(self._source)
        except UserError as error:
            self._fail(Status.OFFLINE, str(error))
            return Culprit.PASSWORD
        endpoint = source.endpoint
        if endpoint and (diagnosis := unreachable(endpoint)):
            self._fail(Status.OFFLINE, diagnosis.reason)
            return diagnosis.culprit
        exit_code = self._decode(source)
        if self._closing.is_set():
            return None
        if self.feed.origin is Origin.REPLAY:
            self._finish_recording(exit_code)
            return None
        if self.feed.fault is None:
            self._explain_interruption(exit_code)
            # One picture and no more may be all that the address has, which its server can tell.
            if not (endpoint and self._frames == 1 and exit_code in (None, Ending.STREAM_LOST)):
                return None
        if exit_code == Ending.TOO_LARGE:
            self._fail(Status.ERROR, f"The camera's frames are {TOO_LARGE}.")
        elif endpoint:
            diagnosis = diagnose(endpoint)
            self._fail(Status.OFFLINE, diagnosis.reason)
            return diagnosis.culprit
        elif self._source.kind is Kind.WEBCAM:
            self._fail(Status.OFFLINE, "This webcam is not plugged in, or another program is using it.")
        elif self._source.kind is Kind.SIMULATED:
            self._fail(Status.OFFLINE, "The drill has unplugged this camera.")
        else:
            self._fail(Status.ERROR, "The decoder stopped before its first picture.")
        return None

    def _decode(self, source: Source) -> int | None:
        """The decoder's exit code, or None if we gave up on it."""
        with self._starting:
            if self._closing.is_set():
                return None
            self._frames = 0
            self._connection = connection = Connection(source, self._every_s)
        started_s = steady_s()

        def overdue() -> bool:
            feed = self.feed
            if feed.fault or feed.newest is None:
                return steady_s() - started_s > _FIRST_FRAME_S
            # Recordings of a still scene pause for longer than any live stream may.
            return steady_s() - feed.newest.captured_s > _SILENCE_S and self._source.kind is not Kind.FILE

        return connection.receive(self._receive, overdue)

    def _receive(self, frame: CapturedFrame) -> None:
        self._arrived_s = steady_s()
        self._frames += 1
        self.feed = Feed(Origin.REPLAY if frame.from_recording else self._source.origin, None, frame)
        self._on_frame()

    def _explain_interruption(self, exit_code: int | None) -> None:
        if exit_code is not None:
            crashed = exit_code != Ending.STREAM_LOST
            self._fail(
                Status.OFFLINE, "The decoder crashed on the stream." if crashed else "The stream broke off."
            )
        elif steady_s() - self._arrived_s > MAX_AGE_S:
            self._fail(Status.FROZEN, "The camera stopped sending pictures.")
        else:
            self._fail(Status.STALE, "Pictures arrive late: the network or this computer cannot keep up.")

    def _finish_recording(self, exit_code: int | None) -> None:
        if exit_code == Ending.RECORDING_OVER:
            self._fail(Status.ENDED, "The recording has ended.", finished=True)
        else:
            cause = next(
                (text for code, text in RECORDING_FAULTS.items() if code == exit_code), "decoding failed"
            )
            self._fail(Status.ERROR, f"{self._source.label}: {cause}.", finished=True)

    def _fail(self, status: Status, reason: str, finished: bool = False) -> None:
        self.feed = Feed(self.feed.origin, Unknown(status, reason), self.feed.newest, finished)
