"""Notices, inside the decoder's process, that FFmpeg has made up part of a picture.

OpenCV hands such a picture over as a success. Only FFmpeg's messages tell, and they are read and dropped.
"""

import math
import os
import re
from contextlib import suppress

from crowdgauge.capture.wire import LONGEST_KEY_INTERVAL_S

_DAMAGE = re.compile(rb"error while decoding MB|Could not find ref|cu_qp_delta|undecodable NALU")
"""Not every error: some cameras send a harmless one with each frame."""


class DamageWatch:
    def __init__(self) -> None:
        """It takes over stdout and stderr, and must be made before a stream is opened."""
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "16"
        self._messages, writing = os.pipe()
        for end in (self._messages, writing):
            os.set_blocking(end, False)
        for stream in (1, 2):
            os.dup2(writing, stream)
        self.key_s = self._harmed_s = -math.inf
        self._frames = self._clean_frames = 0

    def damaged(self, is_key: bool, now_s: float) -> bool:
        """Call it for every frame. Damage lasts until a sound key frame."""
        said = b""
        with suppress(BlockingIOError):
            said = os.read(self._messages, 1 << 20)
        # What it said on joining a stream midway is of frames that it never handed over.
        if self._frames and _DAMAGE.search(said):
            self._harmed_s, self._clean_frames = now_s, 0
        else:
            self._clean_frames += 1
        self._frames += 1
        if is_key:
            self.key_s = now_s
            if self._clean_frames > 1:  # A second thread complains one frame early.
                self._harmed_s = -math.inf
        return now_s - self._harmed_s < LONGEST_KEY_INTERVAL_S
