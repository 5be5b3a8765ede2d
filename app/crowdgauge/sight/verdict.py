"""Whether a zone can be counted."""

from dataclasses import dataclass, field

import numpy as np

from crowdgauge.readings import Status, Unknown
from crowdgauge.sight.detail import Tiles, around
from crowdgauge.sight.flaws import Flaw

_LOST = ((0.2, 20), (0.6, 8))
"""A share of the crowd, and how many people it must be at least. The fewer they are, the more they vary."""
_FLAWED_SHARE = 0.55
_CAUSES = {
    Flaw.NONE: "People vanished: something is in the way.",
    Flaw.DARK: "It is too dark to make people out.",
    Flaw.NOISY: "The picture is too noisy.",
    Flaw.DAZZLED: "Glare hides the view.",
    Flaw.BLURRED: "Out of focus, or a misted or dirty lens.",
    Flaw.COVERED: "Covered, far out of focus, or in thick smoke.",
    Flaw.HAZY: "No contrast, as in smoke or fog.",
}


def is_lost(missing: float, counted: float) -> bool:
    return any(missing > max(share * (counted + missing), fewest) for share, fewest in _LOST)


@dataclass(frozen=True, eq=False)
class Sight:
    """Of one picture. Zones are applied afterwards, so that an edit shows at once."""

    people: Tiles
    missing: Tiles
    """People who were there and have not been seen to leave, less any that may be those same ones."""
    flaws: Tiles
    faded: Tiles
    """Why a tile without a flaw has less detail than it had, if it has."""
    soft_share: Tiles
    _judged: dict[bytes, Unknown | None] = field(default_factory=dict, init=False)

    def unknown(self, shares: Tiles) -> Unknown | None:
        """`shares` says how much of each tile belongs to the zone."""
        if (zone := shares.tobytes()) not in self._judged:
            self._judged[zone] = self._judge(shares)
        return self._judged[zone]

    def _judge(self, shares: Tiles) -> Unknown | None:
        people = self.people * shares
        counted, flawed = float(people.sum()), (self.flaws > 0) * shares
        if is_lost(float((self.missing * shares).sum()), counted):
            return _obscured(np.where(flawed, self.flaws, self.faded), np.maximum(self.missing, 0) * shares)
        # Between drops on the lens a crowd shows in patches, and goes on behind them.
        soft_share = np.minimum(self.soft_share, 0.8)
        behind_drops = float((people * soft_share / (1 - soft_share)).sum())
        if is_lost(behind_drops, counted):
            return Unknown(Status.OBSCURED, _CAUSES[Flaw.BLURRED])
        if not flawed.any():
            return None
        # A crowd may go on behind a flaw, as dense as it is beside it. In the sky above it there is none.
        clear = shares - flawed
        beside = (self.people * clear).sum(axis=1) / (clear.sum(axis=1) + 1)
        behind = np.maximum(beside * flawed.sum(axis=1) - (self.people * flawed).sum(axis=1), 0)
        blind = flawed * ((around(self.people) < 1) | (self.flaws == int(Flaw.BLURRED)))
        if is_lost(float(behind.sum()) + behind_drops, counted) or blind.sum() > _FLAWED_SHARE * shares.sum():
            return _obscured(self.flaws, flawed)
        return None


def _obscured(flaws: Tiles, weights: Tiles) -> Unknown:
    return Unknown(Status.OBSCURED, _CAUSES[Flaw(int(np.bincount(flaws.ravel(), weights.ravel()).argmax()))])
