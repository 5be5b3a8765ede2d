"""What a reading or an alarm is about."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

WHOLE_FRAME = "all"


class Sort(StrEnum):
    CAMERA = "camera"
    GROUP = "group"
    LINE = "line"
    """Its count is of those who are at it now."""
    OCCUPANCY = "occupancy"
    NODE = "node"
    PART = "part"
    """Of this program or computer, such as its disk."""


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    zone: str = WHOLE_FRAME
    node: str = ""
    """The other computer that counts it and judges its alarms, if one does."""
    sort: Sort = field(default=Sort.CAMERA, compare=False)
    """It plays no part in telling places apart: a venue's names all differ."""

    @classmethod
    def of_group(cls, name: str) -> Self:
        return cls(name, "total", sort=Sort.GROUP)

    @classmethod
    def of_occupancy(cls, name: str) -> Self:
        return cls(name, "inside", sort=Sort.OCCUPANCY)

    @property
    def whole(self) -> Self:
        return replace(self, zone=WHOLE_FRAME)

    @property
    def stored(self) -> dict[str, str]:
        """As the record and the messages name it."""
        return {"camera": self.full_name, "zone": self.zone}

    @property
    def full_name(self) -> str:
        return f"{self.node}/{self.name}" if self.node else self.name

    def as_recorded(self) -> Self:
        return replace(self, name=self.full_name, node="")

    def among(self, nodes: Collection[str]) -> Self:
        """For a place that was read from the record. A camera's own name may hold a slash too."""
        node, _, name = self.name.partition("/")
        return replace(self, name=name, node=node) if name and node in nodes else self

    def __str__(self) -> str:
        return self.full_name if self.zone == WHOLE_FRAME else f"{self.full_name} › {self.zone}"
