"""How far a counter's counts are from labelled ones."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, computed_field

from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import read_image, size_wh
from crowdgauge_training.labels.fit import FitCheck
from crowdgauge_training.labels.image import LabelledImage, Points
from crowdgauge_training.labels.proposals import are_proposals

FEW_FRAMES = 30
FEWEST_TO_VERIFY = 5
_SURE_WITHIN = 0.1
"""Of the crowd. An error that is less sure than this says too little."""
_HALF_A_PERSON = 0.5
_NEVER_ALL_RIGHT = 10
_NEAR = 0.03
"""Of a picture's longer side: about a head and a half in an elevated view."""
_WORTHWHILE = 0.9
"""Of the error before: a smaller gain on a few frames is chance."""


class FrameResult(BaseModel):
    image: str
    labelled: int
    counted: float
    learned: bool = False
    """The model was trained on it, so it flatters."""
    uncorrected: bool = False
    """Its labels are what a model proposed."""
    in_range: bool | None = None
    """Whether the range on the model's card holds the labelled count."""

    @property
    def error(self) -> float:
        """Below zero, the model misses people."""
        return self.counted - self.labelled


class Evaluation(BaseModel):
    model: str
    fingerprint: str
    """Of the weights and the scale."""
    points_outside: int = 0
    """Labels beyond the edge of their image. They are counted, as in published figures."""
    labelled_by: str | None = None
    """The model whose counts stand in for labels, if one's do."""
    notes: list[str] = []
    frames: list[FrameResult]

    def _errors(self) -> Any:
        return np.array([frame.error for frame in self.frames])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def images(self) -> int:
        return len(self.frames)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mae(self) -> float:
        return float(np.abs(self._errors()).mean())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.square(self._errors()).mean()))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def bias(self) -> float:
        return float(self._errors().mean())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mean_labelled(self) -> float:
        return float(np.mean([frame.labelled for frame in self.frames]))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def r2(self) -> float | None:
        """None where every frame has the same number of people."""
        variance = float(np.var([frame.labelled for frame in self.frames]))
        return 1 - float(np.square(self._errors()).mean()) / variance if variance else None

    def worst(self, how_many: int = 5) -> list[FrameResult]:
        return sorted(self.frames, key=lambda frame: -abs(frame.error))[:how_many]

    def unlearned(self) -> Self:
        return self.model_copy(update={"frames": [frame for frame in self.frames if not frame.learned]})

    @property
    def judges_itself(self) -> bool:
        """With a few people in view the model may really be right every time. With more it never is."""
        full = [frame.uncorrected for frame in self.frames if frame.labelled >= _NEVER_ALL_RIGHT]
        return sum(full) > len(full) / 2

    def for_card(self) -> dict[str, Any]:
        return {key: round(getattr(self, key), 2) for key in ("images", "mae", "rmse", "bias")}

    def figures(self) -> str:
        r2 = "undefined" if self.r2 is None else f"{self.r2:.2f}"
        return f"MAE {self.mae:.2f}, RMSE {self.rmse:.2f}, bias {self.bias:+.2f}, R² {r2}"

    def margin(self) -> float:
        """How far the MAE could be off on more frames like these, with 95% confidence."""
        from scipy.special import stdtrit  # Here, as it takes a while.

        number = len(self.frames)
        return float(stdtrit(number - 1, 0.975) * np.abs(self._errors()).std(ddof=1) / math.sqrt(number))

    def why_inconclusive(self) -> str | None:
        """None where this is evidence enough to call a camera verified."""
        if self.labelled_by:
            return "Two models can agree and both be wrong: label some frames, and press Measure."
        if self.judges_itself:
            return "Correct the proposed points before you confirm a frame."
        if self.images < FEWEST_TO_VERIFY:
            return f"Confirm at least {FEWEST_TO_VERIFY} frames that this model has not learned from."
        if self.mean_labelled < 1:
            return "Confirm frames with people in them: an empty view does not show that people are found."
        if self.margin() > max(_SURE_WITHIN * self.mean_labelled, 1):
            return f"Its error is known only to within {self.margin():.0f} people: confirm more frames."
        return None

    def caveats(self) -> list[str]:
        number, said = len(self.frames), []
        if self.labelled_by:
            said.append(
                f"The frames are model-labelled, by {self.labelled_by}: this is agreement, not accuracy."
            )
        if learned := sum(frame.learned for frame in self.frames):
            said.append(f"The model was trained on {learned} of these {number} frames, so they flatter it.")
        if self.judges_itself:
            said.append(
                "Most labels are a model’s proposals, uncorrected, so this says nothing of the true error."
            )
        if number < FEW_FRAMES and np.abs(self._errors()).std() < 0.05:
            said.append(f"So few frames ({number}) say little about the others.")
        elif number < FEW_FRAMES:
            margin = self.margin()
            said.append(
                f"{number} frames are few: on more like them the MAE could be anything from "
                f"{max(self.mae - margin, 0):.1f} to {self.mae + margin:.1f}."
            )
        most = max(frame.labelled for frame in self.frames)
        return [*said, f"No frame had more than {most} people, so nothing is measured of a fuller place."]


