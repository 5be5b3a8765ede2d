"""A whole training run: load, train with progress and curves, export."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import cv2
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from torch.utils.tensorboard import SummaryWriter

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import Card
from crowdgauge_training.labels.image import EmptyScenes, LabelledSet
from crowdgauge_training.learning.batches import calibration_frames
from crowdgauge_training.learning.checkpoints import RunFolder
from crowdgauge_training.learning.corpus import HELD_OUT, Corpus, load_corpus
from crowdgauge_training.learning.equalising import equalise
from crowdgauge_training.learning.folds import split_off
from crowdgauge_training.learning.processes import joined_process
from crowdgauge_training.learning.trainer import Trainer, starting_network
from crowdgauge_training.recipes import Recipe

_LINE_EVERY_STEPS = 100


@dataclass(frozen=True)
class Job:
    data: Sequence[LabelledSet]
    empty: EmptyScenes | None
    recipe_name: str
    recipe: Recipe
    seed: int
    run_dir: Path
    out: Path
    parent: Bundle | None = None
    teacher: Bundle | None = None
    for_s: float | None = None
    """It stops after so long. A model that it ends before then is left for `finish`."""


def run(job: Job) -> Card | None:
    """The card of the model that it wrote; None if it wrote none."""
    cv2.setNumThreads(1)  # Crops are too small to share among threads, and PyTorch wants the cores.
    with joined_process() as process:
        console = _console(quiet=not process.leads)
        say: Callable[[str], None] = console.print
        network = starting_network(job.recipe, job.seed, job.parent)
        corpus = load_corpus(job.data, job.empty, job.recipe, say)
        # The number of steps may change, so that a run can be lengthened or cut short.
        identity = {
            "seed": job.seed,
            "data set": corpus.fingerprint(),
            "recipe": asdict(job.recipe) | {"steps": 0},
            "model to start from": job.parent and job.parent.digest(),
            "teacher": job.teacher and job.teacher.digest(),
        }
        folder = RunFolder(job.run_dir, identity)
        trainer = Trainer(job.recipe, corpus, folder, process, job.seed, network, job.teacher)
        hardware = f"{process.count} × {process.device.type}, {str(process.precision).removeprefix('torch.')}"
        say(f"{len(corpus.crowds)} images to train on, {len(corpus.validation)} to validate on; {hardware}.")
        if trainer.step:
            say(f"Resuming after step {trainer.step}.")
        if not process.leads:
            for _ in trainer.steps():
                pass
            return None
        _train_with_progress(trainer, job, console)

    if trainer.step < job.recipe.all_steps:
        say(f"Saved at step {trainer.step} of {job.recipe.all_steps}. The same command goes on from there.")
        return None

    taught = f", taught by {job.teacher.card.name} {job.teacher.digest()[:12]}" if job.teacher else ""
    training = f"recipe {job.recipe_name}, {trainer.step} steps, seed {job.seed}{taught}; {hardware}"
    inherited = [data for model in (job.parent, job.teacher) if model for data in model.card.training_data]
    card = Card(
        name=job.out.stem,
        architecture=job.recipe.architecture,
        training=f"{job.parent.card.training}; then {training}" if job.parent else training,
        training_data=tuple(dict.fromkeys([*inherited, *corpus.credits])),
        learned_coloured_light=job.recipe.variety is not None,
    )
    from crowdgauge_training.learning.export import to_onnx  # It takes seconds to import.

    say("Exporting the checkpoint that validated best.")
    network.load_state_dict(folder.load_best())
    equalise(network, calibration_frames(corpus, job.recipe))
    bundle = Bundle(card, to_onnx(network, job.parent))
    if job.for_s is not None:
        say("It has no INT8 form and no measured errors yet: give it to --finish.")
        bundle.save(job.out)
        return card
    return _finish(job, bundle, corpus, say)


def finish(job: Job, unfinished: Bundle) -> Card:
    """For a model from a run with a time limit."""
    say = _console(quiet=False).print
    bare = Bundle(
        unfinished.card.model_copy(update={"name": job.out.stem, "int8_count_change": None}),
        unfinished.network_onnx,
    )
    return _finish(job, bare, load_corpus(job.data, job.empty, job.recipe, say), say)


def _finish(job: Job, bundle: Bundle, corpus: Corpus, say: Callable[[str], None]) -> Card:
    from crowdgauge_training.learning.bundling import (
        finished,  # A machine that only trains needs no OpenVINO.
    )

    bundle = finished(bundle, corpus, job.recipe, say)
    bundle.save(job.out)
    return bundle.card


def _console(quiet: bool) -> Console:
    return Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)


def cross_validate(job: Job, folds: int) -> None:
    """As the paper scores UCF_CC_50: each image is counted by a model that has not learned from it."""
    errors = []
    for fold in range(folds):
        folder = job.run_dir / f"fold-{fold + 1}"
        folder.mkdir(exist_ok=True)
        sets = split_off(job.data, fold, folds, job.seed)
        card = run(replace(job, data=sets, run_dir=folder, out=folder / job.out.name))
        assert card is not None
        errors.append(error := card.measured_errors[-1])
        print(f"Fold {fold + 1}: {error.images} images, MAE {error.mae:.1f}, RMSE {error.rmse:.1f}")
    images = sum(each.images for each in errors)
    mae = sum(each.mae * each.images for each in errors) / images
    rmse = math.sqrt(sum(each.rmse**2 * each.images for each in errors) / images)
    print(f"All folds: {images} images, MAE {mae:.1f}, RMSE {rmse:.1f}")


def _train_with_progress(trainer: Trainer, job: Job, console: Console) -> None:
    curves = SummaryWriter(job.run_dir / "curves", purge_step=trainer.step + 1)
    with curves, Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as progress:
        task = progress.add_task("Training", total=job.recipe.all_steps, completed=trainer.step)
        losses = []
        for result in trainer.steps(job.for_s or math.inf):
            progress.advance(task)
            losses.append(result.loss)
            curves.add_scalar("train/loss", result.loss, result.step)
            curves.add_scalar("train/rate", result.rate, result.step)
            if result.validation or result.step % _LINE_EVERY_STEPS == 0:
                console.print(
                    f"Step {result.step}/{job.recipe.all_steps}: loss {sum(losses) / len(losses):.3f}"
                )
                for group, validation in result.validation.items():
                    figures = asdict(validation).items()
                    for name, value in figures:
                        curves.add_scalar(
                            f"{'validation' if group == HELD_OUT else group}/{name}", value, result.step
                        )
                    console.print(
                        f"  {group}: " + ", ".join(f"{name} {value:.2f}" for name, value in figures)
                    )
                losses.clear()
