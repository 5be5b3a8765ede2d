"""Notices, inside the decoder's process, that FFmpeg has made up part of a picture.

OpenCV hands such a picture over as a success. Only FFmpeg's messages tell, and they are read and dropped.
"""

import math
import os
import re
from contextlib import suppress

from crowdgauge.readings import LONGEST_KEY_INTERVAL_S

_DAMAGE = re.compile(
    rb"RTP: missed|error while decoding MB|Could not find ref|cu_qp_delta|undecodable NALU: (1?\d|2[01])\b"
)
"""Not every complaint: some cameras cause a harmless one with each frame. NALUs up to 21 hold the picture."""
_DAMAGE_ON_JOINING = re.compile(rb"RTP: missed|error while decoding MB")
"""Joining a stream midway causes the others, of frames that are never handed over."""
_WARNINGS = "24"


class DamageWatch:
    def __init__(self) -> None:
        """It takes over stdout and stderr, and must be made before a stream is opened."""
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = _WARNINGS
        self._messages, writing = os.pipe()
        for end in (self._messages, writing):
            os.set_blocking(end, False)
        for stream in (1, 2):
            os.dup2(writing, stream)
        self.key_s = self._harmed_s = -math.inf
        self._first_s = math.inf
        self._frames = self._clean_frames = 0

    def damaged(self, is_key: bool, now_s: float) -> bool:
        """Call it for every frame. Damage lasts until a sound key frame."""
        said = b""
        with suppress(BlockingIOError):
            said = os.read(self._messages, 1 << 20)
        self._first_s = min(self._first_s, now_s)
        if (_DAMAGE if self._frames else _DAMAGE_ON_JOINING).search(said):
            self._harmed_s, self._clean_frames = now_s, 0
        else:
            self._clean_frames += 1
        self._frames += 1
        if is_key:
            self.key_s = now_s
            if self._clean_frames > 1:  # A second thread complains one frame early.
                self._harmed_s = -math.inf
        return now_s - self._harmed_s < LONGEST_KEY_INTERVAL_S

    def before_second_key(self, now_s: float) -> bool:
        return self.key_s <= self._first_s and now_s - self._first_s < LONGEST_KEY_INTERVAL_S
