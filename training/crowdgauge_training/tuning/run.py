"""A whole fine-tuning: plan, learn, export, and judge what was exported."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

import cv2

from crowdgauge_engine.bundle import CAREFUL_MODEL, Bundle
from crowdgauge_engine.card import FORMAT_VERSION, MeasuredError
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.files import write_whole
from crowdgauge_engine.frames import Frame, read_image, resize, size_wh
from crowdgauge_engine.network.weights import from_bundle
from crowdgauge_training.evaluation import Verdict, evenly
from crowdgauge_training.labels.image import digest_of
from crowdgauge_training.learning.bundling import with_int8_if_faithful
from crowdgauge_training.learning.corpus import Picture, at_working_size
from crowdgauge_training.learning.export import to_onnx
from crowdgauge_training.learning.processes import joined_process
from crowdgauge_training.tuning.job import Job
from crowdgauge_training.tuning.loop import FOR_DINO, FOR_MAPS, Mapped, Settings, tune

_LINE_EVERY_STEPS = 10
_CALIBRATION_FRAMES, _CALIBRATION_CROWDS = 24, 8


def run(
    job: Job,
    steps: int | None,
    seed: int,
    out: Path,
    say: Callable[[str], None],
    on_steps: Callable[[int, int, float], None],
) -> Verdict:
    """Nothing is written until the very end, and then whole."""
    cv2.setNumThreads(1)  # Crops are too small to share among threads, and PyTorch wants the cores.
    old = job.parent.card
    settings = FOR_DINO if old.architecture == CAREFUL_MODEL else Settings() if job.labelled else FOR_MAPS
    settings = replace(settings, steps=steps or settings.steps)
    sizes = old.working_sizes.model_copy(update={"scale": job.scale})

    def working(path: Path) -> Frame:
        return resize(frame_bgr := read_image(path), sizes.fit(size_wh(frame_bgr)))

    pictures = [at_working_size(read_image(each.path), each.heads_xy, sizes) for each in job.labelled]
    mapped = [Mapped(working(each.path), each.cells) for each in job.model_labelled]
    learned: list[Picture | Mapped] = [*pictures, *mapped]
    losses: list[float] = []

    def on_step(step: int, loss: float) -> None:
        losses.append(loss)
        if step % _LINE_EVERY_STEPS == 0 or step == settings.steps:
            on_steps(step, settings.steps, sum(losses) / len(losses))
            losses.clear()

    network = from_bundle(job.parent)
    with joined_process() as process:
        crowds = tune(network, pictures, mapped, settings, process, seed, on_step)

    say("Exporting the model, and measuring it.")
    paths = [each.path for each in job.labelled] + [each.path for each in job.model_labelled]
    card = old.model_copy(
        update={
            "format_version": FORMAT_VERSION,
            "name": out.stem,
            "working_sizes": sizes,
            "training": f"{old.training}; then fine-tuned, {settings.steps} steps, seed {seed}",
            "training_data": tuple(dict.fromkeys([*old.training_data, *job.credits])),
            "learned_images": (*old.learned_images, *map(digest_of, paths)),
            "int8_count_change": None,
        }
    )
    bundle = Bundle(card, to_onnx(network, job.parent))
    if old.int8_count_change is not None:
        frames = [each.frame_bgr for each in evenly(learned, _CALIBRATION_FRAMES)]
        bundle = with_int8_if_faithful(
            bundle, frames + crowds[:_CALIBRATION_CROWDS], [*frames, *map(working, job.held_out)], say
        )
    after = job.judge(Counter.on_cpu(bundle))
    data = "the venue's held-out frames" + ", model-labelled" * bool(after.labelled_by)
    measured = (MeasuredError(data=data, **after.for_card()),)
    if out.exists():
        spares = (out.with_stem(f"{out.stem}-earlier-{number}") for number in count(1))
        write_whole(spare := next(path for path in spares if not path.exists()), [out.read_bytes()])
        say(f"The model that was there is now {spare}.")
    replace(bundle, card=bundle.card.model_copy(update={"measured_errors": measured})).save(out)
    return Verdict(before=job.before, after=after, path=str(out), scale=job.scale, trained_on=len(learned))
