"""When to suggest the larger model. A model never changes by itself."""

from collections.abc import Collection
from functools import cache

from crowdgauge.monitoring.watched import Speed
from crowdgauge_engine.bundle import DEFAULT_MODEL, load_bundle
from crowdgauge_engine.card import Card

LARGER_MODEL = "haf-vgg16"
_MORE_WORK = 10
"""Its arithmetic over the default's. Resizing and copying stay the same, so the true factor is smaller."""
_REAL_TIME_PER_S = 3


@cache
def larger_card() -> Card:
    return load_bundle(LARGER_MODEL).card


def model_advice(running: Card, larger: Card, speeds: Collection[Speed]) -> str:
    """`speeds` are those of the running model on a GPU."""
    if not (speeds and running.name == DEFAULT_MODEL):
        return ""
    errors = {each.data: each.mae for each in running.measured_errors}
    shared = [each for each in larger.measured_errors if each.data in errors]
    better = shared and all(each.mae < errors[each.data] for each in shared)
    fits = _MORE_WORK * _REAL_TIME_PER_S * sum(each.ms_per_count for each in speeds) <= 1000
    if better and fits:
        return f"{larger.name} measured better, and this GPU has room for it: try --model {larger.name}."
    return ""
