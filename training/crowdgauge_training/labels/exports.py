"""The entries in the files that labelling tools export."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

Point = tuple[str, float, float]
"""With its label."""


@dataclass
class Entry:
    """One image in an export."""

    names: list[str]
    """By which to find it, the likeliest first."""
    size_wh: tuple[int, int] | None
    finished: bool
    """Whether having no shapes means that it has nobody, rather than that nobody has got to it."""
    points: list[Point] = field(default_factory=list)
    boxes: list[Point] = field(default_factory=list)
    """Their middles."""
    others: list[str] = field(default_factory=list)
    in_percent: bool = False

    def add_box(self, label: object, *left_top_right_bottom: Any) -> None:
        left, top, right, bottom = map(float, left_top_right_bottom)
        self.boxes.append((str(label or ""), (left + right) / 2, (top + bottom) / 2))


def from_xml(content: bytes) -> Iterator[Entry]:
    root = ElementTree.fromstring(content)
    if root.tag == "annotation":
        yield _voc(root)
    elif root.tag == "annotations":
        yield from _cvat(root)


def from_json(content: bytes) -> Iterator[Entry]:
    export = json.loads(content)
    if isinstance(export, list):
        yield from (_label_studio(task) for task in export if isinstance(task, dict) and "data" in task)
    elif "shapes" in export:
        yield _labelme(export)
    elif "images" in export and "annotations" in export:
        yield from _coco(export)


def from_yolo(content: bytes, name: str) -> Entry:
    entry = Entry([name], None, True, in_percent=True)
    for label, *numbers in filter(None, map(str.split, content.decode("utf-8-sig").splitlines())):
        if len(numbers) in (4, 5):
            entry.boxes.append((label, 100 * float(numbers[0]), 100 * float(numbers[1])))
        else:
            entry.others.append("polygon")
    return entry


def _size(element: Element | None) -> tuple[int, int] | None:
    width, height = (
        0 if element is None else int(element.findtext(each) or 0) for each in ("width", "height")
    )
    return (width, height) if width and height else None


def _cvat(root: Element) -> Iterator[Entry]:
    """A project keeps each subset's images in a folder of its own. A video's frames are named by number."""

    def names(element: Element, name: str) -> list[str]:
        return [f"{subset}/{name}", name] if (subset := element.get("subset")) else [name]

    for image in root.iterfind("image"):
        entry = Entry(
            names(image, image.attrib["name"]),
            (int(image.attrib["width"]), int(image.attrib["height"])),
            False,
        )
        for shape in image:
            _add_cvat_shape(entry, shape, shape.get("label", ""))
        yield entry
    frames: dict[tuple[str, ...], Entry] = {}
    for track in root.iterfind("track"):
        for shape in (each for each in track if "frame" in each.attrib):
            known_as = names(track, f"frame_{int(shape.attrib['frame']):06}")
            entry = frames.setdefault(
                tuple(known_as), Entry(known_as, _size(root.find(".//original_size")), False)
            )
            _add_cvat_shape(entry, shape, track.get("label", ""))
    yield from frames.values()


def _add_cvat_shape(entry: Entry, shape: Element, label: str) -> None:
    if shape.get("outside") == "1":
        return
    if shape.tag == "points":
        pairs = (pair.split(",") for pair in shape.attrib["points"].split(";"))
        entry.points += [(label, float(x), float(y)) for x, y in pairs]
    elif shape.tag == "box":
        entry.add_box(label, *(shape.attrib[each] for each in ("xtl", "ytl", "xbr", "ybr")))
    else:
        entry.others.append(shape.tag)


def _voc(root: Element) -> Entry:
    entry = Entry([(root.findtext("filename") or "").strip()], _size(root.find("size")), True)
    for each in root.iterfind("object[bndbox]"):
        sides = (each.findtext(f"bndbox/{side}") for side in ("xmin", "ymin", "xmax", "ymax"))
        entry.add_box(each.findtext("name"), *sides)
    return entry


def _coco(export: dict[str, Any]) -> Iterator[Entry]:
    labels, shapes = {each["id"]: each["name"] for each in export.get("categories", ())}, defaultdict(list)
    for each in export["annotations"]:
        shapes[each["image_id"]].append(each)
    for image in export["images"]:
        entry = Entry([image["file_name"]], (int(image["width"]), int(image["height"])), False)
        for each in shapes[image["id"]]:
            if each.get("iscrowd") or not each.get("bbox"):
                entry.others.append("crowd region" if each.get("iscrowd") else "polygon")
            else:
                left, top, width, height = map(float, each["bbox"])
                entry.add_box(labels.get(each.get("category_id")), left, top, left + width, top + height)
        yield entry


def _labelme(export: dict[str, Any]) -> Entry:
    size = (export.get("imageWidth"), export.get("imageHeight"))
    entry = Entry(
        [export["imagePath"].strip()], (int(size[0]), int(size[1])) if size[0] and size[1] else None, True
    )
    for shape in export["shapes"]:
        if shape.get("shape_type") in ("point", "points"):
            entry.points += [(str(shape.get("label") or ""), float(x), float(y)) for x, y in shape["points"]]
        elif shape.get("shape_type") == "rectangle":
            xs, ys = zip(*shape["points"], strict=True)
            entry.add_box(shape.get("label"), min(xs), min(ys), max(xs), max(ys))
        else:
            entry.others.append(str(shape.get("shape_type") or "polygon"))
    return entry


def _label_studio(task: dict[str, Any]) -> Entry:
    """Of several annotations of one task, the latest counts."""
    address = unquote(task["data"].get("image") or next(iter(task["data"].values()))).rpartition("?d=")[2]
    done = [each for each in task.get("annotations", ()) if not each.get("was_cancelled")]
    # An upload gets eight characters in front of its name.
    entry = Entry([address, re.sub(r"^.*/[0-9a-f]{8}-", "", address)], None, bool(done), in_percent=True)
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
