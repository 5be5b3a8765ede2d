"""Named training recipes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from crowdgauge_engine.card import Architecture


@dataclass(frozen=True)
class Variety:
    """What venues do to crops, each as a share of them. All but the first are shares of those not plain."""

    plain: float = 0.2
    """Exactly as a photo is counted: not zoomed, and without a fault."""
    turned: float = 0.33
    squeezed: float = 0.05
    pasted: float = 0.22
    """Partly covered by a hard negative."""
    littered: float = 0.04
    stage_lit: float = 0.19
    degraded: float = 0.6
    murky: float = 0.0
    interlaced: float = 0.05
    streamed: float = 0.22
    zoom: tuple[float, float] = (0.62, 1.5)
    close_up: float = 0.1
    mine_every: int = 1000
    mined: int = 800
    grit: float = 0.0
    """The share of negatives that are made-up things as small as far heads, and as soft."""

    def zooms(self, rng: np.random.Generator) -> tuple[float, float]:
        return (self.zoom[1], 3.0) if rng.random() < self.close_up else self.zoom


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    steps: int
    peak_rate: float
    as_in_the_paper: bool = False
    """Its targets, loss, initialisation and schedule in place of ours."""
    front_end_rate_share: float = 1.0
    fixed_layers: int = 0
    """So many of the front end's first layers keep their weights, which spares their backward pass."""
    pruned_to: tuple[tuple[int, int], ...] = ()
    """The channels that a haf-lite keeps in each stage of its front end: between blocks, and within them."""
    batch: int = 16
    """Crops a step, over all processes together."""
    crop_px: int = 256
    pretrained: bool = True
    warm_up_steps: int = 150
    decay_share: float = 0.6
    """The rate holds its peak, then falls linearly to zero over this last share of the steps."""
    frozen_norm_share: float = 0.3
    """For this last share BatchNorm is frozen, so that the network trains as it will count."""
    late_crop_px: int = 384
    """Crops for that last share: in a small crop most cells see its border, as few do in a frame."""
    late_batch: int = 8
    finishing_steps: int = 1000
    """After `steps`, with a loss that does not undercount, from a tenth of the peak rate down to zero."""
    norm_batches: int = 100
    """With none, BatchNorm is frozen as it stands."""
    average_steps: int = 300
    """Once BatchNorm is frozen, a running average over about so many steps is validated and exported."""
    weight_decay: float = 0.05
    head_sigma_px: float = 4.0
    empty_share: float = 0.09
    starved_share: float = 0.0
    """Crops that look like a stream with far too low a bit rate."""
    variety: Variety | None = None
    """Without it, people are upright and in daylight, and no negatives are mined."""
    dense_repeats: int = 1
    """A picture of a dense set is drawn so many times as often as others."""
    max_gradient_norm: float = 10.0
    simulated_share: float = 0.04
    simulated_venues: int = 24
    simulated_crush: bool = False
    """Half of those venues are packed to up to 10 people a square metre."""
    validation_share: float = 0.08
    validate_every: int = 500
    int8: bool = False

    @property
    def all_steps(self) -> int:
        return self.steps + self.finishing_steps


_for_a_gpu = partial(
    Recipe,
    finishing_steps=0,
    empty_share=0.06,
    variety=Variety(plain=0.25, murky=0.08, grit=0.35, mined=2_400, mine_every=2_000),
    simulated_crush=True,
    dense_repeats=2,
    max_gradient_norm=1.0,
    simulated_share=0.02,
    validate_every=100_000,
)

RECIPES = {
    "haf-lite": Recipe("haf-lite", steps=12_000, peak_rate=1e-3, int8=True),
    "harden": Recipe(
        "haf-lite",
        steps=0,
        finishing_steps=2_000,
        peak_rate=1e-3,
        norm_batches=0,
        empty_share=0.16,
        starved_share=0.3,
        validate_every=1000,
        int8=True,
    ),
    "haf-dino": Recipe(
        "haf-dino",
        steps=3_300,
        finishing_steps=0,
        peak_rate=6e-4,
        front_end_rate_share=0.045,
        batch=8,
        late_batch=8,
        late_crop_px=256,
        decay_share=0.5,
        frozen_norm_share=2_700 / 3_300,
        norm_batches=30,
        empty_share=0.07,
        variety=Variety(),
        dense_repeats=2,
        max_gradient_norm=1.0,
        simulated_share=0.03,
        validate_every=3_300,
        int8=True,
    ),
    "haf-dino-more": Recipe(
        "haf-dino",
        steps=2_700,
        finishing_steps=0,
        peak_rate=4e-4,
        front_end_rate_share=0.055,
        batch=8,
        late_batch=8,
        late_crop_px=256,
        frozen_norm_share=1,
        norm_batches=0,
        empty_share=0.06,
        variety=Variety(plain=0.35, grit=0.35, mined=1_200),
        dense_repeats=2,
        max_gradient_norm=1.0,
        simulated_share=0.02,
        validate_every=100_000,
        int8=True,
    ),
    "haf-vgg16": Recipe(
        "haf-vgg16",
        steps=2_400,
        finishing_steps=250,
        peak_rate=1e-3,
        front_end_rate_share=0.1,
        fixed_layers=10,
        batch=8,
        late_batch=4,
        warm_up_steps=50,
        norm_batches=30,
        average_steps=150,
        validate_every=1000,
    ),
    "haf-dino-long": _for_a_gpu(
        "haf-dino",
        steps=10_000,
        peak_rate=6e-4,
        front_end_rate_share=0.06,
        batch=64,
        late_batch=64,
        late_crop_px=256,
        frozen_norm_share=0.5,
        norm_batches=8,
        average_steps=500,
        int8=True,
    ),
    "haf-lite-pruned": _for_a_gpu(
        "haf-lite",
        steps=16_000,
        peak_rate=2e-3,
        pruned_to=((32, 32), (96, 64), (192, 96)),
        batch=128,
        late_batch=56,
        frozen_norm_share=0.2,
        norm_batches=12,
        average_steps=500,
        int8=True,
    ),
    "haf-vgg16-long": _for_a_gpu(
        "haf-vgg16",
        steps=5_000,
        peak_rate=1e-3,
        front_end_rate_share=0.1,
        fixed_layers=10,
        batch=48,
        late_batch=24,
        norm_batches=12,
    ),
    "paper": Recipe(
        "haf-vgg16",
        as_in_the_paper=True,
        steps=32_000,
        finishing_steps=0,
        peak_rate=1e-4,
        batch=8,
        late_batch=4,
        norm_batches=30,
        average_steps=1,
        weight_decay=0,
    ),
    "smoke": Recipe(
        "haf-lite",
        steps=36,
        finishing_steps=4,
        peak_rate=1e-3,
        batch=4,
        crop_px=64,
        pretrained=False,
        warm_up_steps=4,
        late_crop_px=128,
        late_batch=2,
        norm_batches=4,
        simulated_venues=0,
        validate_every=20,
    ),
}
