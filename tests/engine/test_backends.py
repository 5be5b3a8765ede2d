from contextlib import closing

import numpy as np
import pytest

from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.backends.torch_backend import TorchBackend
from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import read_image
from crowdgauge_training.labels import require_sets
from tests.rigs.agreement import require_agreement_with_reference


@pytest.mark.parametrize(("name", "tolerance"), [(BackendName.TORCH, 1e-5), (BackendName.OPENVINO, 0.03)])
def test_a_cpu_back_end_agrees_with_the_reference(name, tolerance, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with closing(Counter.open(backend=name)) as counter:
        assert "CPU" in counter.backend.description
        require_agreement_with_reference(counter.backend, tolerance)


def test_int8_moves_the_counts_of_test_images_by_under_one_and_a_half_percent(public_data):
    sets = [found for found in require_sets(public_data / "shanghaitech") if found.split == "test"]
    rounded = Counter.open(backend=BackendName.OPENVINO)
    exact = Counter(rounded.card, TorchBackend(load_bundle(), on_gpu=False))
    frames_bgr = [read_image(image.path) for found in sets for image in found.images[::12]]
    assert rounded.backend.description.endswith("INT8")
    assert (
        np.mean([abs(rounded.density(each).count / exact.density(each).count - 1) for each in frames_bgr])
        < 0.015
    )
