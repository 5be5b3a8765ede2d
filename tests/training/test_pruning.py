from dataclasses import replace

import numpy as np
import torch

from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.bundle import Bundle, load_bundle
from crowdgauge_engine.network.weights import from_bundle
from crowdgauge_training.labels import require_sets
from crowdgauge_training.learning.export import to_onnx
from crowdgauge_training.learning.pruning import prune
from crowdgauge_training.learning.run import Job, finish, run
from crowdgauge_training.recipes import RECIPES


def test_the_channels_that_pass_on_nothing_go_and_the_bundle_counts_as_before(crowd_frames):
    parent, frame_bgr = load_bundle("haf-lite"), crowd_frames[0][160:288, 256:384].copy()
    network = from_bundle(parent)
    front_end, widths = network.front_end, []
    stages = [*front_end.to_stride8, front_end.to_stride16]
    entries = [front_end.stem[1], stages[1][0].downsample[1], stages[2][0].downsample[1]]
    with torch.no_grad():
        for blocks, entry in zip(stages, entries, strict=True):
            for norm in (entry, *(each for block in blocks for each in (block.bn1, block.bn2))):
                norm.weight[3::16] = norm.bias[3::16] = 0
            widths.append([len(norm.weight) * 15 // 16 for norm in (entry, blocks[0].bn1)])
        expected = network(torch.from_numpy(frame_bgr)[None])[0, 0].numpy()
    prune(front_end, widths)
    pruned = Bundle(parent.card, to_onnx(network, parent))
    assert len(pruned.network_onnx) < 0.95 * len(parent.network_onnx)
    np.testing.assert_allclose(OpenVinoBackend(pruned, exact=True).infer([frame_bgr])[0], expected, atol=1e-4)
    torch.testing.assert_close(from_bundle(pruned).state_dict(), network.state_dict())


def test_a_run_with_a_time_limit_goes_on_and_its_model_is_finished_elsewhere(labels, tmp_path):
    recipe = replace(RECIPES["smoke"], steps=2, finishing_steps=0, pruned_to=((16, 16),) * 3)
    job = Job(require_sets(labels), None, "smoke", recipe, 0, tmp_path, tmp_path / "a.cgmodel", load_bundle())
    assert run(replace(job, for_s=1e-9)) is None
    assert run(replace(job, for_s=600)).measured_errors == ()
    card = finish(replace(job, out=tmp_path / "b.cgmodel"), unfinished := load_bundle(job.out))
    assert (card.name, card.training) == ("b", unfinished.card.training)
    assert card.measured_errors[0].images == 1
    assert load_bundle(tmp_path / "b.cgmodel").digest() == unfinished.digest()
    assert from_bundle(unfinished).front_end.stem[0].weight.shape[0] == 16
