"""Notices, inside the decoder's process, that FFmpeg has made up part of a picture.

OpenCV hands such a picture over as a success. Only FFmpeg's messages tell, and they are read and dropped.
"""

import math
import os
import queue
import re
import threading

from crowdgauge.readings import LONGEST_KEY_INTERVAL_S

_DAMAGE = re.compile(
    rb"RTP: missed|error while decoding MB|Could not find ref|cu_qp_delta|undecodable NALU: (1?\d|2[01])\b"
    rb"|Packet corrupt|EBML number|Invalid NAL unit size|exceeds containing|Error at MB|tex damaged"
)
"""Not every complaint: some cameras cause a harmless one with each frame. NALUs up to 21 hold the picture."""
_DAMAGE_ON_JOINING = re.compile(rb"RTP: missed|error while decoding MB")
"""Joining a stream midway causes the others, of frames that are never handed over."""
_WARNINGS = "24"


class Messages:
    """What FFmpeg prints. It takes over stdout and stderr, and must be made before a stream is opened."""

    def __init__(self) -> None:
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = _WARNINGS
        reading, writing = os.pipe()
        for stream in (1, 2):
            os.dup2(writing, stream)
        self._said: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._drain, args=(reading,), daemon=True).start()

    def take(self) -> bytes:
        """All since the last call. A mark follows it down the pipe, so that nothing needs to poll."""
        os.write(2, b"\0")
        said = b""
        while b"\0" not in said:
            said += self._said.get()
        return said

    def _drain(self, reading: int) -> None:
        while piece := os.read(reading, 1 << 16):
            self._said.put(piece)


class DamageWatch:
    def __init__(self, messages: Messages, lead: int) -> None:
        """A complaint comes up to `lead` frames before the frame that it is about."""
        self._lead = lead
        self._messages, self.key_s, self._harmed_s, self._first_s = messages, -math.inf, -math.inf, math.inf
        self._frames = self._clean_frames = 0

    def damaged(self, is_key: bool, now_s: float, *, after_loss: bool = False) -> bool:
        """Call it for every frame. Damage lasts until a sound key frame."""
        said = self._messages.take()
        self._first_s = min(self._first_s, now_s)
        if after_loss or (_DAMAGE if self._frames else _DAMAGE_ON_JOINING).search(said):
            self._harmed_s, self._clean_frames = now_s, 0
        else:
            self._clean_frames += 1
        self._frames += 1
        if is_key:
            self.key_s = now_s
            if self._clean_frames > self._lead:
                self._harmed_s = -math.inf
        return now_s - self._harmed_s < LONGEST_KEY_INTERVAL_S

    def before_second_key(self, now_s: float) -> bool:
        return self.key_s <= self._first_s and now_s - self._first_s < LONGEST_KEY_INTERVAL_S
