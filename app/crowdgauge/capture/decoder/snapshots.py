"""A camera that gives one picture each time that it is asked."""

import http.client
import time
from collections.abc import Iterator

import cv2
import numpy as np

from crowdgauge.capture.probe import ask
from crowdgauge.capture.source import Endpoint
from crowdgauge.capture.wire import CapturedFrame, DecodingStopped, Ending, Request
from crowdgauge.clock import steady_s

_EVERY_S = 0.5


def snapshots(request: Request) -> Iterator[CapturedFrame]:
    endpoint, ending = Endpoint.of(request.address), Ending.NO_VIDEO
    while True:
        asked_s = steady_s()
        try:
            reply = ask(endpoint, request.certificate)
            frame_bgr = cv2.imdecode(np.frombuffer(reply.body, np.uint8), cv2.IMREAD_COLOR)
        except (OSError, ValueError, http.client.HTTPException, cv2.error):
            raise DecodingStopped(ending) from None
        if reply.code != 200 or frame_bgr is None:
            raise DecodingStopped(ending)
        ending = Ending.STREAM_LOST
        yield CapturedFrame(request.shape.applied(frame_bgr), asked_s)
        time.sleep(max(0, asked_s + max(_EVERY_S, request.every_s) - steady_s()))
