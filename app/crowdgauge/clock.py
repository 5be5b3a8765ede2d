"""The clock by which frames age. All processes of a machine share it."""

import sys
import time


def steady_s() -> float:
    if sys.platform == "linux":
        # time.monotonic stops while the computer sleeps, so an old count would wake up fresh.
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()
