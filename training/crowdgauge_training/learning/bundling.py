"""From trained weights to a bundle whose card holds figures measured on that very bundle."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import MeasuredError
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import Frame
from crowdgauge_training.evaluation import evaluate, evenly
from crowdgauge_training.learning.corpus import Corpus
from crowdgauge_training.learning.quantisation import to_int8

MAX_INT8_COUNT_CHANGE = 0.015
_CALIBRATION_PICTURES = 96


def finished(bundle: Bundle, corpus: Corpus, int8: bool, say: Callable[[str], None]) -> Bundle:
    if int8:
        calibration, checks = (
            [each.frame_bgr for each in pictures]
            for pictures in (evenly(corpus.crowds, _CALIBRATION_PICTURES), corpus.validation)
        )
        bundle = with_int8_if_faithful(bundle, calibration, checks, say)
    counter, errors = Counter.on_cpu(bundle), []
    held_out = [("validation split", corpus.validation_images)]
    for name, images in held_out + [(found.name, found.images) for found in corpus.test_sets]:
        result = evaluate(counter, images, just_trained=True)
        errors.append(MeasuredError(data=name, **result.for_card()))
        say(f"{name}: {result.figures()}")
    return replace(bundle, card=bundle.card.model_copy(update={"measured_errors": tuple(errors)}))


def with_int8_if_faithful(
    bundle: Bundle, calibration_bgr: Sequence[Frame], checks_bgr: Sequence[Frame], say: Callable[[str], None]
) -> Bundle:
    """The frames are at their working sizes."""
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
