"""The cameras' own models. They load in the background, so that no camera waits for another's."""

import threading
from collections.abc import Callable, Collection
from pathlib import Path

from crowdgauge.counting.models import Models
from crowdgauge.readings import Status, Unknown
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError


class Counters:
    def __init__(
        self, default: Counter, on_ready: Callable[[], None], careful: Counter | None = None
    ) -> None:
        self._default, self._on_ready, self._careful = default, on_ready, careful
        self._loaded: dict[str, Counter | Unknown | None] = {}
        self._written_ns: dict[str, int | None] = {}
        self._lock, self._unwanted = threading.Lock(), list[Counter]()

    def get(self, model: str | None) -> Counter | Unknown | None:
        """None while it loads. A model that cannot be loaded is never replaced by another."""
        return self._default if model is None else self._loaded.get(model)

    def models(self, model: str | None) -> Models | Unknown | None:
        own = self.get(model)
        return Models.of(own, self._careful) if isinstance(own, Counter) else own

    def want(self, models: Collection[str]) -> None:
        """One that failed is tried again, and one whose file has been replaced is loaded anew."""
        with self._lock:
            before = self._loaded
            written_ns = {model: _written_ns(model) or self._written_ns.get(model) for model in models}
            kept = {
                model: each
                for model, each in before.items()
                if model in models
                and not isinstance(each, Unknown)
                and written_ns[model] == self._written_ns[model]
            }
            self._loaded, self._written_ns = {model: kept.get(model) for model in models}, written_ns
            for model in self._loaded.keys() - kept.keys():
                version = (model, written_ns[model])
                threading.Thread(target=self._load, args=version, name="model", daemon=True).start()
        self._unwanted += [
            each for key, each in before.items() if key not in kept and isinstance(each, Counter)
        ]

    def close_unwanted(self) -> None:
        """For the counting thread, between counts."""
        while self._unwanted:
            self._unwanted.pop().close()

    def _load(self, model: str, written_ns: int | None) -> None:
        loaded: Counter | Unknown
        try:
            loaded = self._default.with_model(model)
        except UserError as error:
            loaded = Unknown(Status.ERROR, str(error))
        with self._lock:
            wanted = self._loaded.get(model, loaded) is None and self._written_ns[model] == written_ns
            if wanted:
                self._loaded[model] = loaded
        if not wanted and isinstance(loaded, Counter):
            loaded.close()
        self._on_ready()


def _written_ns(model: str) -> int | None:
    try:
        return Path(model).stat().st_mtime_ns
    except OSError:
        return None
