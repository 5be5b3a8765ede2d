"""One look at each of several sources."""

import time
from collections.abc import Sequence

from crowdgauge.capture.camera import Camera, Feed
from crowdgauge.capture.login import Login
from crowdgauge.capture.source import Source
from crowdgauge.readings import Status


def first_feeds(sources: Sequence[tuple[Source, Login]]) -> list[Feed]:
    """Waits until each has given a picture, or a reason why it gives none."""
    cameras = [Camera(source, every_s=1, login=login) for source, login in sources]
    try:
        while any(each.feed.fault and each.feed.fault.status is Status.CONNECTING for each in cameras):
            time.sleep(0.05)
        return [each.feed for each in cameras]
    finally:
        for each in cameras:
            each.close()
