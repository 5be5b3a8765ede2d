"""The models that serve one camera."""

from dataclasses import dataclass, replace
from typing import Self

from crowdgauge_engine.bundle import AUTO_MODEL, CAREFUL_MODEL
from crowdgauge_engine.counter import Counter


@dataclass(frozen=True)
class Models:
    own: Counter
    careful: Counter | None = None
    """It checks the other."""

    @classmethod
    def of(cls, own: Counter, careful: Counter | None) -> Self:
        if careful is None or own.card.architecture == CAREFUL_MODEL:
            return cls(own)
        careful = replace(careful, scale=own.scale)
        return cls(careful) if own.model == AUTO_MODEL and careful.backend.on_gpu else cls(own, careful)

    @property
    def may_switch(self) -> bool:
        """A model that the user has named is never replaced."""
        return self.careful is not None and self.own.model == AUTO_MODEL

    def in_turn(self, disagreeing: bool) -> tuple[Counter, Counter | None]:
        """The one that counts, and the one that checks."""
        return (
            (self.careful, self.own)
            if self.careful and self.may_switch and disagreeing
            else (self.own, self.careful)
        )
