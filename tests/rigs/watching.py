"""One camera's counting and alarms, fed frame by frame on a clock of their own."""

from datetime import datetime, timedelta

from crowdgauge.alarms.desk import AlarmDesk, Moment
from crowdgauge.alarms.events import Kind
from crowdgauge.capture.camera import Feed
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.monitoring.camera_counting import CameraCounting
from crowdgauge.monitoring.view import view_of
from crowdgauge.reading import Origin
from crowdgauge.venue.model import Venue

EVERYWHERE = [[0, 0], [1, 0], [1, 1], [0, 1]]
_START = datetime.fromisoformat("2027-01-01T20:00+01:00")


class Watching:
    def __init__(self, counter, capacity=None, zones=None, masks=(), origin=Origin.LIVE):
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
        self.counting, self.origin, self._counter = CameraCounting(self.venue.cameras[0]), origin, counter
        self._now_s, self.events, self.view = 0.0, [], None
        self.desk = AlarmDesk(lambda: Moment(self._now_s, _START + timedelta(seconds=self._now_s)))
        self.desk.listeners.append(self.events.append)

    def captured(self, frame_bgr, time_s):
        return CapturedFrame(frame_bgr, time_s)

    def sees(self, frame_bgr, time_s):
        """Returns the first zone's reading."""
        while self.view and self._now_s < time_s:
            self._now_s = min(self._now_s + 0.25, time_s)
            self.desk.update(self.view.readings, self.venue)
        frame = self.captured(frame_bgr, time_s)
        measurement = self.counting.count(frame, self.origin, self._counter)
        self.view = view_of(
            self.venue.cameras[0], self.venue, Feed(self.origin, None, frame), measurement, "", time_s
        )
        return self.view.readings[1]

    def crowd_story(self):
        return [each.change for each in self.events if each.subject.kind is Kind.CROWD]
