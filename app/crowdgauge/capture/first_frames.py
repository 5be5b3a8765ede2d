"""One look at each of several sources."""

import time
from collections.abc import Sequence

from crowdgauge.capture.camera import Camera, Feed, Link
from crowdgauge.readings import Status


def first_feeds(links: Sequence[Link]) -> list[Feed]:
    """Waits until each has given a picture, or a reason why it gives none."""
    cameras = [Camera(link, every_s=1) for link in links]
    try:
        while any(each.feed.fault and each.feed.fault.status is Status.CONNECTING for each in cameras):
            time.sleep(0.05)
        return [each.feed for each in cameras]
    finally:
        for each in cameras:
            each.close()
