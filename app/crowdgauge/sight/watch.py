"""People cannot vanish. Each tile remembers how many it held, until the picture explains why it has fewer."""

import math
from dataclasses import dataclass

import numpy as np

from crowdgauge.sight.detail import Detail, Tiles, around, most_around, people_on
from crowdgauge.sight.flaws import SOMEBODY, Flaw, first_of, flaws
from crowdgauge.sight.floor import Floor
from crowdgauge.sight.new_view import NewViewWatch
from crowdgauge.sight.recount import FEWEST_HIDDEN, Recount
from crowdgauge.sight.softness import Softness
from crowdgauge.sight.verdict import Sight, is_lost
from crowdgauge.sight.walking import Walking
from crowdgauge_engine.backends.interface import Cells

_CRISP = 0.5
"""Of the contrast that people have had there. The network begins to miss them only well below it."""
_SHARP_GRAIN, _GRAIN_CHANGE = 0.72, 0.25
_CONTRAST_HALF_LIFE_S, _GRAIN_MEMORY_S, _THINNING_S = 1800, 600, 400
_NEIGHBOURHOOD = 7
_FADED_SHARE = 0.2
_PASSING_S = 3
_WORTH_FOLLOWING = 0.04
"""Of the crowd that is missing. Following it is the dearest of the checks."""
_SCENERY_LEARNED_S, _SCENERY_FORGOTTEN_S = 5, 3600
_STRAGGLERS, _FULLEST_HALF_LIFE_S = 0.2, 300
_LEFT_SHARE = 0.7
_NOBODY = SOMEBODY / 3


@dataclass(frozen=True)
class _Look:
    detail: Detail
    people: Tiles
    flaws: Tiles
    crisp: Tiles
    passed_through: Tiles
    now_s: float
    step_s: float

    @property
    def may_be_floor(self) -> Tiles:
        """A smooth one that is unevenly lit looks covered."""
        return np.asarray((self.flaws == 0) | (self.flaws == int(Flaw.COVERED)))


