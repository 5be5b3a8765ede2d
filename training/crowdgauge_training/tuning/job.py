"""Settles what a fine-tuning learns from and is judged by. Without torch, a mistake is told at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import TrainingData
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError
from crowdgauge_training import labels
from crowdgauge_training.evaluation import Evaluation, evaluate
from crowdgauge_training.labels.image import LabelledImage
from crowdgauge_training.tuning import model_labels, plan
from crowdgauge_training.tuning.model_labels import ModelLabelled


@dataclass(frozen=True)
class Job:
    parent: Bundle
    labelled: Sequence[LabelledImage]
    model_labelled: Sequence[ModelLabelled]
    held_out: Sequence[Path]
    judge: Callable[[Counter], Evaluation]
    """On those."""
    before: Evaluation
    credits: tuple[TrainingData, ...]
    scale: float


def planned(
    data: Path,
    parent: Bundle,
    rival: Counter,
    teacher: Bundle | None,
    scale: float | None,
    say: Callable[[str], None],
    boxes_are_heads: bool = False,
) -> Job:
    """With a teacher, labels judge the result if there are enough of them, and else the teacher does."""
    found = (labels.find_sets if teacher else labels.require_sets)(data, boxes_are_heads=boxes_are_heads)
    sets = [each for each in found if each.split != "test"]
    if found and not sets:
        raise UserError(
            f"{data} holds only test images, which are never learned from: rename it if they are not."
        )
    images, learned = (
        [each for one in sets for each in one.images],
        {*parent.card.learned_images, *rival.card.learned_images},
    )
    labelled, held_out = (
        plan.split(images, learned) if not teacher or len(images) >= plan.MIN_FRAMES else (images, [])
    )
    counter = Counter.on_cpu(parent)
    for note in [note for one in sets for note in one.notes] + (
        evaluate(counter, images).notes if images else []
    ):
        say(note)
    scale = scale or (
        plan.best_scale(counter, labelled) if held_out else rival.scale or parent.card.working_sizes.scale
    )
    terms = "; ".join(dict.fromkeys(each.terms for each in sets))
    credits = [TrainingData(name="a venue's frames", images=len(labelled), terms=terms)] * bool(labelled)
    judge: Callable[[Counter], Evaluation] = partial(evaluate, images=held_out, just_trained=True)
    maps, judged_on = [], [each.path for each in held_out]
    if teacher:
        say(f"Having {teacher.card.name} label the frames.")
        maps = model_labels.label(data, images, Counter.on_cpu(teacher), scale)
        if not held_out:
            maps, kept = model_labels.split(maps, learned)
            judge = partial(model_labels.agreement, frames=kept, teacher=teacher.card.name)
            judged_on = [each.path for each in kept]
        terms = f"model-labelled by {teacher.card.name} {teacher.digest()[:12]}"
        credits += [
            *teacher.card.training_data,
            TrainingData(name="a venue's frames", images=len(maps), terms=terms),
        ] * bool(maps)
    frames = len(labelled) + len(maps)
    say(f"Learning from {frames} frames at scale {scale:g}; {len(judged_on)} are held out to judge by.")
    return Job(parent, labelled, maps, judged_on, judge, judge(rival), tuple(credits), scale)
