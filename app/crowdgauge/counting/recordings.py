"""Counts every frame of a recording, with a second opinion as a watched camera gets."""

from collections.abc import Iterable, Iterator

import numpy as np

from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.counting.models import Models
from crowdgauge.counting.second_opinion import CheckingTime, SecondOpinion
from crowdgauge.readings import WHOLE_FRAME
from crowdgauge.sight.dead_pictures import Thumbnail

_COUNTS_PER_CHECK = 5
"""What a check costs. It is not timed, so that a file always gives the same counts."""


def counts_of(frames: Iterable[CapturedFrame], models: Models) -> Iterator[tuple[float, float | None]]:
    """Each frame's time, and its count unless it is damaged."""
    opinion, checking = SecondOpinion(), CheckingTime()
    for frame in frames:
        time_s, frame_bgr = frame.captured_s, frame.frame_bgr
        if frame.damaged:
            yield time_s, None
            continue
        counter, other = models.in_turn(bool(opinion.disagreement))
        count = counter.density(frame_bgr).count
        checking.counted(1 if counter is models.own else _COUNTS_PER_CHECK)
        if other and checking.is_left:
            picture, cheap = Thumbnail(frame_bgr).coarse.astype(np.float32), other is models.own
            if opinion.is_due(picture, count, time_s, cheap=cheap):
                both = count, other.density(frame_bgr).count
                own, careful = both[::-1] if cheap else both
                opinion.compare({WHOLE_FRAME: own}, {WHOLE_FRAME: careful}, picture, count, time_s)
                opinion.follow(count := careful if opinion.disagreement else own)
                checking.checked(1 if cheap else _COUNTS_PER_CHECK)
        yield time_s, count
