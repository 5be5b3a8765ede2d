"""Short trainings at equal budgets, scored on the validation split: the ablation, and the two recipes.

python -m benchmarks.training SHANGHAITECH EMPTY RUN_DIR [NAME…]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import torch
from torch import Tensor, nn

from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_training.labels import require_sets
from crowdgauge_training.labels.image import EmptyScenes
from crowdgauge_training.learning.checkpoints import RunFolder
from crowdgauge_training.learning.corpus import load_corpus
from crowdgauge_training.learning.processes import joined_process
from crowdgauge_training.learning.trainer import Trainer, starting_network
from crowdgauge_training.recipes import RECIPES, Recipe


def shortened(name: str, steps: int, batch: int) -> Recipe:
    recipe = RECIPES[name]
    finishing = steps // 10 if recipe.finishing_steps else 0
    return replace(
        recipe,
        steps=steps - finishing,
        finishing_steps=finishing,
        batch=batch,
        late_batch=batch,
        late_crop_px=recipe.crop_px,
        warm_up_steps=steps // 20,
        norm_batches=steps // 20,
        average_steps=min(recipe.average_steps, steps // 10),
        validate_every=steps,
    )


class PlainHead(nn.Module):
    """With the 1×1 convolution before it, a mean over the channels is one plain 1×1 convolution."""

    def forward(self, attention: Tensor, features: Tensor) -> Tensor:
        return features.float().mean(dim=1, keepdim=True)


class NoTrack(nn.Module):
    def forward(self, primary: Tensor) -> Tensor:
        return torch.zeros_like(primary[:, :32])


def plain_head(network: HybridAttentionNetwork) -> None:
    network.fusion = PlainHead()


def bare_softmax(network: HybridAttentionNetwork) -> None:
    network.attention_path = nn.Sequential()


def local_only(network: HybridAttentionNetwork) -> None:
    network.global_track = nn.Sequential(NoTrack())


def global_only(network: HybridAttentionNetwork) -> None:
    network.local_track = nn.Sequential(NoTrack())


def unchanged(network: HybridAttentionNetwork) -> None:
    pass


LITE = shortened("haf-lite", 600, 8)
TRIALS: dict[str, tuple[Recipe, int, Callable[[HybridAttentionNetwork], None]]] = {
    "vgg16-count-aware": (shortened("haf-vgg16", 200, 4), 0, unchanged),
    "vgg16-paper": (shortened("paper", 200, 4), 0, unchanged),
    "whole": (LITE, 0, unchanged),
    "plain-head": (LITE, 0, plain_head),
    "bare-softmax": (LITE, 0, bare_softmax),
    "local-only": (LITE, 0, local_only),
    "global-only": (LITE, 0, global_only),
    "whole-other-seed": (LITE, 1, unchanged),
}


def main(data: str, empty: str, run_dir: str, *names: str) -> None:
    cv2.setNumThreads(1)
    corpus = load_corpus(require_sets(Path(data)), EmptyScenes([Path(empty)], ""), LITE, lambda _: None)
    with joined_process() as process:
        for name in names or TRIALS:
            recipe, seed, change = TRIALS[name]
            network = starting_network(recipe, seed)
            change(network)
            folder = RunFolder(Path(run_dir, name), {})
            folder.path.mkdir(parents=True, exist_ok=True)
            for result in Trainer(recipe, corpus, folder, process, seed, network).steps():
                if result.validation:
                    print(name, result.validation, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
