"""Sets the time of day of one program, and of nothing else on the machine."""

import subprocess
import sys

_SOURCE = """
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

extern "C" int clock_gettime(clockid_t clock, timespec *now) {
    static auto real = (int (*)(clockid_t, timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    static int file = open(getenv("AHEAD"), O_RDONLY);
    static auto ahead = (volatile long *)mmap(0, 8, PROT_READ, MAP_SHARED, file, 0);
    int result = real(clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += *ahead;
    return result;
}
"""


class SettableClock:
    def __init__(self, folder, ahead_s=0):
        library, self._file = folder / "clock.so", folder / "ahead"
        subprocess.run(
            ["g++", "-shared", "-fPIC", "-xc++", "-", "-o", library], input=_SOURCE, text=True, check=True
        )
        self._file.touch()
        self.set(ahead_s)
        self.env = {"LD_PRELOAD": str(library), "AHEAD": str(self._file)}

    def set(self, ahead_s):
        with self._file.open("r+b") as stream:
            stream.write(ahead_s.to_bytes(8, sys.byteorder, signed=True))
