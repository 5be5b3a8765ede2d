from dataclasses import replace


class _Backend:
    def __init__(self, real, factor):
        self._real, self.factor = real, factor

    def __getattr__(self, name):
        return getattr(self._real, name)

    def infer(self, frames):
        return [cells * self.factor for cells in self._real.infer(frames)]


def altered(counter, factor=1):
    """The real model, with its counts multiplied by `backend.factor`."""
    return replace(counter, backend=_Backend(counter.backend, factor))
