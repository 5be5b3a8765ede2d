"""The kinds of value in a venue's settings."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from crowdgauge.capture.login import VARIABLE_PREFIX
from crowdgauge.measuring.geometry import Polygon, area, crosses_itself
from crowdgauge.readings import Steps
from crowdgauge_engine.errors import UserError, first_mistake

MAX_NAME_LENGTH = 60
_MIN_OUTLINE_SHARE = 1e-4


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """From values that a user has entered, by their names in the code."""
        try:
            return cls.model_validate(values, by_name=True)
        except ValidationError as error:
            mistake = first_mistake(error)
            raise UserError(f"{mistake[0].upper()}{mistake[1:]}.") from None

    def changed(self, **changes: Any) -> Self:
        return self.checked(**dict(self) | changes)


def require_distinct(names: Iterable[str], what: str) -> None:
    """Without regard to case or to how an accent is encoded, as some file systems compare names."""
    seen = set()
    for name in names:
        key = unicodedata.normalize("NFC", name).casefold()
        if key in seen:
            raise ValueError(f"two {what} are named “{name}”")
        seen.add(key)


def _one_line(name: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in name):
        raise ValueError("it must not hold line breaks or control characters")
    return name


def _ours(variable: str) -> str:
    """Or a venue file from elsewhere could send any secret of this computer to a host that it names."""
    if not (variable.startswith(VARIABLE_PREFIX) and variable.isidentifier()):
        raise ValueError(f"the variable's name must start with {VARIABLE_PREFIX}, and hold no spaces")
    return variable


def _encloses_something(polygon: Polygon) -> Polygon:
    if crosses_itself(polygon):
        raise ValueError("its outline crosses itself")
    if area(polygon) < _MIN_OUTLINE_SHARE:
        raise ValueError("it encloses no area")
    return polygon


def _in_order(steps: Steps) -> Steps:
    if not steps[0] < steps[1] < steps[2]:
        raise ValueError("busy, warning and critical must rise in that order")
    return steps


def ratio_of(aspect: str) -> float:
    sides = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*[:/x×]\s*(\d+(?:\.\d+)?)\s*", aspect)
    if not (sides and 0 < float(sides[2]) / 5 <= float(sides[1]) <= 5 * float(sides[2])):
        raise ValueError('write it as width to height, such as "16:9", and between 1:5 and 5:1')
    return float(sides[1]) / float(sides[2])


def _fingerprint(text: str) -> str:
    digits = re.sub(r"(?i)^.*=|^\s*sha-?256|[\s:]", "", text)
    if not re.fullmatch(r"[0-9a-fA-F]{64}", digits):
        raise ValueError("give the certificate's SHA-256 fingerprint, of 64 hexadecimal digits")
    return bytes.fromhex(digits).hex(":").upper()


Aspect = Annotated[str, AfterValidator(lambda text: ratio_of(text) and text.strip())]
Fingerprint = Annotated[str, AfterValidator(_fingerprint)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH),
    AfterValidator(_one_line),
]
CameraName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=101)]
"""Its name, or node/name for one of a watched node."""
Variable = Annotated[str, AfterValidator(_ours)]
Fraction = Annotated[float, Field(ge=0, le=1, strict=True)]
Outline = Annotated[
    tuple[tuple[Fraction, Fraction], ...],
    Field(min_length=3, max_length=200),
    AfterValidator(_encloses_something),
]
_Positive = Annotated[float, Field(gt=0, le=100_000, strict=True)]
_PerSquareMetre = Annotated[float, Field(gt=0, le=12, strict=True)]
"""No crowd is denser, so a higher limit would never be reached."""
DensitySteps = Annotated[tuple[_PerSquareMetre, _PerSquareMetre, _PerSquareMetre], AfterValidator(_in_order)]
RateSteps = Annotated[tuple[_Positive, _Positive, _Positive], AfterValidator(_in_order)]
Capacity = Annotated[int, Field(gt=0, strict=True)]
