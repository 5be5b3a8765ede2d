"""The training loop."""

import copy
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import Normalisation
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame
from crowdgauge_engine.network.front_ends import ResNetFrontEnd
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_engine.network.weights import from_bundle
from crowdgauge_training.learning import paper
from crowdgauge_training.learning.batches import Batch, Batches, crop_px_at, first_late_step
from crowdgauge_training.learning.checkpoints import RunFolder
from crowdgauge_training.learning.corpus import HELD_OUT, Corpus
from crowdgauge_training.learning.loss import count_aware_loss, finishing_loss
from crowdgauge_training.learning.negatives import HardNegatives, NegativeBatches
from crowdgauge_training.learning.optimiser import learning_rate, new_optimiser
from crowdgauge_training.learning.processes import Process
from crowdgauge_training.learning.pruning import prune
from crowdgauge_training.learning.teacher import Teacher
from crowdgauge_training.learning.validation import Validation, overall_score, validate
from crowdgauge_training.recipes import Recipe

_SAVE_EVERY_S = 120
_MINING_BATCH = 8


@dataclass(frozen=True)
class StepResult:
    step: int
    loss: float
    rate: float
    validation: dict[str, Validation]
    """Of each group of pictures, at the steps that validate."""


def starting_network(recipe: Recipe, seed: int, parent: Bundle | None = None) -> HybridAttentionNetwork:
    if parent:
        network = from_bundle(parent)
        if recipe.pruned_to:
            assert isinstance(network.front_end, ResNetFrontEnd)
            prune(network.front_end, recipe.pruned_to)
        return network
    torch.manual_seed(seed)
    try:
        network = HybridAttentionNetwork(recipe.architecture, Normalisation(), pretrained=recipe.pretrained)
    except FileNotFoundError:
        raise UserError(
            "The pretrained weights are not on this computer: add --download where Hugging Face can be "
            "reached, or start --from a model."
        ) from None
    if recipe.as_in_the_paper:
        paper.initialise(network)
    return network


def _weights(network: nn.Module) -> list[Tensor]:
    return [each for each in network.state_dict().values() if each.is_floating_point()]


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
        self._averaged = _weights(self._average), _weights(network)
        self._teacher = teacher and Teacher(teacher, process)
        self._optimiser = new_optimiser(network, recipe)
        self._hard = HardNegatives()
        self._mined_bgr: dict[int, Frame] = {}
        self._scaler = torch.amp.GradScaler(process.device.type, enabled=process.precision == torch.float16)
        self.step, self._best_error, self._norm_frozen = 0, math.inf, False
        if state:
            self._network.load_state_dict(state["network"])
            self._average.load_state_dict(state["average"])
            self._optimiser.load_state_dict(state["optimiser"])
            if state["scaler"]:
                self._scaler.load_state_dict(state["scaler"])
            self.step, self._best_error, self._norm_frozen = state["progress"]
            self._hard = HardNegatives(*state["hard negatives"])
            if self.step > recipe.all_steps or (self.step == recipe.all_steps and not self._norm_frozen):
                raise UserError(f"The run is already at step {self.step}: give more --steps than that.")

    def steps(self, for_s: float = math.inf) -> Iterator[StepResult]:
        """Train from where the run stands to its end, or for so long."""
        recipe, process = self._recipe, self._process
        model: nn.Module = self._network
        if process.count > 1:
            model = DistributedDataParallel(model, forward_sync_buffers=False)
        saved_s = started_s = time.monotonic()
        for batch in self._batches():
            if self.step >= first_late_step(recipe) and not self._norm_frozen:
                self._settle_norm()
            rate = learning_rate(recipe, self.step, len(self._corpus.crowds))
            loss = self._learn(model, batch, rate)
            self.step += 1
            self._update_average()
            validation = {}
            if self.step % recipe.validate_every == 0 or self.step == recipe.all_steps:
                groups = {HELD_OUT: self._corpus.validation} | self._corpus.other_validation
                validation = {name: validate(self._average, each, process) for name, each in groups.items()}
            time_is_up = time.monotonic() - started_s > for_s
            if validation or time_is_up or time.monotonic() - saved_s > _SAVE_EVERY_S:
                self._save(validation)
                saved_s = time.monotonic()
            yield StepResult(self.step, loss, rate, validation)
            if time_is_up:
                return

    def _batches(self) -> Iterator[Batch]:
        """In stretches, each with the negatives that fool the network at its start."""
        recipe, process = self._recipe, self._process
        stretch = recipe.variety.mine_every if recipe.variety else recipe.all_steps
        while self.step < recipe.all_steps:
            if recipe.variety and self._corpus.empty and self.step % stretch == 0:
                rng = np.random.default_rng([self._seed, self.step])
                self._hard = self._hard.mined_again(self._people_in_negatives, recipe.variety.mined, rng)
            yield from process.loaded(
                Batches(
                    self._corpus, recipe, self._seed, process.rank, process.count, self._hard, self._mined_bgr
                ),
                range(self.step, min((self.step // stretch + 1) * stretch, recipe.all_steps)),
            )

    @torch.no_grad()
    def _people_in_negatives(self, numbers: Sequence[int]) -> list[float]:
        process, recipe = self._process, self._recipe
        starts = range(0, len(numbers), _MINING_BATCH)
        groups = [numbers[start : start + _MINING_BATCH] for start in starts]
        grit = recipe.variety.grit if recipe.variety else 0
        made = NegativeBatches(self._corpus.empty, groups, crop_px_at(recipe, self.step), grit)
        own = range(process.rank, len(groups), process.count)
        people = torch.zeros(len(numbers), device=process.device)
        self._mined_bgr.clear()
        for index, crops_bgr in zip(own, process.loaded(made, own), strict=True):
            self._mined_bgr.update(zip(groups[index], crops_bgr.numpy().copy(), strict=True))
            with process.autocast():
                density = self._average(crops_bgr.to(process.device))
            people[starts[index] : starts[index] + _MINING_BATCH] = density.sum(dim=(1, 2, 3))
        return process.add_up(people).tolist()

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
        nn.utils.clip_grad_norm_(self._network.parameters(), self._recipe.max_gradient_norm)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        if not math.isfinite(loss.item()):
            raise UserError(f"Training diverged at step {self.step + 1}: its loss is not a number.")
        return loss.item()

    @torch.no_grad()
    def _update_average(self) -> None:
        """From step to step a count swings by several per cent either way; the average holds still."""
        steps = min(max(self.step - first_late_step(self._recipe), 1), self._recipe.average_steps)
        torch._foreach_lerp_(*self._averaged, 1 / steps)

    def _settle_norm(self) -> None:
        """Re-estimate BatchNorm's statistics over many batches, the same ones in every process."""
        batches = Batches(self._corpus, self._recipe, self._seed)
        crops = (batches[self._recipe.steps + k].crops_bgr for k in range(self._recipe.norm_batches))
        if self._recipe.norm_batches:
            with self._process.autocast():
                torch.optim.swa_utils.update_bn(crops, self._network, self._process.device)
        self._norm_frozen = True

    def _save(self, validation: dict[str, Validation]) -> None:
        if not self._process.leads:
            return
        if validation and overall_score(validation) < self._best_error:
            self._best_error = overall_score(validation)
            self._run.save_best(self._average)
        self._run.save_state(
            {
                "network": self._network.state_dict(),
                "average": self._average.state_dict(),
                "optimiser": self._optimiser.state_dict(),
                "scaler": self._scaler.state_dict(),
                "progress": (self.step, self._best_error, self._norm_frozen),
                "hard negatives": astuple(self._hard),
            }
        )