class Verdict(BaseModel):
    """On frames that neither model has learned from."""

    before: Evaluation
    after: Evaluation
    path: str
    scale: float
    trained_on: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recommended(self) -> bool:
        pairs = zip(self.before.frames, self.after.frames, strict=True)
        worse = sum(abs(new.error) > abs(old.error) + _HALF_A_PERSON for old, new in pairs)
        return bool(self.after.mae < _WORTHWHILE * self.before.mae and worse <= self.after.images / 2)

    def advice(self) -> str:
        measure = f"difference from {self.after.labelled_by}" if self.after.labelled_by else "error"
        change = f"the mean {measure} went from {self.before.mae:.1f} to {self.after.mae:.1f} people"
        if self.recommended:
            return f"Recommended: {change}."
        return f"Not recommended: {change}, which is no clear gain. Keep {self.before.model}."


def evaluate(
    counter: Counter,
    images: Iterable[LabelledImage],
    scale: float | None = None,
    *,
    just_trained: bool = False,
    proposer: Counter | None = None,
) -> Evaluation:
    """A model that was just trained may be too poor to tell whether the labels lie on heads.

    `proposer` is the model from whose proposals the labelling started.
    """
    frames, fit, learned = [], FitCheck(), set(counter.card.learned_images)
    for image in images:
        frame_bgr = read_image(image.path)
        density = counter.density(frame_bgr, scale)
        fit.add(image, size_wh(frame_bgr), density)
        seen = bool(learned) and image.digest() in learned
        maps = [density, *([proposer.density(frame_bgr, scale)] if proposer else [])]
        reach = counter.card.count_range.reach(density.count) if counter.card.count_range else None
        frames.append(
            FrameResult(
                image=str(image.path),
                labelled=len(image.heads_xy),
                counted=density.count,
                learned=seen,
                uncorrected=any(are_proposals(image.heads_xy, each, size_wh(frame_bgr)) for each in maps),
                in_range=None if reach is None else abs(density.count - len(image.heads_xy)) <= reach,
            )
        )
    return Evaluation(
        model=counter.card.name,
        fingerprint=counter.fingerprint(scale),
        points_outside=len(fit.outside),
        notes=fit.notes(trust_the_model=not just_trained),
        frames=frames,
    )


def near_labels(heads_xy: Points, frame_wh: tuple[int, int], grid: tuple[int, ...]) -> NDArray[np.bool_]:
    """Which cells of a density map, of that many rows and columns, lie near a labelled head."""
    down, across = (
        (np.arange(cells) + 0.5) * side / cells for cells, side in zip(grid, frame_wh[::-1], strict=True)
    )
    distances = np.hypot(across[None, :, None] - heads_xy[:, 0], down[:, None, None] - heads_xy[:, 1])
    return np.asarray((distances <= _NEAR * max(frame_wh)).any(axis=2))


def evenly(items: Sequence[Any], how_many: int) -> list[Any]:
    """From the middles of equal stretches."""
    how_many = min(how_many, len(items))
    return [items[int((k + 0.5) * len(items) / how_many)] for k in range(how_many)]
