"""Our own labels: a folder of images with `points.csv`, one `image,x,y` row per head."""

import csv
import io
import math
import os
import re
from pathlib import Path
from unicodedata import normalize

import numpy as np

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import read_at_most, write_whole
from crowdgauge_training.labels.image import MAX_LABEL_FILE_MB, LabelledImage, LabelledSet, Points

FILE_NAME = "points.csv"
_COLUMNS = ("image", "x", "y")


def file_in(folder: Path) -> Path:
    return max(
        (path for path in folder.glob("*") if path.name.lower() == FILE_NAME), default=folder / FILE_NAME
    )


def read_folder(folder: Path) -> LabelledSet | None:
    path = file_in(folder)
    return LabelledSet(_read(path)) if path.is_file() else None


def read_points(path: Path, skip_missing: bool = False) -> dict[Path, Points]:
    return {image.path: image.heads_xy for image in _read(path, skip_missing)}


def write_points(path: Path, heads: dict[Path, Points]) -> None:
    write_whole(path, [as_bytes(path.parent, heads)])


def as_bytes(folder: Path, heads: dict[Path, Points]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(_COLUMNS)
    for image, heads_xy in sorted(heads.items()):
        name = Path(os.path.relpath(image, folder)).as_posix()
        if re.search("[\n\r\ud800-\udfff]", name):
            raise UserError(f"The name {name!a} cannot be written in a points.csv: rename that image.")
        # The same file, but not a formula to a spreadsheet.
        name = f"./{name}" if name.startswith(("=", "+", "-", "@", " ")) else name
        table.writerows([(name, *xy) for xy in heads_xy.round(2).tolist()] or [(name, "", "")])
    # Without the mark, Excel would save accented names back in another encoding.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _read(path: Path, skip_missing: bool = False) -> list[LabelledImage]:
    try:
        lines = read_at_most(path, MAX_LABEL_FILE_MB).decode("utf-8-sig").splitlines()
        lines[:1] = [re.sub(r"^sep=.$", "", line) for line in lines[:1]]  # A hint for Excel.
        header = next((line for line in lines if line.strip(",;\t ")), "")
        delimiter = max(",;\t", key=header.count)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except (UnicodeDecodeError, csv.Error):
        raise UserError(f"{path} is not UTF-8 text: save it as “CSV UTF-8”.") from None
    names = [name.lower() for name in rows[0][1]] if rows else []
    if any(names.count(column) != 1 for column in _COLUMNS):
        raise UserError(f"{path}: the first row must name the columns image, x and y, once each.")

    # A Mac spells the accents of file names differently.
    on_disk = {normalize("NFC", each.name): each.name for each in path.parent.iterdir()}
    heads: dict[Path, list[tuple[float, float, int]]] = {}
    # A thousand can be written with whichever of the two is not the decimal mark.
    commas = delimiter == ";" and any(re.fullmatch(r"\d+,\d+", cell) for _, cells in rows for cell in cells)
    thousands = "." if commas else "" if delimiter == ";" else ","
    for line, cells in rows[1:]:
        where = f"{path}, line {line}"
        if any(cells[len(names) :]):
            raise UserError(f"{where}: more cells than the header has columns.")
        row = dict(zip(names, cells, strict=False))
        image, x, y = (row.get(column, "") for column in _COLUMNS)
        image_path = path.parent / on_disk.get(normalize("NFC", image), image)
        if image_path not in heads and not image_path.is_file():
            if skip_missing:
                continue
            raise UserError(f"{where}: there is no image “{image}” in that folder.")
        points = heads.setdefault(image_path, [])
        if x or y:
            points.append((_pixels(x, thousands, where), _pixels(y, thousands, where), line))
    return [
        LabelledImage(
            image, np.reshape([each[:2] for each in points], (-1, 2)), path, tuple(each[2] for each in points)
        )
        for image, points in sorted(heads.items())
    ]


def _pixels(cell: str, thousands: str, where: str) -> float:
    if thousands and re.fullmatch(rf"[1-9][{thousands}]\d{{3}}", cell):
        raise UserError(f"{where}: “{cell}” is ambiguous: write it without the “{thousands}”.")
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f"{where}: “{cell}” is not a position in pixels.")
    return value
