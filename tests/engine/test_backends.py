from contextlib import closing

import numpy as np
import pytest

from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import read_image
from crowdgauge_training.evaluation import evenly
from crowdgauge_training.labels import require_sets
from tests.rigs.agreement import require_agreement_with_reference


@pytest.mark.parametrize(("name", "tolerance"), [(BackendName.TORCH, 1e-5), (BackendName.OPENVINO, 0.03)])
@pytest.mark.parametrize("model", ["haf-lite", "haf-dino"])
def test_a_cpu_back_end_agrees_with_the_reference(model, name, tolerance, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with closing(Counter.open(model, name)) as counter:
        assert "CPU" in counter.backend.description
        require_agreement_with_reference(counter.backend, tolerance, 4, model, (800, 480))


@pytest.mark.parametrize(
    "folder", ["shanghaitech/part_A/test_data", "shanghaitech/part_B/test_data", "mall/test"]
)
@pytest.mark.parametrize(("model", "images"), [("haf-lite", 15), ("haf-dino", 6)])
def test_int8_moves_the_counts_of_test_images_by_under_one_and_a_half_percent(
    public_data, folder, model, images
):
    counter = Counter.on_cpu(load_bundle(model))
    exact = Counter(counter.card, OpenVinoBackend(load_bundle(model), exact=True))
    frames_bgr = [
        read_image(image.path) for image in evenly(require_sets(public_data / folder)[0].images, images)
    ]
    assert counter.backend.description.endswith("INT8")
    changes = [abs(counter.density(each).count / exact.density(each).count - 1) for each in frames_bgr]
    assert np.mean(changes) < 0.015
