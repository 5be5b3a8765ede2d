"""Opening hours, in the computer's local time."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator

from crowdgauge.venue.fields import Settings

_TIME = r"([01]?\d|2[0-4])[:.]([0-5]\d)"
_DAY_MINUTES = 24 * 60


def _periods(text: str) -> list[tuple[int, int]]:
    """Minutes from that day's midnight. A period that ends no later than it starts ends on the next day."""
    periods = []
    for part in filter(str.strip, text.split(",")):
        if not (found := re.fullmatch(rf"\s*{_TIME}\s*[-–]\s*{_TIME}\s*", part)):
            raise ValueError("write the hours as 18:00-02:00, with a comma between periods")
        start, end = (60 * int(found[k]) + int(found[k + 1]) for k in (1, 3))
        periods.append((start, end if end > start else end + _DAY_MINUTES))
    return periods


def _readable(text: str) -> str:
    _periods(text)
    return text.strip()


_Periods = Annotated[str, AfterValidator(_readable)]


class Hours(Settings):
    """A day that is left out is closed. With no day at all, the venue is always open."""

    mon: _Periods = ""
    tue: _Periods = ""
    wed: _Periods = ""
    thu: _Periods = ""
    fri: _Periods = ""
    sat: _Periods = ""
    sun: _Periods = ""

    def open_at(self, local: datetime) -> bool:
        days = list(dict(self).values())
        return not any(days) or any(
            start <= 60 * local.hour + local.minute + back * _DAY_MINUTES < end
            for back in (0, 1)
            for start, end in _periods(days[local.weekday() - back])
        )
