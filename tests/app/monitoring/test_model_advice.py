import pytest

from crowdgauge.monitoring.model_advice import model_advice
from crowdgauge.monitoring.watched import Speed
from crowdgauge_engine.card import Card, MeasuredError


def card(name, *maes):
    errors = [MeasuredError(data=str(k), images=9, mae=mae, rmse=mae, bias=0) for k, mae in enumerate(maes)]
    return Card(name=name, architecture=name, measured_errors=errors)


@pytest.mark.parametrize(
    ("maes", "cameras", "advised"),
    [((60, 7), 4, True), ((60, 9), 4, False), ((60, 7), 40, False)],
)
def test_the_larger_model_is_suggested_only_if_better_and_a_gpu_has_room(maes, cameras, advised):
    advice = model_advice(card("haf-lite", 68, 8), card("haf-vgg16", *maes), [Speed(10, 2)] * cameras)
    assert ("--model haf-vgg16" in advice) == advised
