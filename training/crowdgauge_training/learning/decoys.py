"""Made-up pictures with nobody in them, of the kinds that a network takes for a crowd."""

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame, resize, size_wh
from crowdgauge_training.learning.augmentation import compressed


def picture_of_nothing(side_px: int, rng: np.random.Generator) -> Frame:
    """A flat colour or noise of some grain, as a failing camera sends."""
    grain = int(rng.choice([1, 1, 2, 4, 8]))
    noise = rng.uniform(-1, 1, (side_px // grain, side_px // grain, rng.choice([1, 3])))
    level = rng.uniform(-40, 295) + rng.normal(0, 15, 3) if rng.random() < 0.6 else np.full(3, 128)
    picture = (level + noise * rng.choice([0, 10, 50, 128])).clip(0, 255).astype(np.uint8)
    return resize(picture, (side_px, side_px))


def heap_of_things(source_bgr: Frame, side_px: int, rng: np.random.Generator) -> Frame:
    """Head-sized lumps that cast shadows, as stones, leaves and fruit do, in the colours of a real place."""
    radius_px, squash = np.exp(rng.uniform(np.log(2.5), np.log(18))), rng.uniform(0.3, 0.9)
    count = min(int(rng.uniform(0.3, 1.2) * (side_px / radius_px) ** 2), 3000)
    picture = resize(source_bgr, (side_px, side_px)).copy()
    colours = picture.reshape(-1, 3)[rng.integers(side_px**2, size=count)].astype(float)
    colours += (colours.mean(axis=0) - colours) * rng.random()
    colours = (colours + 30) * rng.uniform(0.6, 1.4, (count, 1))
    shadow, shade = rng.normal(0, 0.2, 2) * radius_px, rng.uniform(0.1, 0.7)
    corners = np.linspace(0, 2 * np.pi, int(rng.choice([5, 7, 12])), endpoint=False)
    reach = radius_px * rng.lognormal(0, 0.3, (count, 1)) * rng.uniform(0.8, 1.2, (count, len(corners)))
    turned = reach * (np.cos(corners) + 1j * squash * np.sin(corners)) * np.exp(7j * rng.random((count, 1)))
    outlines = np.stack([turned.real, turned.imag], axis=-1)
    for centre, outline, colour in zip(rng.uniform(0, side_px, (count, 2)), outlines, colours, strict=True):
        for shift, size, light in ((shadow, 1.15, shade), (0, 1, 0.85), (-shadow, 0.6, 1)):
            points = (centre + shift + outline * size).astype(np.int32)
            cv2.fillConvexPoly(picture, points, (colour * light).tolist())
    grain = rng.standard_normal((side_px, side_px, 1), np.float32) * rng.uniform(0, 25)
    picture = (picture + grain).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.2)))


def wallpaper(source_bgr: Frame, side_px: int, rng: np.random.Generator) -> Frame:
    """A piece of a real place, shrunk and repeated, as seats, tiles and windows are."""
    source_wh = np.array(size_wh(source_bgr))
    piece_wh = np.maximum(source_wh * rng.uniform(0.08, 0.6), 1).astype(int)
    left, top = rng.integers(0, source_wh - piece_wh + 1)
    tile_px = int(side_px * rng.uniform(0.05, 0.5))
    tile = resize(source_bgr[top : top + piece_wh[1], left : left + piece_wh[0]], (tile_px, tile_px))
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(-30, 30), 1)
    border = cv2.BORDER_WRAP if rng.random() < 0.5 else cv2.BORDER_REFLECT
    return cv2.warpAffine(tile, turn, (side_px, side_px), borderMode=border)


def scattered_tiles(source_bgr: Frame, side_px: int, rng: np.random.Generator) -> Frame:
    """A place shrunk until its grain is the size of far heads. Each tile is turned and shifted."""
    tile_px = round(np.exp(rng.uniform(np.log(36), np.log(200))))
    tile = resize(source_bgr, (tile_px, tile_px))
    across = side_px // tile_px + 2

    def another() -> Frame:
        shifted = np.roll(tile, rng.integers(tile_px, size=2), axis=(0, 1))
        return np.rot90(shifted, int(rng.integers(4)))[:: rng.choice([-1, 1])]

    floor = np.vstack([np.hstack([another() for _ in range(across)]) for _ in range(across)])
    left, top = rng.integers(tile_px, size=2)
    return np.ascontiguousarray(floor[top : top + side_px, left : left + side_px])


def littered(ground_bgr: Frame, rng: np.random.Generator, most: int = 2500) -> Frame:
    """Scraps of paper, cups or leaves, in drifts."""
    picture, ground_wh = ground_bgr.copy(), size_wh(ground_bgr)
    radius_px = np.exp(rng.uniform(np.log(0.9), np.log(5)))
    count = round(np.exp(rng.uniform(np.log(0.04), 0)) * most / max(radius_px / 2, 1) ** 2)
    centres = rng.uniform(0, ground_wh, (count, 2))
    drifts = resize(rng.uniform(0, 1.3, (4, 4)).astype(np.float32), ground_wh)
    centres = centres[rng.random(count) < drifts[centres[:, 1].astype(int), centres[:, 0].astype(int)]]
    palette = rng.uniform(0, 255, (rng.integers(1, 7), 3))
    palette += (rng.choice([20, 245, 245]) - palette) * rng.random()
    squash = rng.uniform(0.3, 1)
    for centre in centres:
        axes = radius_px * rng.lognormal(0, 0.3) * np.array([1, squash * rng.uniform(0.6, 1)])
        colour = palette[rng.integers(len(palette))] * rng.uniform(0.75, 1.1)
        box = (centre.tolist(), (2 * axes).tolist(), rng.uniform(0, 180))
        cv2.ellipse(picture, box, colour.tolist(), cv2.FILLED, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.7)))


def grit(source_bgr: Frame, side_px: int, rng: np.random.Generator) -> Frame:
    """Gravel or confetti from afar. What fools a network is soft grain that gets finer with distance."""
    ground_bgr, kind = resize(source_bgr, (side_px, side_px)), rng.random()
    if kind < 0.75:
        ground_bgr = heap_of_things(source_bgr, side_px, rng)
    for _ in range(3 * (kind > 0.6)):
        ground_bgr = littered(ground_bgr, rng)
    near, far = np.cumprod([rng.uniform(0.8, 1.8), rng.uniform(1.2, 3)]) * side_px
    depth, turn = rng.uniform(1, 1.5) * (near + far) / 2, np.exp(7j * rng.random())
    floor = (np.array([-far, far, near, -near]) / 2 + np.array([0, 0, 1j, 1j]) * depth) * turn
    large_px = 2 * side_px
    to_floor = cv2.getPerspectiveTransform(
        np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * large_px,
        np.c_[floor.real, floor.imag].astype(np.float32),
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    seen_bgr = cv2.warpPerspective(ground_bgr, to_floor, (large_px, large_px), None, flags, cv2.BORDER_WRAP)
    soft_bgr = cv2.GaussianBlur(resize(seen_bgr, (side_px, side_px)), (0, 0), rng.uniform(0.3, 1))
    return compressed(soft_bgr, ".jpg", cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95)))
