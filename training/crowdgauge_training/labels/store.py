"""A folder that is being labelled. Every change is on disk before the call returns."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import images_in, read_image, size_wh
from crowdgauge_training.labels import find_sets, points_csv
from crowdgauge_training.labels.fit import require_same_size
from crowdgauge_training.labels.image import Points

_DRAFTS, _ORIGINAL = ".drafts.csv", "points-original.csv"


class LabelStore:
    """Only confirmed frames are in points.csv. Drafts are kept beside it, where nothing learns from them."""

    def __init__(self, folder: Path) -> None:
        self.folder = _with_the_labels(folder.resolve())
        self._labels, self._drafts = points_csv.file_in(self.folder), self.folder / _DRAFTS
        self.notes: list[str] = []
        self.confirmed: dict[Path, Points] = {}
        try:
            self._import()
        except UserError as error:
            if not self._labels.exists():
                raise
            self.confirmed = points_csv.read_points(self._labels, skip_missing=True)
            self.notes.append(f"{error} The rows of missing images go with the next change.")
        self.drafts = points_csv.read_points(self._drafts, skip_missing=True) if self._drafts.exists() else {}
        self.images = sorted({*images_in(self.folder), *self.confirmed})

    def _import(self) -> None:
        for found in find_sets(self.folder, depth=0) if self.folder.is_dir() else []:
            for image in found.images:
                if image.labelled_wh:  # A points.csv could no longer show this mistake.
                    require_same_size(image, size_wh(read_image(image.path)))
            self.notes, self.confirmed = found.notes, {image.path: image.heads_xy for image in found.images}

    def keep(self, image: Path, heads_xy: Points, *, confirm: bool = False) -> None:
        """A change to a confirmed frame is a change of its labels."""
        if confirm or image in self.confirmed:
            with self._changing_labels() as confirmed:
                confirmed[image] = heads_xy
            self._drop_draft(image)
        else:
            self.drafts[image] = heads_xy
            points_csv.write_points(self._drafts, self.drafts)

    def withdraw(self, image: Path) -> None:
        """Its points become a draft again."""
        if image in self.confirmed:
            self.drafts[image] = self.confirmed[image]
            points_csv.write_points(self._drafts, self.drafts)
            with self._changing_labels() as confirmed:
                confirmed.pop(image, None)

    @contextmanager
    def _changing_labels(self) -> Iterator[dict[Path, Points]]:
        """Starts from the file as it is now, since a spreadsheet may have changed it."""
        confirmed = dict(self.confirmed)
        if self._labels.exists():
            confirmed = points_csv.read_points(self._labels, skip_missing=True)
            original = self.folder / _ORIGINAL
            try:
                # It may have further columns, or rows of missing images, which we do not write.
                if not original.exists() and self._labels.read_bytes() != points_csv.as_bytes(
                    self.folder, confirmed
                ):
                    shutil.copy(self._labels, original)
            except OSError as error:
                raise UserError(f"{original} cannot be written: {error.strerror}.") from None
        yield confirmed
        points_csv.write_points(self._labels, confirmed)
        self.confirmed = confirmed

    def _drop_draft(self, image: Path) -> None:
        if self.drafts.pop(image, None) is not None:
            points_csv.write_points(self._drafts, self.drafts)


def _with_the_labels(folder: Path) -> Path:
    """Itself, unless it has no images of its own and one labelled set below it."""
    if not folder.is_dir() or images_in(folder) or points_csv.file_in(folder).exists():
        return folder
    found = [each.folder for each in find_sets(folder) if each.folder]
    if len(found) > 1:
        raise UserError(f"{folder} holds several labelled sets, such as {found[0]}: choose one.")
    return found[0] if found else folder
