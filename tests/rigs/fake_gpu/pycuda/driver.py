"""A stand-in for testing our own control flow. It verifies nothing about CUDA.

Queued work runs as late as it may, so a missing wait gives a wrong result.
"""

from types import SimpleNamespace

import numpy as np

memory, streams = {}, {}
event_flags = SimpleNamespace(DISABLE_TIMING=2)
_contexts = []


def init():
    pass


class Device:
    def __init__(self, _):
        self.name, self.compute_capability = lambda: "Fake GPU", lambda: (9, 0)

    def retain_primary_context(self):
        return SimpleNamespace(push=lambda: _contexts.append(self), pop=_contexts.pop)


class Stream:
    def __init__(self):
        self.handle, self._work, self._done = id(self), [], 0
        streams[self.handle] = self

    def queue(self, work):
        assert _contexts
        self._work.append(work)

    def wait_for_event(self, event):
        self.queue(event.reach)

    def synchronize(self, until=None):
        while self._done < (len(self._work) if until is None else until):
            self._done += 1
            self._work[self._done - 1]()


class Event:
    def __init__(self, _):
        pass

    def record(self, stream):
        queued = len(stream._work)
        self.reach = lambda: stream.synchronize(queued)
        return self


pagelocked_empty = np.empty


def mem_alloc(size):
    memory[len(memory) + 1] = np.zeros(size, np.uint8)
    return len(memory)


def memcpy_htod_async(device, host, stream):
    stream.queue(lambda: np.copyto(memory[device][: host.nbytes], host.view(np.uint8)))


def memcpy_dtoh_async(host, device, stream):
    stream.queue(lambda: np.copyto(host.view(np.uint8), memory[device][: host.nbytes]))
