"""The cameras' own models. They load in the background, so that no camera waits for another's."""

import threading
from collections.abc import Callable, Collection

from crowdgauge.reading import Status, Unknown
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError


class Counters:
    def __init__(self, default: Counter, on_ready: Callable[[], None]) -> None:
        self._default, self._on_ready = default, on_ready
        self._loaded: dict[str, Counter | Unknown | None] = {}
        self._lock = threading.Lock()

    def get(self, model: str | None) -> Counter | Unknown | None:
        """None while it loads. A model that cannot be loaded is never replaced by another."""
        return self._default if model is None else self._loaded.get(model)

    def want(self, models: Collection[str]) -> list[Counter]:
        """Returns those that are no longer wanted, to be closed once nothing counts with them."""
        with self._lock:
            before = self._loaded
            # One that failed is tried again: its file may be back.
            self._loaded = {
                model: None if isinstance(found := before.get(model), Unknown) else found for model in models
            }
            for model in models:
                if model not in before or isinstance(before[model], Unknown):
                    threading.Thread(target=self._load, args=(model,), name="model", daemon=True).start()
        return [each for model, each in before.items() if model not in models and isinstance(each, Counter)]

    def _load(self, model: str) -> None:
        loaded: Counter | Unknown
        try:
            loaded = self._default.with_model(model)
        except UserError as error:
            loaded = Unknown(Status.ERROR, str(error))
        with self._lock:
            wanted = self._loaded.get(model, loaded) is None
            if wanted:
                self._loaded[model] = loaded
        if not wanted and isinstance(loaded, Counter):
            loaded.close()
        self._on_ready()
