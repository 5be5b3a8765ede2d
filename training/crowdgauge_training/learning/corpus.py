"""The pictures of a run, decoded once: what it trains on, and what it holds out."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, cycle

import cv2
import numpy as np

from crowdgauge_engine.card import TrainingData, WorkingSizes
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame, images_in, read_image, resize, size_wh
from crowdgauge_training.evaluation import evenly
from crowdgauge_training.labels.fit import require_same_size
from crowdgauge_training.labels.image import EmptyScenes, LabelledImage, LabelledSet, Points, inside
from crowdgauge_training.learning.negatives import negative
from crowdgauge_training.learning.paper import DENSE_SET_HEADS
from crowdgauge_training.recipes import Recipe
from crowdgauge_training.simulation.crowd import CYCLE_S
from crowdgauge_training.simulation.pinhole import PinholeCamera
from crowdgauge_training.simulation.venue import DEMO_SEED, SimulatedVenue
from crowdgauge_training.spoiling import COLOURED, H264, TURNED

MIN_IMAGES = 4
HELD_OUT = "held-out"
_EMPTY_HELD_OUT_EVERY = 10
_HELD_OUT_NEGATIVES = 160
_FRAMES_PER_VENUE = 5
_NO_HEADS = np.empty((0, 2))
_THUMBNAIL_SIDE = 32
_SAME_PICTURE_CORRELATION = 0.98
"""In ShanghaiTech, copies of one picture reach 0.99 and different pictures 0.86."""


@dataclass(frozen=True, eq=False)
class Picture:
    frame_bgr: Frame
    heads_xy: Points
    of_dense_set: bool = False
    partly_labelled: bool = False


@dataclass
class Corpus:
    crowds: list[Picture] = field(default_factory=list)
    empty: list[list[Frame]] = field(default_factory=list)
    """Folder by folder."""
    simulated: list[Picture] = field(default_factory=list)
    validation: list[Picture] = field(default_factory=list)
    """At their working sizes."""
    validation_images: list[LabelledImage] = field(default_factory=list)
    other_validation: dict[str, list[Picture]] = field(default_factory=dict)
    """By name: other cameras, negatives, and spoilt copies of `validation`."""
    other_cameras: list[Picture] = field(default_factory=list)
    """Those of them in which everybody is labelled."""
    test_sets: list[LabelledSet] = field(default_factory=list)
    """Only for the card, once the checkpoint has been chosen."""
    credits: list[TrainingData] = field(default_factory=list)

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        empty = [Picture(frame_bgr, _NO_HEADS) for folder in self.empty for frame_bgr in folder]
        for picture in chain(self.crowds, empty, self.validation, *self.other_validation.values()):
            digest.update(repr(picture.frame_bgr.shape).encode() + picture.heads_xy.round(2).tobytes())
        return digest.hexdigest()


def load_corpus(
    sets: Sequence[LabelledSet], empty: EmptyScenes | None, recipe: Recipe, say: Callable[[str], None]
) -> Corpus:
    corpus = Corpus(test_sets=[found for found in sets if found.split == "test"])
    test_thumbnails = np.array(
        [_thumbnail(read_image(image.path)) for found in corpus.test_sets for image in found.images]
    ).reshape(-1, _THUMBNAIL_SIDE**2)
    for found in sets:
        if found.split == "validation":
            corpus.other_validation[found.name] = [
                replace(
                    at_working_size(read_image(image.path), image.heads_xy, WorkingSizes()),
                    partly_labelled=found.partly_labelled,
                )
                for image in found.images
            ]
            corpus.other_cameras += [] if found.partly_labelled else corpus.other_validation[found.name]
        elif found.split != "test":
            _add_set(corpus, found, test_thumbnails, recipe, say)
    if len(corpus.crowds) + len(corpus.validation) < MIN_IMAGES or not corpus.crowds:
        raise UserError(f"Training needs at least {MIN_IMAGES} labelled images that are not test images.")

    if recipe.variety:
        _add_spoilt_copies(corpus)
    if empty:
        _add_empty(corpus, empty, recipe)
    corpus.simulated = _simulated_pictures(recipe.simulated_venues, recipe.simulated_crush)
    if corpus.simulated:
        terms = f"drawn by Crowdgauge's simulator, as the demo is; {recipe.simulated_share:.0%} of the crops"
        corpus.credits.append(
            TrainingData(name="simulated venues", images=len(corpus.simulated), terms=terms)
        )
    return corpus


def _add_set(
    corpus: Corpus, found: LabelledSet, test_thumbnails: Frame, recipe: Recipe, say: Callable[[str], None]
) -> None:
    usable, outside = [], 0
    for note in found.notes:
        say(note)
    for image in found.images:
        frame_bgr = read_image(image.path)
        require_same_size(image, size_wh(frame_bgr))
        # Frames of one fixed camera are all alike in a thumbnail, so only photo collections are screened.
        likeness = test_thumbnails @ _thumbnail(frame_bgr)
        if not found.own_labels and (likeness > _SAME_PICTURE_CORRELATION).any():
            say(f"Left out {image.path}: it is the same picture as a test image.")
            continue
        outside += int((~inside(image.heads_xy, size_wh(frame_bgr))).sum())
        usable.append((image, at_working_size(frame_bgr, image.heads_xy, WorkingSizes())))
    if outside:
        say(f"{found.name}: {outside} points lie outside their image and are not trained on.")

    # Evenly spaced by crowd size, so that even a small split spans sparse and dense.
    usable.sort(key=lambda pair: len(pair[0].heads_xy))
    held = max(1, round(len(usable) * recipe.validation_share))
    held_out = set(evenly(range(len(usable)), held))
    dense = bool(usable) and len(usable[len(usable) // 2][0].heads_xy) >= DENSE_SET_HEADS
    for index, (image, picture) in enumerate(usable):
        if index in held_out:
            corpus.validation.append(picture)
            corpus.validation_images.append(image)
        else:
            corpus.crowds.append(replace(picture, of_dense_set=dense))
    corpus.credits.append(TrainingData(name=found.name, images=max(len(usable) - held, 0), terms=found.terms))


def _add_spoilt_copies(corpus: Corpus) -> None:
    """Of the fuller half of the held-out pictures, as a dense crowd suffers most."""
    fuller = sorted(corpus.validation, key=lambda picture: len(picture.heads_xy))[
        len(corpus.validation) // 2 :
    ]
    for name, kinds in (("coloured", COLOURED), ("H.264", H264), ("turned", TURNED)):
        corpus.other_validation[name] = [
            Picture(*spoil(picture.frame_bgr, picture.heads_xy))
            for picture, spoil in zip(fuller, cycle(kinds.values()))
        ]


def _add_empty(corpus: Corpus, empty: EmptyScenes, recipe: Recipe) -> None:
    held_out = []
    for folder in empty.folders:
        places = [read_image(path) for path in images_in(folder)]
        if not places:
            raise UserError(f"{folder} holds no images.")
        if recipe.variety and len(places) >= _EMPTY_HELD_OUT_EVERY:
            held_out.append(places[::_EMPTY_HELD_OUT_EVERY])
            del places[::_EMPTY_HELD_OUT_EVERY]
        corpus.empty.append(places)
    if held_out:
        corpus.other_validation["negatives"] = [
            Picture(
                negative(held_out, number, recipe.crop_px, recipe.variety.grit if recipe.variety else 0),
                _NO_HEADS,
            )
            for number in range(_HELD_OUT_NEGATIVES)
        ]
    images = sum(map(len, corpus.empty))
    corpus.credits.append(TrainingData(name="pictures without people", images=images, terms=empty.terms))


def at_working_size(frame_bgr: Frame, heads_xy: Points, sizes: WorkingSizes) -> Picture:
    working_wh = sizes.fit(size_wh(frame_bgr))
    return Picture(resize(frame_bgr, working_wh), heads_xy * working_wh / size_wh(frame_bgr))


def _thumbnail(frame_bgr: Frame) -> Frame:
    """A unit vector that survives resizing and recompression."""
    grey = resize(cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY), (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    centred = grey.ravel() - grey.mean()
    return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-6))


def _simulated_pictures(venues: int, crush: bool) -> list[Picture]:
    pictures = []
    for seed in range(DEMO_SEED + 1, DEMO_SEED + 1 + venues):
        rng = np.random.default_rng(seed)
        camera = PinholeCamera(rng.uniform(6.5, 11), rng.uniform(26, 38), rng.uniform(56, 80))
        spread = rng.uniform(0.68, 0.9) if crush and seed % 2 else 1
        venue = SimulatedVenue(seed, camera, lambda _, spread=spread: spread)  # type: ignore[misc]
        for time_s in rng.uniform(0, CYCLE_S, _FRAMES_PER_VENUE):
            pictures.append(Picture(venue.frame(time_s), venue.heads_xy(time_s)))
    return pictures
