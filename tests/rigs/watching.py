"""One camera's counting and alarms, fed frame by frame on a clock of their own."""

from crowdgauge.alarms.kinds import Kind
from crowdgauge.alarms.state import Alarms
from crowdgauge.capture.camera import Feed
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.counting.camera_counting import CameraCounting
from crowdgauge.counting.models import Models
from crowdgauge.counting.view import view_of
from crowdgauge.readings import Origin
from crowdgauge.venue.model import Venue
from tests.rigs.stepped import SteppedClock

EVERYWHERE = [[0, 0], [1, 0], [1, 1], [0, 1]]


class Watching:
    def __init__(self, counter, capacity=None, zones=None, masks=(), origin=Origin.LIVE, careful=None):
        camera = {
            "name": "gate",
            "source": "rtsp://camera.example/1",
            "zone": [
                {"name": name, "polygon": polygon, "capacity": capacity}
                for name, polygon in (zones or {"pit": EVERYWHERE}).items()
            ],
            "mask": [{"polygon": polygon} for polygon in masks],
        }
        self.venue = Venue.model_validate({"version": 1, "camera": [camera]})
        self.counting, self.origin, self.models = (
            CameraCounting(self.venue.cameras[0]),
            origin,
            Models.of(counter, careful),
        )
        self.clock, self.events, self.view = SteppedClock(), [], None
        self.alarms = Alarms(self.clock, self.events.append)

    def captured(self, frame_bgr, time_s):
        return CapturedFrame(frame_bgr, time_s)

    def sees(self, frame_bgr, time_s):
        """Returns the first zone's reading."""
        while self.view and self.clock.now_s < time_s:
            self.clock.now_s = min(self.clock.now_s + 0.25, time_s)
            self.alarms.update(self.view.readings, self.venue)
        frame = self.captured(frame_bgr, time_s)
        measurement = self.counting.count(frame, self.origin, self.models)
        self.view = view_of(
            self.venue.cameras[0], self.venue, Feed(self.origin, None, frame), measurement, "", time_s
        )
        return self.view.readings[1]

    def crowd_story(self):
        return [each.change for each in self.events if each.subject.kind is Kind.CROWD]
