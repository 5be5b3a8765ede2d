"""Every figure of docs/accuracy.md for one model, as `crowdgauge evaluate` counts.

python -m benchmarks.accuracy MODEL DATA [validation]

With `validation` it leaves the test pictures alone, and so may be used to choose between models.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import images_in, read_image, size_wh
from crowdgauge_training.evaluation import evaluate, near_labels
from crowdgauge_training.labels import require_sets
from crowdgauge_training.labels.image import LabelledImage
from crowdgauge_training.learning.corpus import load_corpus
from crowdgauge_training.recipes import RECIPES
from crowdgauge_training.spoiling import COLOURED, H264, TURNED

_CONFETTI = "IMG_146.jpg"
_TEST_SETS = ("shanghaitech/part_A/test_data", "shanghaitech/part_B/test_data", "mall/test", "ucf_cc_50")


def share_found(counter: Counter, images: Sequence[LabelledImage]) -> float:
    """The density near the labels. A surplus in one picture does not make up for a miss in another."""
    found = 0.0
    for image in images:
        frame_bgr = read_image(image.path)
        cells = counter.density(frame_bgr).cells
        found += min(
            cells[near_labels(image.heads_xy, size_wh(frame_bgr), cells.shape)].sum(), len(image.heads_xy)
        )
    return found / sum(len(image.heads_xy) for image in images)


def on_validation(counter: Counter, data: Path) -> None:
    recipe = replace(RECIPES["haf-lite"], simulated_venues=0)
    held_out = load_corpus(require_sets(data / "shanghaitech/part_A"), None, recipe, lambda _: None)
    pairs = list(zip(held_out.validation_images, held_out.validation, strict=True))
    for image, picture in pairs:
        if image.path.name == _CONFETTI:
            print(f"Confetti, {len(image.heads_xy)} people: {counter.density(picture.frame_bgr).count:.0f}")
    dense = [picture for image, picture in pairs if image.path.name != _CONFETTI]
    clear = sum(counter.density(each.frame_bgr).count for each in dense)
    labelled = sum(len(each.heads_xy) for each in dense)
    print(f"{len(dense)} dense pictures against their labels: {clear / labelled - 1:+.1%}")
    for name, spoil in (COLOURED | TURNED | H264).items():
        total = sum(counter.density(spoil(each.frame_bgr, each.heads_xy)[0]).count for each in dense)
        print(f"  {name}, against clear: {total / clear - 1:+.1%}")
    for name in ("steep", "streets"):
        print(f"{name}: finds {share_found(counter, require_sets(data / 'validation' / name)[0].images):.0%}")
    for name in ("halls", "close"):
        print(f"{name}: {evaluate(counter, require_sets(data / 'validation' / name)[0].images).figures()}")


def on_test_sets(counter: Counter, data: Path) -> None:
    for name in _TEST_SETS:
        result = evaluate(counter, require_sets(data / name)[0].images)
        held = np.mean([bool(each.in_range) for each in result.frames])
        print(f"{name}: {result.figures()}; in range {held:.0%}")
    empty = [counter.density(read_image(path)).count for path in images_in(data / "empty/test")]
    print(f"empty/test: mean {np.mean(empty):.2f}, median {np.median(empty):.2f}, highest {max(empty):.1f}")


def main(model: str, data: str, only: str = "") -> None:
    counter = Counter.open(model)
    print(f"{counter.card.name} on {counter.backend.description}")
    on_validation(counter, Path(data))
    if only != "validation":
        on_test_sets(counter, Path(data))


if __name__ == "__main__":
    main(*sys.argv[1:])
