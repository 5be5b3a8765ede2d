"""A whole fine-tuning: plan, learn, export, and judge what was exported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import cv2

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import MeasuredError, TrainingData
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.files import write_whole
from crowdgauge_engine.frames import read_image
from crowdgauge_engine.network.weights import from_bundle
from crowdgauge_training.evaluation import Evaluation, Verdict, evaluate, evenly
from crowdgauge_training.labels.image import LabelledImage
from crowdgauge_training.learning.bundling import with_int8_if_faithful
from crowdgauge_training.learning.corpus import at_working_size
from crowdgauge_training.learning.export import to_onnx
from crowdgauge_training.learning.processes import joined_process
from crowdgauge_training.tuning.loop import Settings, tune

_LINE_EVERY_STEPS = 10
_CALIBRATION_FRAMES, _CALIBRATION_CROWDS = 24, 8


@dataclass(frozen=True)
class Job:
    parent: Bundle
    to_learn: Sequence[LabelledImage]
    held_out: Sequence[LabelledImage]
    before: Evaluation
    terms: str
    scale: float
    steps: int | None
    seed: int
    out: Path


def run(job: Job, say: Callable[[str], None], on_steps: Callable[[int, int, float], None]) -> Verdict:
    """Nothing is written until the very end, and then whole."""
    cv2.setNumThreads(1)  # Crops are too small to share among threads, and PyTorch wants the cores.
    old, settings = job.parent.card, Settings(steps=job.steps or Settings.steps)
    sizes = old.working_sizes.model_copy(update={"scale": job.scale})
    pictures, held_out = (
        [at_working_size(read_image(image.path), image.heads_xy, sizes) for image in images]
        for images in (job.to_learn, job.held_out)
    )
    losses: list[float] = []

    def on_step(step: int, loss: float) -> None:
        losses.append(loss)
        if step % _LINE_EVERY_STEPS == 0 or step == settings.steps:
            on_steps(step, settings.steps, sum(losses) / len(losses))
            losses.clear()

    network = from_bundle(job.parent)
    with joined_process() as process:
        crowds = tune(network, pictures, settings, process, job.seed, on_step)

    say("Exporting the model, and measuring it.")
    card = old.model_copy(
        update={
            "name": job.out.stem,
            "working_sizes": sizes,
            "training": f"{old.training}; then fine-tuned, {settings.steps} steps, seed {job.seed}",
            "training_data": (
                *old.training_data,
                TrainingData(name="a venue's frames", images=len(pictures), terms=job.terms),
            ),
            "learned_images": (*old.learned_images, *(image.digest() for image in job.to_learn)),
            "int8_count_change": None,
        }
    )
    bundle = Bundle(card, to_onnx(network, job.parent))
    if old.int8_count_change is not None:
        frames = [each.frame_bgr for each in evenly(pictures, _CALIBRATION_FRAMES)]
        bundle = with_int8_if_faithful(
            bundle, frames + crowds[:_CALIBRATION_CROWDS], frames + [each.frame_bgr for each in held_out], say
        )
    after = evaluate(Counter.on_cpu(bundle), job.held_out, just_trained=True)
    measured = (MeasuredError(data="the venue's held-out frames", **after.for_card()),)
    if job.out.exists():
        spares = (job.out.with_stem(f"{job.out.stem}-earlier-{number}") for number in count(1))
        write_whole(spare := next(path for path in spares if not path.exists()), [job.out.read_bytes()])
        say(f"The model that was there is now {spare}.")
    replace(bundle, card=bundle.card.model_copy(update={"measured_errors": measured})).save(job.out)
    return Verdict(
        before=job.before, after=after, path=str(job.out), scale=job.scale, trained_on=len(pictures)
    )
