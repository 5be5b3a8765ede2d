"""A clock that runs the program's loops by itself, with no thread and no sleep, and cameras for it."""

from contextlib import contextmanager
from datetime import datetime

from crowdgauge.analysis import stepped_clock
from crowdgauge.capture.camera import Feed
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.readings import Origin, Status, Unknown
from crowdgauge.service.running import running
from crowdgauge.station.station import Station

FRIDAY_EVENING_S = datetime(2027, 1, 1, 20).astimezone().timestamp()
OFFLINE = Unknown(Status.OFFLINE, "It is unplugged.")


class SteppedClock(stepped_clock.SteppedClock):
    def __init__(self, start_s=FRIDAY_EVENING_S):
        super().__init__(start_s)


class FedCamera:
    """Sends what `scenes` holds under its address's last word: a picture for each time, a fault, or None."""

    def __init__(self, clock, scenes, link, every_s, on_frame):
        self._clock, self._scenes, self._every_s, self._on_frame = clock, scenes, every_s, on_frame
        self._name, self.feed = link.source.label.rpartition("/")[2], Feed(Origin.LIVE, OFFLINE)
        self.close = clock.repeat("camera", self._send).close

    def counted_every(self, turn_s):
        pass

    def _send(self):
        scene, now_s = self._scenes.get(self._name, OFFLINE), self._clock.now_s
        fault = scene if isinstance(scene, Unknown) else None
        if scene:
            self.feed = Feed(Origin.LIVE, fault, None if fault else CapturedFrame(scene(now_s), now_s))
        self._on_frame()
        return self._every_s


@contextmanager
def stepped_station(counter, scenes=None, log=None, frame_every_s=0.5, clock=None, careful=None):
    """With its recorder, its journal and its outputs."""
    clock, scenes = clock or SteppedClock(), {} if scenes is None else scenes
    station = Station(counter, frame_every_s, clock, lambda *given: FedCamera(clock, scenes, *given), careful)
    with running(station, log) as started:
        yield started


def playing(frames, fps=10):
    return lambda time_s: frames[int(time_s * fps) % len(frames)]
