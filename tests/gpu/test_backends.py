from contextlib import closing
from dataclasses import replace

import numpy as np
import onnx
import pytest

from crowdgauge_engine.backends.candidates import Candidate
from crowdgauge_engine.backends.profiles import GENERAL, Profile
from crowdgauge_engine.backends.torch_backend import TorchBackend
from crowdgauge_engine.backends.trial import built_in_frame, require_agreement
from crowdgauge_engine.backends.worker import Worker
from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.counter import Counter
from tests.rigs.agreement import require_agreement_with_reference

pytestmark = [pytest.mark.gpu, pytest.mark.timeout(1800)]


@pytest.fixture(params=[Candidate.PLUGIN_ENGINE, Candidate.PLAIN_ENGINE, Candidate.TORCH_GPU])
def candidate(request):
    if obstacle := request.param.obstacle():
        pytest.skip(obstacle)
    return request.param


@pytest.mark.parametrize("model", ["haf-lite", "haf-dino"])
def test_a_back_end_agrees_with_the_reference_and_builds_only_once(candidate, model):
    for start in ("first", "second"):
        progress = []
        with closing(Worker(candidate, [GENERAL, Profile.for_cameras((1280, 720))])) as worker:
            worker.load(load_bundle(model), lambda _, share, progress=progress: progress.append(share))
            assert "FP16" in worker.description
            assert bool(progress) == (candidate.builds_engines and start == "first")
            require_agreement(worker, TorchBackend(load_bundle(model), on_gpu=False))
            require_agreement_with_reference(worker, tolerance=0.005, frames=40, model=model)


def test_a_nan_in_the_features_reaches_the_map(candidate):
    bundle = load_bundle()
    model = onnx.load_from_string(bundle.network_onnx)
    bias = next(tensor for tensor in model.graph.initializer if tensor.name == "feature_path.2.bias")
    bias.raw_data = np.full(bias.dims, np.nan, np.float32).tobytes()
    with closing(Worker(candidate, [Profile.for_cameras((1280, 720))])) as worker:
        worker.load(replace(bundle, network_onnx=model.SerializeToString()), lambda *_: None)
        assert np.isnan(worker.infer([built_in_frame()], first=True)[0]).all()


def test_auto_takes_the_best_that_is_installed():
    pytest.importorskip("openvino")
    best = "PyTorch FP16" if Candidate.PLUGIN_ENGINE.obstacle() else "TensorRT FP16 with the fused plugin"
    with closing(Counter.open()) as counter:
        assert counter.backend.description.startswith(best), counter.backend.note
