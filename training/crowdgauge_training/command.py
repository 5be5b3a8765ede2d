"""The `train` command. It imports torch only once it runs."""

import os
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from crowdgauge_engine.bundle import SUFFIX, load_bundle
from crowdgauge_engine.errors import UserError
from crowdgauge_training.labels import require_sets
from crowdgauge_training.labels.image import EmptyScenes
from crowdgauge_training.recipes import RECIPES


def require_training_packages(*, measuring: bool = True) -> None:
    if not all(map(find_spec, ["torch", "timm", "tensorboard", "onnxscript", *["nncf"] * measuring])):
        raise UserError('Training needs more packages: run pip install ".[train]" in the Crowdgauge folder.')


BoxesAreHeads = Annotated[
    bool, typer.Option("--boxes-are-heads", help="Take the middle of each labelled box as a head.")
]


def train(
    data: Annotated[list[Path], typer.Argument(help="Folders of labelled images.")],
    recipe: Annotated[str, typer.Option(help=f"One of {', '.join(RECIPES)}.")] = "haf-lite",
    out: Annotated[Path | None, typer.Option(help="The model to write.", show_default="in --run-dir")] = None,
    run_dir: Annotated[
        Path | None, typer.Option(help="For checkpoints and curves.", show_default="runs/RECIPE")
    ] = None,
    validation: Annotated[
        list[Path] | None, typer.Option(help="Labelled images that only choose the checkpoint. Repeatable.")
    ] = None,
    partly_labelled: Annotated[
        list[Path] | None, typer.Option(help="The same, where some people have no label. Repeatable.")
    ] = None,
    empty: Annotated[
        list[Path] | None, typer.Option(help="A folder of pictures with nobody in them. Repeatable.")
    ] = None,
    empty_terms: Annotated[str, typer.Option(help="Their credit and terms, for the card.")] = "not stated",
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="NAME|PATH", help="A model to go on from.", show_default="pretrained weights"
        ),
    ] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="A model to learn from, beside the labels.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, show_default="the recipe's")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    boxes_are_heads: BoxesAreHeads = False,
    folds: Annotated[
        int | None,
        typer.Option(min=2, help="Cross-validate: train this many models, and print their errors."),
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.01, help="Stop after training for so long. It needs no OpenVINO.")
    ] = None,
    unfinished: Annotated[
        Path | None,
        typer.Option("--finish", help="Train nothing: give a model from --minutes its INT8 form and errors."),
    ] = None,
    download: Annotated[
        bool, typer.Option("--download", help="Let it fetch the pretrained weights from Hugging Face.")
    ] = False,
) -> None:
    """Train a model and export it. The same command again resumes an interrupted run."""
    if recipe not in RECIPES:
        raise UserError(f"There is no recipe “{recipe}”: choose from {', '.join(RECIPES)}.")
    require_training_packages(measuring=minutes is None)
    if minutes and (folds or "WORLD_SIZE" in os.environ):
        raise UserError("--minutes is for one run in one process.")
    if unfinished and (minutes or folds):
        raise UserError("--finish trains nothing, and so takes neither --minutes nor --folds.")
    given = unfinished or start
    parent = load_bundle(given) if given else None
    if parent and parent.card.architecture != RECIPES[recipe].architecture:
        raise UserError(f"Model {given} is a {parent.card.architecture}, which that recipe does not train.")
    if RECIPES[recipe].pruned_to and not parent:
        raise UserError("That recipe prunes a model: name it with --from.")
    if folds and out:
        raise UserError("--folds writes a model for each fold into --run-dir, and so takes no --out.")
    if folds and "WORLD_SIZE" in os.environ:
        raise UserError("--folds runs in one process: start it without torchrun.")
    run_dir = run_dir or Path("runs", recipe)
    out = out or run_dir / f"my-{recipe}{SUFFIX}"
    if out.is_dir():
        raise UserError(f"{out} is a folder, and --out names the model's file.")
    for folder in (run_dir, out.parent):
        folder.mkdir(parents=True, exist_ok=True)

    if not download:
        os.environ["HF_HUB_OFFLINE"] = "1"  # Read once, when timm is imported.

    from crowdgauge_training.learning.run import Job, cross_validate, finish, run

    settings = replace(RECIPES[recipe], steps=steps or RECIPES[recipe].steps)
    scenes = EmptyScenes(empty, empty_terms) if empty else None
    sets = [found for folder in data for found in require_sets(folder, boxes_are_heads)]
    for folders, partly in ((validation, False), (partly_labelled, True)):
        sets += [
            replace(found, split="validation", partly_labelled=partly)
            for folder in folders or ()
            for found in require_sets(folder, boxes_are_heads)
            if found.split != "test"
        ]
    job = Job(
        sets, scenes, recipe, settings, seed, run_dir, out, parent, load_bundle(teacher) if teacher else None
    )
    job = replace(job, for_s=minutes and 60 * minutes)
    if folds:
        cross_validate(job, folds)
    elif finish(job, parent) if unfinished and parent else run(job):
        print(out)
