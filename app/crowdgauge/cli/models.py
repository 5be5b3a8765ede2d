"""`crowdgauge evaluate` and `crowdgauge card`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from crowdgauge.cli import options
from crowdgauge.cli.counting import open_counter
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import DEFAULT_MODEL, load_bundle


def evaluate(
    data: Annotated[Path, typer.Argument(help="ShanghaiTech, a part of it, or a folder with a points.csv.")],
    as_json: options.Json = False,
    model: options.Model = DEFAULT_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Measure a model's errors on labelled images. Where DATA has test images, only they are used."""
    # Here, so that the other commands do not load SciPy.
    from crowdgauge_training import evaluation, labels

    sets = labels.require_sets(data)
    sets = [found for found in sets if found.split == "test"] or sets
    images = [image for found in sets for image in found.images]
    progress = track(
        images, "Counting", console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )
    with open_counter(model, backend, scale) as counter:
        result = evaluation.evaluate(counter, progress)
    if result.points_outside:
        print(
            f"{result.points_outside} points lie outside their image; they count as people.", file=sys.stderr
        )
    names = [found.name for found in sets]
    if as_json:
        used = {"data": names, "model": counter.card.name, "backend": counter.backend.description}
        print(json.dumps(asdict(result) | used))
    else:
        print(f"{counter.card.name} on {', '.join(names)}")
        print(f"{result.images} images with {result.mean_labelled:.1f} people on average")
        print(f"MAE {result.mae:.2f}, RMSE {result.rmse:.2f}, bias {result.bias:+.2f}")


def card(model: options.Model = DEFAULT_MODEL) -> None:
    """Print a model's card as JSON: what it learned from, on what terms, and its measured errors."""
    print(load_bundle(model).card.model_dump_json(indent=2))
