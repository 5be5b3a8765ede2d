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
    """Only confirmed frames are in points.csv. Work on the others is kept beside it, where nothing learns
    from it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._labels, self._drafts = self.folder / points_csv.FILE_NAME, self.folder / _DRAFTS
        sets = find_sets(self.folder, depth=0) if self.folder.is_dir() else []
        images = [image for found in sets for image in found.images]
        for image in images:
            if image.labelled_wh:  # A points.csv could no longer show this mistake.
                require_same_size(image, size_wh(read_image(image.path)))
        self.notes = [note for found in sets for note in found.notes]
        self.confirmed = {image.path: image.heads_xy for image in images}
        self.drafts = points_csv.read_points(self._drafts, skip_missing=True) if self._drafts.exists() else {}
        self.images = sorted({*images_in(self.folder), *self.confirmed})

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
            confirmed = points_csv.read_points(self._labels)
            original = self.folder / _ORIGINAL
            if (
                self._labels.read_bytes() != points_csv.as_bytes(self.folder, confirmed)
                and not original.exists()
            ):
                try:
                    shutil.copy(self._labels, original)  # It may have further columns, which we do not write.
                except OSError as error:
                    raise UserError(f"{original} cannot be written: {error.strerror}.") from None
        yield confirmed
        points_csv.write_points(self._labels, confirmed)
        self.confirmed = confirmed

    def _drop_draft(self, image: Path) -> None:
        if self.drafts.pop(image, None) is not None:
            points_csv.write_points(self._drafts, self.drafts)
