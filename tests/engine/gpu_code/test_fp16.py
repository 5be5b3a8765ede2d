import numpy as np
import onnx
import pytest
import torch

from crowdgauge_engine.backends.interface import NotOurNetwork
from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.backends.tensorrt_gpu.graph import PLUGIN_NAME, fp16_graph
from crowdgauge_engine.backends.torch_backend import TorchBackend
from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.frames import read_image
from crowdgauge_engine.network.weights import from_bundle, in_fp16
from crowdgauge_training.labels import require_sets
from tests.rigs.graph_runner import run_graph


@pytest.fixture(scope="module", params=["haf-lite", "haf-dino", "haf-vgg16"])
def bundle(request):
    return load_bundle(request.param)


@pytest.fixture(scope="module")
def crops(crowd_frames):
    return [frame_bgr[160:256, 256:384].copy() for frame_bgr in crowd_frames[::10]]


def require_same_maps(maps, expected):
    assert np.std(expected) > 0.05 * np.mean(expected)
    assert np.abs(maps - np.array(expected)).sum() < 0.01 * np.sum(expected)


def test_the_graph_with_the_kernel_as_its_node_matches_the_original(bundle, crops, host_kernel):
    fused, plain = (fp16_graph(bundle.network_onnx, plugin=plugin) for plugin in (True, False))
    onnx.checker.check_model(plain, full_check=True)
    onnx.checker.check_model(fused)
    operations = [node.op_type for node in fused.graph.node]
    assert operations.count(PLUGIN_NAME) == 1
    assert not {"BatchNormalization", "DequantizeLinear"} & set(operations)
    plain_operations = [node.op_type for node in plain.graph.node]
    assert all(
        operations.count(each) == plain_operations.count(each) - 1 for each in ("Softmax", "ReduceSum")
    )
    maps = run_graph(fused, crops, host_kernel)
    np.testing.assert_allclose(maps, run_graph(plain, crops, host_kernel), rtol=1e-4, atol=1e-7)
    require_same_maps(maps, OpenVinoBackend(bundle, exact=True).infer(crops))


@pytest.mark.parametrize("layout", [torch.channels_last, torch.contiguous_format])
def test_the_fp16_torch_network_with_the_kernel_matches_the_reference(bundle, crops, host_kernel, layout):
    network = in_fp16(from_bundle(bundle), host_kernel).to(memory_format=layout)
    frames_bgr = torch.from_numpy(np.stack(crops)).permute(0, 3, 1, 2).contiguous(memory_format=layout)
    with torch.inference_mode():
        maps = network(frames_bgr.permute(0, 2, 3, 1))[:, 0].numpy()
    require_same_maps(maps, TorchBackend(bundle, on_gpu=False).infer(crops))


@pytest.mark.parametrize(("model", "images"), [("haf-lite", 5), ("haf-dino", 2)])
def test_fp16_counts_the_densest_test_images_within_half_a_percent(
    public_data, counter, host_kernel, model, images
):
    (found,) = require_sets(public_data / "shanghaitech" / "part_A" / "test_data")
    bundle = load_bundle(model)
    graph, reference = fp16_graph(bundle.network_onnx, plugin=True), TorchBackend(bundle, on_gpu=False)
    for image in sorted(found.images, key=lambda each: len(each.heads_xy))[-images:]:
        frames_bgr = [counter.at_working_size(read_image(image.path))]
        count = run_graph(graph, frames_bgr, host_kernel).sum()
        assert count == pytest.approx(reference.infer(frames_bgr)[0].sum(), rel=0.005)


def test_a_graph_without_our_fusion_is_refused():
    model = onnx.load_from_string(load_bundle().network_onnx)
    next(node for node in model.graph.node if node.op_type == "Softmax").op_type = "Hardmax"
    with pytest.raises(NotOurNetwork):
        fp16_graph(model.SerializeToString(), plugin=True)
