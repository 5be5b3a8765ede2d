"""Gives a bundle its INT8 form, and its card the figures measured on that very bundle."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import CountRange, MeasuredError
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import Frame
from crowdgauge_training.evaluation import evaluate
from crowdgauge_training.learning.batches import calibration_frames
from crowdgauge_training.learning.corpus import Corpus
from crowdgauge_training.learning.quantisation import input_ranges, to_int8
from crowdgauge_training.learning.ranges import fitted_range
from crowdgauge_training.recipes import Recipe

MAX_INT8_COUNT_CHANGE = 0.015


def finished(bundle: Bundle, corpus: Corpus, recipe: Recipe, say: Callable[[str], None]) -> Bundle:
    if recipe.int8:
        bundle = with_int8_if_faithful(
            bundle, calibration_frames(corpus, recipe), [each.frame_bgr for each in corpus.validation], say
        )
    counter, errors = Counter.on_cpu(bundle), []
    held_out = [("validation split", corpus.validation_images)]
    for name, images in held_out + [(found.name, found.images) for found in corpus.test_sets]:
        result = evaluate(counter, images, just_trained=True)
        errors.append(MeasuredError(data=name, **result.for_card()))
        say(f"{name}: {result.figures()}")
    measured = {"measured_errors": tuple(errors), "count_range": range_of(counter, corpus)}
    return replace(bundle, card=bundle.card.model_copy(update=measured))


def range_of(counter: Counter, corpus: Corpus) -> CountRange:
    pictures = [*corpus.validation, *corpus.other_cameras]
    counts = [counter.checked(counter.infer([each.frame_bgr])[0]).count for each in pictures]
    return fitted_range(np.array(counts), np.array([len(each.heads_xy) for each in pictures]))


def with_int8_if_faithful(
    bundle: Bundle, calibration_bgr: Sequence[Frame], checks_bgr: Sequence[Frame], say: Callable[[str], None]
) -> Bundle:
    """The frames are at their working sizes."""
    if ranges := input_ranges(bundle.network_onnx, calibration_bgr):
        quantised = replace(bundle, int8_ranges=ranges)
    else:
        quantised = replace(bundle, int8_ir=to_int8(bundle.network_onnx, calibration_bgr))
    exact, rounded = (
        np.array([cells.sum() for cells in backend.infer(checks_bgr)])
        for backend in (OpenVinoBackend(bundle, exact=True), OpenVinoBackend(quantised))
    )
    change = float(np.mean(np.abs(rounded - exact) / np.maximum(exact, 1)))
    if not change <= MAX_INT8_COUNT_CHANGE:
        say(f"INT8 would move counts by {change:.1%}, so the bundle goes without it, and counts more slowly.")
        return bundle
    say(f"INT8 moves counts by {change:.1%}.")
    return replace(quantised, card=bundle.card.model_copy(update={"int8_count_change": round(change, 4)}))