class SightWatch:
    """For one camera, and pictures of one size."""

    def __init__(self, first: Detail, now_s: float) -> None:
        self.grid = first.medium.shape
        self._believed, self._best_contrast, self._people, self._fullest = np.zeros(
            (4, *self.grid), np.float32
        )
        self._usual_grain = first.grain.copy()
        self._floor, self._walking, self._new_view = Floor(first), Walking(first), NewViewWatch(first, now_s)
        self._softness = Softness(first, now_s)
        self._before, self._before_s = first, now_s
        self._scenery = np.zeros(self.grid, np.float32)
        """The contrast that each tile has had while nobody was near."""
        self._most_believed: float | None = None
        """Since the last harder look."""
        self._entered_s = np.full(self.grid, -np.inf)
        self._vouched, self._walked_on = np.zeros((2, *self.grid), bool)

    def look(self, detail: Detail, cells: Cells, unmasked: Tiles, now_s: float, again: Recount) -> Sight:
        """`cells` hold nobody under a mask."""
        people, step_s = people_on(cells, self.grid), max(now_s - self._before_s, 0)
        self._softness.follow(detail, self._vouched, now_s)
        found, faded = self._flaws(detail) * (unmasked > 0), self._faded(detail, step_s)
        crisp = (found == 0) & (faded == 0)
        np.maximum(
            self._best_contrast, detail.contrast, out=self._best_contrast, where=crisp & (people > SOMEBODY)
        )
        self._entered_s[crisp & (people > 2 * SOMEBODY) & (self._people < SOMEBODY) & (step_s > 0)] = now_s
        look = _Look(detail, people, found, crisp, now_s - self._entered_s < _PASSING_S, now_s, step_s)
        explained = self._explained(look) | (unmasked == 0)
        if self._new_view.has_come(detail, people, self._believed, found == 0, unmasked, now_s):
            explained[:], self._scenery[:] = True, 0
            self._best_contrast, self._usual_grain = (
                detail.contrast * (people > SOMEBODY),
                detail.grain.copy(),
            )
        self._believe(look, explained)
        self._look_harder(look, unmasked, again)
        self._learn(look, unmasked)
        self._before, self._before_s, self._people = detail, now_s, people
        return Sight(people, self._believed - people, found, faded, self._softness.share)

    def count_anew(self, detail: Detail, before: Cells, after: Cells) -> None:
        """Another model takes over. It is believed only where the picture is as crisp as it was."""
        old, new = people_on(before, self.grid), people_on(after, self.grid)
        crisp = (self._flaws(detail) == 0) & (self._faded(detail, 0) == 0)
        missing = np.maximum(self._believed - np.maximum(old, new), 0)
        self._believed[crisp], self._people[crisp] = (new + missing)[crisp], new[crisp]

    def vouch_for(self, where: Tiles) -> None:
        """Somebody has seen that nothing hides these tiles. That holds for as long as they look the same."""
        self._believed[where], self._best_contrast[where] = self._people[where], 0
        self._usual_grain[where] = self._before.grain[where]
        self._floor.learn(self._before, where & (self._people < SOMEBODY))
        self._scenery[where] = 0
        self._vouched |= where
        self._most_believed = float(self._believed.sum())

    def _look_harder(self, look: _Look, unmasked: Tiles, again: Recount) -> None:
        """At the first picture, and before a large fall is believed. Whoever shows only then is hidden."""
        detail, most, believed = look.detail, self._most_believed, float(self._believed.sum())
        if most is None:
            veiled = again.in_smoke(detail, look.people, unmasked)
            np.maximum(self._believed, veiled, out=self._believed)
            self._best_contrast[veiled > 0] = 3 * detail.contrast[veiled > 0]
        elif believed >= min(_LEFT_SHARE * most, most - FEWEST_HIDDEN):
            self._most_believed = max(most, believed)
            return
        doubtful = (unmasked == 1) & ~self._floor.shows_itself(detail)
        coarse = again.in_coarse_pixels(look.people, doubtful)
        np.maximum(self._believed, coarse, out=self._believed)
        self._usual_grain[coarse > 0] = _SHARP_GRAIN
        self._most_believed = float(self._believed.sum())

    def _flaws(self, detail: Detail) -> Tiles:
        found = flaws(detail, self._before, self._scenery, self._softness.share)
        waived = (found > 0) & (self._vouched | (self._walked_on & (found == int(Flaw.COVERED))))
        if waived.any():
            found[waived & self._floor.shows_itself(detail)] = Flaw.NONE
        return found

    def _explained(self, look: _Look) -> Tiles:
        """Where as many are still about, the floor shows, or people are seen to walk off or through."""
        nearby = around(self._believed, _NEIGHBOURHOOD)
        explained = around(look.people, _NEIGHBOURHOOD) >= nearby
        if look.people.sum() < (1 - _WORTH_FOLLOWING) * self._believed.sum():
            followed = look.crisp & (look.people > SOMEBODY) & (self._people > SOMEBODY)
            explained |= (look.flaws == 0) & self._walking.near(
                self._before, look.detail, followed, look.now_s
            )
        # Where nearly all have been seen to leave, so have the rest.
        self._fullest = np.maximum(self._fullest * 0.5 ** (look.step_s / _FULLEST_HALF_LIFE_S), nearby)
        emptied = (
            self._floor.shows(look.detail) | look.passed_through | (nearby < _STRAGGLERS * self._fullest)
        )
        return np.asarray(explained | (look.may_be_floor & emptied))

    def _believe(self, look: _Look, explained: Tiles) -> None:
        people, believed = look.people, self._believed
        # Where most of a tile's people are still in plain sight, so is the tile.
        thinning = (look.crisp & (people > 0.5 * believed)) * _share_of(look.step_s, _THINNING_S)
        most = max(believed.sum(), people.sum())
        believed += (people - believed) * np.where(explained, 1, thinning)
        # Those who turn up elsewhere are no longer missing.
        gone = np.maximum(believed - people, 0)
        believed -= gone * min(max(believed.sum() - most, 0) / (gone.sum() + 1e-6), 1)

    def _learn(self, look: _Look, unmasked: Tiles) -> None:
        detail, people, believed = look.detail, look.people, self._believed
        empty = believed < _NOBODY
        followed = np.where(empty, 1, look.crisp * _share_of(look.step_s, _GRAIN_MEMORY_S))
        self._usual_grain += (detail.grain - self._usual_grain) * followed
        # Neither a cloth, nor smoke that builds slowly, must be learned as the floor.
        hidden = is_lost(float((believed - people).sum()), float(people.sum()))
        clear = (
            not hidden and believed[(people > SOMEBODY) & ~look.crisp].sum() <= _FADED_SHARE * people.sum()
        )
        bare = look.may_be_floor & empty & (people < _NOBODY) & (unmasked == 1)
        trusted = clear & ((look.flaws == 0) | ~self._floor.known)
        self._floor.learn(detail, bare & (trusted | look.passed_through))
        self._walked_on |= bare & look.passed_through
        deserted = most_around(people, _NEIGHBOURHOOD) < SOMEBODY
        memory_s = np.where(detail.medium > self._scenery, _SCENERY_LEARNED_S, _SCENERY_FORGOTTEN_S)
        self._scenery += (detail.medium - self._scenery) * deserted * -np.expm1(-look.step_s / memory_s)

    def _faded(self, detail: Detail, step_s: float) -> Tiles:
        self._best_contrast *= 0.5 ** (step_s / _CONTRAST_HALF_LIFE_S)
        grain = detail.grain / (self._usual_grain + 0.01)
        signs = {
            Flaw.NOISY: grain > 1 + _GRAIN_CHANGE,
            Flaw.BLURRED: grain < 1 - _GRAIN_CHANGE,
            Flaw.HAZY: detail.contrast < _CRISP * self._best_contrast,
        }
        return first_of(signs)


def _share_of(step_s: float, time_constant_s: float) -> float:
    return -math.expm1(-step_s / time_constant_s)
