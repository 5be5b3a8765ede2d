"""`crowdgauge evaluate` and `crowdgauge card`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from crowdgauge.cli import options
from crowdgauge.cli.counting import careful_for_auto, open_counter
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL, CAREFUL_MODEL, DEFAULT_MODEL, load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_training import accuracy_report, evaluation, labels
from crowdgauge_training.command import BoxesAreHeads


def evaluate(
    data: options.Labels,
    as_json: options.Json = False,
    boxes_are_heads: BoxesAreHeads = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML report, with a scatter plot.")
    ] = None,
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Measure a model's errors on labelled images. Where DATA has test images, only they are used."""
    sets = labels.require_sets(data, boxes_are_heads)
    sets = [found for found in sets if found.split == "test"] or sets
    images = [image for found in sets for image in found.images]
    progress = track(
        images, "Counting", console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )
    with open_counter(careful_for_auto(model), backend, scale) as counter:
        # The window's labelling starts from the careful model's proposals.
        proposed = counter.model != CAREFUL_MODEL and any(each.own_labels and not each.split for each in sets)
        proposer = Counter.on_cpu(load_bundle(CAREFUL_MODEL)) if proposed else None
        result = evaluation.evaluate(counter, progress, scale, proposer=proposer)
    result.notes[:0] = [note for found in sets for note in found.notes]
    for note in result.notes:
        print(note, file=sys.stderr)
    names = [found.name for found in sets]
    if as_json:
        print(json.dumps(result.model_dump() | {"data": names, "backend": counter.backend.description}))
    else:
        print(f"{counter.card.name} on {', '.join(names)}")
        print(accuracy_report.as_text(result))
    if report:
        accuracy_report.write_html(result, report)


def card(model: options.Model = DEFAULT_MODEL) -> None:
    """Print a model's card as JSON: what it learned from, on what terms, and its measured errors."""
    print(load_bundle(model).card.model_dump_json(indent=2))
