"""The training loop."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import Normalisation
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import size_wh
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_engine.network.weights import from_bundle
from crowdgauge_training.learning import paper
from crowdgauge_training.learning.batches import Batch, Batches, first_late_step
from crowdgauge_training.learning.checkpoints import RunFolder
from crowdgauge_training.learning.corpus import Corpus
from crowdgauge_training.learning.loss import block_error, count_aware_loss, crowd_weight, finishing_loss
from crowdgauge_training.learning.processes import Process
from crowdgauge_training.learning.targets import density_target
from crowdgauge_training.learning.teacher import Teacher
from crowdgauge_training.recipes import Recipe

_SAVE_EVERY_S = 30
_MAX_GRADIENT_NORM = 10.0
_VALIDATION_BLOCK_CELLS = 32


@dataclass(frozen=True)
class Validation:
    mae: float
    bias: float
    block_error: float
    """Unlike the MAE, it cannot be flattered by errors that cancel out."""
    score: float
    """Chooses the checkpoint: the typical block error, raised by the typical relative bias."""

    @classmethod
    def of(cls, heads: Tensor, errors: Tensor, block_errors: Tensor) -> Self:
        """Each has a value for every picture. Plain means would let one odd picture choose the checkpoint."""
        typical = block_errors.log1p().mean().expm1() * (
            1 + (errors / heads.clamp(min=1)).quantile(0.5).abs()
        )
        return cls(
            *(each.item() for each in (errors.abs().mean(), errors.mean(), block_errors.mean(), typical))
        )


@dataclass(frozen=True)
class StepResult:
    step: int
    loss: float
    rate: float
    validation: Validation | None


def learning_rate(recipe: Recipe, step: int, pictures: int) -> float:
    if recipe.as_in_the_paper:
        return recipe.peak_rate * paper.rate_share(step * recipe.batch // pictures)
    if step >= recipe.steps:
        return recipe.peak_rate / 10 * (recipe.all_steps - step) / recipe.finishing_steps
    left = 1 - step / recipe.steps
    return recipe.peak_rate * min((step + 1) / recipe.warm_up_steps, 1, left / recipe.decay_share)


def starting_network(recipe: Recipe, seed: int, parent: Bundle | None = None) -> HybridAttentionNetwork:
    if parent:
        return from_bundle(parent)
    torch.manual_seed(seed)
    try:
        network = HybridAttentionNetwork(recipe.architecture, Normalisation(), pretrained=recipe.pretrained)
    except FileNotFoundError:
        raise UserError(
            "ImageNet's weights are not on this computer: add --download where Hugging Face can be reached, "
            "or start --from a model."
        ) from None
    if recipe.as_in_the_paper:
        paper.initialise(network)
    return network


def _optimiser(network: HybridAttentionNetwork, recipe: Recipe) -> torch.optim.Optimizer:
    for layer in list(network.front_end.children())[: recipe.fixed_layers]:
        layer.requires_grad_(False)
    groups = [
        {
            "params": [
                weights
                for name, weights in network.named_parameters()
                if (name.startswith("front_end"), weights.ndim > 1) == (in_front_end, is_kernel)
            ],
            "weight_decay": recipe.weight_decay * is_kernel,
            "rate_share": recipe.front_end_rate_share if in_front_end else 1,
        }
        for in_front_end in (True, False)
        for is_kernel in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.999 if recipe.as_in_the_paper else 0.99))


class Trainer:
    def __init__(
        self,
        recipe: Recipe,
        corpus: Corpus,
        run: RunFolder,
        process: Process,
        seed: int,
        network: HybridAttentionNetwork,
        teacher: Bundle | None = None,
    ) -> None:
        if recipe.batch % process.count or recipe.late_batch % process.count:
            raise UserError(f"The recipe's batches do not divide among {process.count} processes.")
        self._recipe, self._corpus, self._run, self._process, self._seed = recipe, corpus, run, process, seed
        state = run.load_state()
        self._network = network
        network.to(process.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._average = copy.deepcopy(network).eval()
        self._teacher = teacher and Teacher(teacher, process)
        self._optimiser = _optimiser(network, recipe)
        self._scaler = torch.amp.GradScaler(process.device.type, enabled=process.precision == torch.float16)
        self.step, self._best_error, self._norm_frozen = 0, math.inf, False
        if state:
            self._network.load_state_dict(state["network"])
            self._average.load_state_dict(state["average"])
            self._optimiser.load_state_dict(state["optimiser"])
            if state["scaler"]:
                self._scaler.load_state_dict(state["scaler"])
            self.step, self._best_error, self._norm_frozen = state["progress"]
            if self.step > recipe.all_steps or (self.step == recipe.all_steps and not self._norm_frozen):
                raise UserError(f"The run is already at step {self.step}: give more --steps than that.")

    def steps(self) -> Iterator[StepResult]:
        """Train from where the run stands to its end."""
        recipe, process = self._recipe, self._process
        on_gpu = process.device.type == "cuda"
        loader = DataLoader(
            Batches(self._corpus, recipe, self._seed, process.rank, process.count),
            batch_size=None,
            sampler=range(self.step, recipe.all_steps),
            num_workers=min(12, torch.multiprocessing.cpu_count() // process.count) if on_gpu else 0,
            pin_memory=on_gpu,
        )
        model: nn.Module = self._network
        if process.count > 1:
            model = DistributedDataParallel(model, forward_sync_buffers=False)
        saved_s = time.monotonic()
        for batch in loader:
            if self.step >= first_late_step(recipe) and not self._norm_frozen:
                self._settle_norm()
            rate = learning_rate(recipe, self.step, len(self._corpus.crowds))
            loss = self._learn(model, batch, rate)
            self.step += 1
            self._update_average()
            validation = None
            if self.step % recipe.validate_every == 0 or self.step == recipe.all_steps:
                validation = self._validate()
            if validation or time.monotonic() - saved_s > _SAVE_EVERY_S:
                self._save(validation)
                saved_s = time.monotonic()
            yield StepResult(self.step, loss, rate, validation)

    def _learn(self, model: Callable[[Tensor], Tensor], batch: Batch, rate: float) -> float:
        crops_bgr, targets, clear_bgr = (each.to(self._process.device, non_blocking=True) for each in batch)
        if self._teacher:
            targets = self._teacher.blend(targets, clear_bgr)
        # BatchNorm is all that differs between the two modes.
        self._network.train(not self._norm_frozen)
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["rate_share"]
        with self._process.autocast():
            density = model(crops_bgr)
        loss_of = count_aware_loss if self.step < self._recipe.steps else finishing_loss
        if self._recipe.as_in_the_paper:
            loss_of = paper.squared_distance
        loss = loss_of(density, targets)
        self._optimiser.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRADIENT_NORM)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        if not math.isfinite(loss.item()):
            raise UserError(f"Training diverged at step {self.step + 1}: its loss is not a number.")
        return loss.item()

    @torch.no_grad()
    def _update_average(self) -> None:
        """From step to step a count swings by several per cent either way; the average holds still."""
        steps = min(max(self.step - first_late_step(self._recipe), 1), self._recipe.average_steps)
        now = self._network.state_dict()
        for name, mean in self._average.state_dict().items():
            if mean.is_floating_point():
                mean.lerp_(now[name], 1 / steps)

    def _settle_norm(self) -> None:
        """Re-estimate BatchNorm's statistics over many batches, the same ones in every process."""
        batches = Batches(self._corpus, self._recipe, self._seed)
        crops = (batches[self._recipe.steps + k].crops_bgr for k in range(self._recipe.norm_batches))
        if self._recipe.norm_batches:
            with self._process.autocast():
                torch.optim.swa_utils.update_bn(crops, self._network, self._process.device)
        self._norm_frozen = True

    @torch.no_grad()
    def _validate(self) -> Validation:
        process, pictures = self._process, self._corpus.validation
        figures = torch.zeros(len(pictures), 3, device=process.device)
        for index, picture in list(enumerate(pictures))[process.rank :: process.count]:
            cells = density_target(picture.heads_xy, size_wh(picture.frame_bgr), self._recipe.head_sigma_px)
            target = torch.from_numpy(cells)[None, None].to(process.device)
            with process.autocast():
                density = self._average(torch.from_numpy(picture.frame_bgr)[None].to(process.device))
            blocks = block_error(density, target, _VALIDATION_BLOCK_CELLS) * crowd_weight(target)
            figures[index] = torch.stack([target.sum(), (density - target).sum(), blocks[0]])
        return Validation.of(*process.add_up(figures).T)

    def _save(self, validation: Validation | None) -> None:
        if not self._process.leads:
            return
        if validation and validation.score < self._best_error:
            self._best_error = validation.score
            self._run.save_best(self._average)
        self._run.save_state(
            {
                "network": self._network.state_dict(),
                "average": self._average.state_dict(),
                "optimiser": self._optimiser.state_dict(),
                "scaler": self._scaler.state_dict(),
                "progress": (self.step, self._best_error, self._norm_frozen),
            }
        )
