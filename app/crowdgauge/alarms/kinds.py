"""The kinds of alarm, and all that the rest of the program needs to know of each."""

import re
from enum import StrEnum
from typing import NamedTuple, Self

from crowdgauge.readings import Level


class Traits(NamedTuple):
    title: str = ""
    graded: bool = False
    """It says that a crowd is in danger, and has a level. Others stand while something is unknown."""
    of_places: bool = False
    """It is about a place that has readings."""
    published: bool = True
    """A node tells its watchers of it."""


class Kind(StrEnum):
    CROWD = "crowd"
    JAM = "jam"
    WRONG_WAY = "wrong_way"
    SURGE = "surge"
    SIGHT = "sight"
    CONTACT = "contact"
    """With a watched node, or with the broker."""
    FAULT = "fault"
    """Of this computer."""
    TEST = "test"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """A later release's kind is an alarm all the same, and keeps its name."""
        if not (isinstance(value, str) and re.fullmatch(r"[a-z][\w -]{0,39}", value)):
            return None
        kind = str.__new__(cls, value)
        kind._name_ = kind._value_ = value
        return kind

    @property
    def traits(self) -> Traits:
        return _TRAITS.get(self, Traits())

    def headline(self, level: Level | None = None) -> str:
        word = self.traits.title or (level if level and self.traits.graded else self)
        return word.replace("_", " ").capitalize()


_TRAITS = {
    Kind.CROWD: Traits(graded=True, of_places=True),
    Kind.JAM: Traits("Jam", graded=True, of_places=True),
    Kind.WRONG_WAY: Traits("Wrong way", graded=True, of_places=True),
    Kind.SURGE: Traits("Surge", graded=True, of_places=True),
    Kind.SIGHT: Traits("Lost sight", of_places=True),
    Kind.CONTACT: Traits("Lost contact", published=False),
}
