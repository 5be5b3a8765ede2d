"""What CVAT, LabelMe and Label Studio export. Only points are heads; any other shape is reported."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import read_at_most
from crowdgauge_engine.frames import IMAGE_SUFFIXES, read_image, size_wh
from crowdgauge_training.labels.image import MAX_LABEL_FILE_MB, LabelledImage, LabelledSet

_LOOKS_LIKE_AN_EXPORT = re.compile(rb'<annotations|"(annotations|shapes|data)"|^\xff\xfe')


@dataclass
class _Entry:
    """One image in an export."""

    names: list[str]
    """By which to find it, the likeliest first."""
    size_wh: tuple[int, int] | None
    finished: bool
    """Whether having no shapes means that it has nobody, rather than that nobody has got to it."""
    points: list[tuple[str, float, float]] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    in_percent: bool = False


def read_exports(folder: Path) -> LabelledSet | None:
    entries: list[tuple[Path, _Entry]] = []
    for file in sorted(folder.glob("[!.]*")):
        read = {".xml": _cvat, ".json": _json}.get(file.suffix.lower())
        # Other programs leave files of these kinds too.
        if not (read and file.is_file()):
            continue
        if not _LOOKS_LIKE_AN_EXPORT.search(content := read_at_most(file, MAX_LABEL_FILE_MB)):
            continue
        try:
            entries += [(file, entry) for entry in read(content)]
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
                f"{file} is damaged, or is not as CVAT, LabelMe or Label Studio write it."
            ) from None
        except UserError as error:
            raise UserError(f"{file}: {error}") from None
    return _as_set(folder, entries) if entries else None


def _cvat(content: bytes) -> Iterator[_Entry]:
    root = ElementTree.fromstring(content)
    if root.tag != "annotations":
        return
    if root.find("track") is not None:
        raise UserError("it holds video tracks: export it as “CVAT for images”.")
    for image in root.iterfind("image"):
        entry = _Entry(
            [image.attrib["name"]], (int(image.attrib["width"]), int(image.attrib["height"])), False
        )
        for shape in image:
            if shape.tag != "points":
                entry.others.append(shape.tag)
            elif shape.get("outside") != "1":
                pairs = (pair.split(",") for pair in shape.attrib["points"].split(";"))
                entry.points += [(shape.get("label", ""), float(x), float(y)) for x, y in pairs]
        yield entry


def _json(content: bytes) -> Iterator[_Entry]:
    export = json.loads(content)
    if isinstance(export, dict) and "shapes" in export:
        yield _labelme(export)
    elif isinstance(export, list):
        yield from (_label_studio(task) for task in export if isinstance(task, dict) and "data" in task)


def _labelme(export: dict[str, Any]) -> _Entry:
    size = (export.get("imageWidth"), export.get("imageHeight"))
    entry = _Entry(
        [export["imagePath"].strip()], (int(size[0]), int(size[1])) if size[0] and size[1] else None, True
    )
    for shape in export["shapes"]:
        if shape.get("shape_type") in ("point", "points"):
            entry.points += [(str(shape.get("label") or ""), float(x), float(y)) for x, y in shape["points"]]
        else:
            entry.others.append(str(shape.get("shape_type") or "polygon"))
    return entry


def _label_studio(task: dict[str, Any]) -> _Entry:
    """Of several annotations of one task, the latest counts."""
    address = unquote(task["data"].get("image") or next(iter(task["data"].values()))).rpartition("?d=")[2]
    done = [each for each in task.get("annotations", ()) if not each.get("was_cancelled")]
    # An upload gets eight characters in front of its name.
    entry = _Entry([address, re.sub(r"^.*/[0-9a-f]{8}-", "", address)], None, bool(done), in_percent=True)
    for result in max(done, key=lambda each: each.get("updated_at") or "")["result"] if done else ():
        if result["type"] in ("keypointlabels", "keypoint"):
            value = result["value"]
            entry.points.append(
                ("".join(value.get("keypointlabels", ())), float(value["x"]), float(value["y"]))
            )
            entry.size_wh = (int(result["original_width"]), int(result["original_height"]))
        elif result["type"] != "relation":
            entry.others.append(result["type"].removesuffix("labels") or "labels")
    return entry


def _as_set(folder: Path, entries: list[tuple[Path, _Entry]]) -> LabelledSet:
    by_name = defaultdict(list)
    for path in sorted(folder.rglob("[!.]*")):
        if path.suffix.lower() in IMAGE_SUFFIXES:
            by_name[normalize("NFC", path.name)].append(path)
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
    if len(labels := sorted({label for _, entry in entries for label, _, _ in entry.points})) > 1:
        notes.append(f"{folder}: every point counts as one head, whatever its label ({', '.join(labels)}).")
    if unlabelled := len(entries) - len(images):
        notes.append(f"{folder}: {unlabelled} without any point are taken as unlabelled, not as empty.")
    return LabelledSet([images[path] for path in sorted(images)], notes=notes)


def _find_image(file: Path, names: list[str], by_name: dict[str, list[Path]]) -> Path:
    for name in (normalize("NFC", each.replace("\\", "/")) for each in names):
        same = by_name.get(name.rpartition("/")[2], [])
        exact = [path for path in same if path.as_posix().endswith(f"/{name}")]
        # Where its own folder is here, it is no other's.
        has_its_folder = "/" in name and (file.parent / name).parent.is_dir()
        found = (exact if exact or has_its_folder else same) or [file.parent / name]
        if len(found) > 1:
            raise UserError(f"{file}: “{name}” could be {found[0]} or {found[1]}.")
        if found[0].is_file():
            return found[0]
    raise UserError(f"{file}: there is no image “{names[0]}” in that folder.")


def _labelled(path: Path, file: Path, entry: _Entry) -> LabelledImage:
    heads_xy, labelled_wh = np.array([point[1:] for point in entry.points]).reshape(-1, 2), entry.size_wh
    if not np.isfinite(heads_xy).all():
        raise UserError(f"{file}: a point of {path.name} is not a position.")
    if entry.in_percent and labelled_wh:
        # Shares of the picture hold at any resolution of the same shape.
        actual_wh = size_wh(read_image(path))
        if abs(actual_wh[0] * labelled_wh[1] / (actual_wh[1] * labelled_wh[0]) - 1) < 0.01:
            labelled_wh = actual_wh
        heads_xy = heads_xy / 100 * labelled_wh
    return LabelledImage(path, heads_xy, file, labelled_wh=labelled_wh)
