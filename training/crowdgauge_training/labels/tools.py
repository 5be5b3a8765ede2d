"""A labelling tool's export, matched with its images. Any shape that is not taken for a head is reported."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

import numpy as np

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import read_at_most
from crowdgauge_engine.frames import IMAGE_SUFFIXES, read_image, size_wh
from crowdgauge_training.labels.exports import Entry, from_json, from_xml, from_yolo
from crowdgauge_training.labels.image import MAX_LABEL_FILE_MB, LabelledImage, LabelledSet

_LOOKS_LIKE_AN_EXPORT = re.compile(rb'<annotation|"(annotations|shapes|data)"|^\xff\xfe')
_LOOKS_LIKE_YOLO = re.compile(rb"(\xef\xbb\xbf)?\s*(\d+([ \t]+[01]?\.?\d[\d.e-]*){4}|\Z)")


def _label_files(folder: Path) -> list[Path]:
    """Beside the images, or where COCO, VOC and YOLO keep them."""
    apart = [
        each
        for each in folder.glob("[!.]*")
        if each.name.lower() in ("annotations", "labels") and each.is_dir()
    ]
    found = [*folder.glob("[!.]*"), *(file for each in apart for file in each.rglob("[!.]*"))]
    return sorted(
        each for each in found if each.suffix.lower() in (".xml", ".json", ".txt") and each.is_file()
    )


def read_exports(folder: Path, boxes_are_heads: bool = False) -> LabelledSet | None:
    entries: list[tuple[Path, Entry]] = []
    for file in _label_files(folder):
        kind, content = file.suffix.lower(), read_at_most(file, MAX_LABEL_FILE_MB)
        # Other programs leave files of these kinds too.
        if not (_LOOKS_LIKE_YOLO.match(content) if kind == ".txt" else _LOOKS_LIKE_AN_EXPORT.search(content)):
            continue
        try:
            if kind == ".txt":
                found = [
                    from_yolo(
                        content, file.relative_to(folder).with_suffix("").as_posix().removeprefix("labels/")
                    )
                ]
            else:
                found = list((from_xml if kind == ".xml" else from_json)(content))
            entries += [(file, entry) for entry in found]
        except (
            ElementTree.ParseError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RuntimeError,
        ):
            raise UserError(
                f"{file} is damaged, or is not as CVAT, LabelMe, Label Studio, COCO, VOC or YOLO write it."
            ) from None
    if not any(
        entry.points or entry.boxes or entry.others or file.suffix != ".txt" for file, entry in entries
    ):
        return None
    for _, entry in entries:
        entry.points += entry.boxes if boxes_are_heads else []
        entry.others[:0] = [] if boxes_are_heads else ["box"] * len(entry.boxes)
    return _as_set(folder, entries)


def _as_set(folder: Path, entries: list[tuple[Path, Entry]]) -> LabelledSet:
    by_name = defaultdict(list)
    for path in sorted(folder.rglob("[!.]*")):
        if path.suffix.lower() in IMAGE_SUFFIXES:
            for name in (path.name, path.stem):  # A video's frames, and YOLO's images, go without a suffix.
                by_name[normalize("NFC", name)].append(path)
    images: dict[Path, LabelledImage] = {}
    for file, entry in entries:
        if entry.points or (entry.finished and not entry.others):
            path = _find_image(file, entry.names, by_name)
            if path in images:
                raise UserError(f"{file}: {path.name} is labelled twice, also in {images[path].label_file}.")
            images[path] = _labelled(path, file, entry)
    notes = []
    if others := Counter(kind for _, entry in entries for kind in entry.others):
        first = next(file for file, entry in entries if entry.others)
        listed = ", ".join(f"{number} {kind}" for kind, number in others.items())
        notes.append(f"{first}: shapes that are not points are left out ({listed}).")
        notes[-1] += " If the boxes are around heads, say so with --boxes-are-heads." * ("box" in others)
    if len(labels := sorted({label for _, entry in entries for label, _, _ in entry.points})) > 1:
        notes.append(f"{folder}: every point counts as one head, whatever its label ({', '.join(labels)}).")
    if unlabelled := len(entries) - len(images):
        notes.append(f"{folder}: {unlabelled} without any point are taken as unlabelled, not as empty.")
    return LabelledSet([images[path] for path in sorted(images)], notes=notes)


def _find_image(file: Path, names: list[str], by_name: dict[str, list[Path]]) -> Path:
    for name in (normalize("NFC", each.replace("\\", "/")) for each in names):
        same = by_name.get(name.rpartition("/")[2], [])
        exact = [
            path
            for path in same
            if any(each.as_posix().endswith(f"/{name}") for each in (path, path.with_suffix("")))
        ]
        # Where its own folder is here, it is no other's.
        has_its_folder = "/" in name and (file.parent / name).parent.is_dir()
        found = (exact if exact or has_its_folder else same) or [file.parent / name]
        if len(found) > 1:
            raise UserError(f"{file}: “{name}” could be {found[0]} or {found[1]}.")
        if found[0].is_file():
            return found[0]
    raise UserError(f"{file}: there is no image “{names[0]}” in that folder.")


def _labelled(path: Path, file: Path, entry: Entry) -> LabelledImage:
    heads_xy, labelled_wh = np.array([point[1:] for point in entry.points]).reshape(-1, 2), entry.size_wh
    if not np.isfinite(heads_xy).all():
        raise UserError(f"{file}: a point of {path.name} is not a position.")
    if entry.in_percent and len(heads_xy):
        # Shares of the picture hold at any resolution of the same shape.
        actual_wh = size_wh(read_image(path))
        if not labelled_wh or abs(actual_wh[0] * labelled_wh[1] / (actual_wh[1] * labelled_wh[0]) - 1) < 0.01:
            labelled_wh = actual_wh
        heads_xy = heads_xy / 100 * labelled_wh
    return LabelledImage(path, heads_xy, file, labelled_wh=labelled_wh)
