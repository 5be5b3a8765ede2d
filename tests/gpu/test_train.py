import pytest
import torch

from crowdgauge_training.labels import require_sets
from crowdgauge_training.learning.checkpoints import RunFolder
from crowdgauge_training.learning.corpus import HELD_OUT, load_corpus
from crowdgauge_training.learning.processes import joined_process
from crowdgauge_training.learning.trainer import Trainer, starting_network
from crowdgauge_training.recipes import RECIPES


@pytest.mark.gpu
def test_a_gpu_is_used_with_mixed_precision(labels, tmp_path):
    corpus = load_corpus(require_sets(labels), None, RECIPES["smoke"], print)
    with joined_process() as process:
        results = list(
            Trainer(
                RECIPES["smoke"],
                corpus,
                RunFolder(tmp_path, {}),
                process,
                0,
                starting_network(RECIPES["smoke"], 0),
            ).steps()
        )
    assert process.device.type == "cuda"
    assert process.precision != torch.float32
    assert results[-1].validation[HELD_OUT].block_error < results[19].validation[HELD_OUT].block_error
