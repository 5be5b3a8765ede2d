"""From trained weights to a bundle whose card holds figures measured on that very bundle."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from crowdgauge_engine.backends import BackendName, open_backend
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import Card, MeasuredError
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_training.evaluation import evaluate
from crowdgauge_training.learning.corpus import Corpus
from crowdgauge_training.learning.export import to_onnx
from crowdgauge_training.learning.quantisation import to_int8

MAX_INT8_COUNT_CHANGE = 0.015
_CALIBRATION_PICTURES = 96


def make_bundle(
    network: HybridAttentionNetwork, card: Card, corpus: Corpus, int8: bool, say: Callable[[str], None]
) -> Bundle:
    bundle = Bundle(card, to_onnx(network))
    if int8:
        bundle = _with_int8_if_faithful(bundle, corpus, say)
    counter = _counter(bundle)
    errors = []
    held_out = [("validation split", corpus.validation_images)]
    for name, images in held_out + [(found.name, found.images) for found in corpus.test_sets]:
        result = evaluate(counter, images)
        figures = {key: round(getattr(result, key), 2) for key in ("mae", "rmse", "bias")}
        errors.append(MeasuredError(data=name, images=result.images, **figures))
        say(f"{name}: MAE {result.mae:.1f}, RMSE {result.rmse:.1f}, bias {result.bias:+.1f}")
    return replace(bundle, card=bundle.card.model_copy(update={"measured_errors": tuple(errors)}))


def _counter(bundle: Bundle) -> Counter:
    return Counter(bundle.card, open_backend(bundle, BackendName.OPENVINO))


def _with_int8_if_faithful(bundle: Bundle, corpus: Corpus, say: Callable[[str], None]) -> Bundle:
    calibration = corpus.crowds[:: max(1, len(corpus.crowds) // _CALIBRATION_PICTURES)]
    quantised = replace(
        bundle, int8_ir=to_int8(bundle.network_onnx, [each.frame_bgr for each in calibration])
    )
    exact, rounded = (
        np.array([counter.density(picture.frame_bgr).count for picture in corpus.validation])
        for counter in (_counter(bundle), _counter(quantised))
    )
    change = float(np.mean(np.abs(rounded - exact) / np.maximum(exact, 1)))
    if not change <= MAX_INT8_COUNT_CHANGE:
        say(f"INT8 would move counts by {change:.1%}, so the bundle goes without it.")
        return bundle
    say(f"INT8 moves counts by {change:.1%}.")
    return replace(quantised, card=bundle.card.model_copy(update={"int8_count_change": round(change, 4)}))
