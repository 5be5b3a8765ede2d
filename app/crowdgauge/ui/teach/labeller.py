"""Labels a folder's frames, one after another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QFrame, QVBoxLayout

from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, paragraph, row
from crowdgauge.ui.teach.point_canvas import CONFIRMED_COLOUR, DRAFT_COLOUR, PointCanvas
from crowdgauge.ui.text import ElidedLabel
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame, read_image
from crowdgauge_training.labels.image import Points
from crowdgauge_training.labels.store import LabelStore

_HINT = (
    "One point in the middle of every head, also half-hidden ones. Click adds, drag moves, right-click "
    "removes. The wheel zooms; drag the picture to pan."
)
_NO_HEADS = np.empty((0, 2))


class Labeller(QFrame):
    changed = pyqtSignal()

    def __init__(self, propose: Callable[[Frame], Points]) -> None:
        """`propose` is called in the background."""
        super().__init__()
        self.setObjectName("card")
        self._propose = propose
        self.store: LabelStore | None = None
        self.image: Path | None = None
        self.ready = False
        """Whether the frame and its points are there to be edited."""
        self._earlier: list[Points] = []
        self._heads_xy, self._request = _NO_HEADS, 0
        self.canvas, self.state, self.hint = (
            PointCanvas(),
            ElidedLabel(size_px=14, bold=True),
            paragraph(_HINT),
        )
        self.canvas.edited.connect(self._edit)
        acts: dict[str, tuple[Callable[[], None], list[QKeySequence]]] = {
            "Previous": (partial(self._step, -1), [QKeySequence("Left")]),
            "Next": (partial(self._step, 1), [QKeySequence("Right")]),
            "Undo": (self._undo, QKeySequence.keyBindings(QKeySequence.StandardKey.Undo)),
            "Clear": (lambda: self._edit(_NO_HEADS), []),
            "Unconfirm": (self._withdraw, []),
            "Confirm": (self._confirm, [QKeySequence("Return"), QKeySequence("Enter")]),
        }
        self.buttons = {text: button(text, act, primary=text == "Confirm") for text, (act, _) in acts.items()}
        for text, (act, keys) in acts.items():
            self.buttons[text].setToolTip(keys[0].toString() if keys else "")
            self.buttons[text].setFocusPolicy(Qt.FocusPolicy.NoFocus)
            shortcut = QShortcut(self)
            shortcut.setKeys(keys)
            shortcut.setAutoRepeat(text != "Confirm")
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(act)
        column = QVBoxLayout(self)
        column.addLayout(top := row(self.state, *self.buttons.values()))
        top.setStretch(0, 1)
        column.addWidget(self.canvas, 1)
        column.addWidget(self.hint)
        self.open(None)

    def use(self, store: LabelStore | None) -> None:
        self.store = store
        self.open(self._next_unconfirmed(0) or (store.images[0] if store and store.images else None))

    def open(self, image: Path | None) -> None:
        self.image, self.ready, self._earlier = image, False, []
        self._request += 1
        self.canvas.show_frame(None, "Opening…" if image else "There are no frames yet: collect some.")
        self._show(_NO_HEADS)
        if image and self.store:
            request, known = self._request, self.store.confirmed.get(image, self.store.drafts.get(image))

            def load() -> tuple[Frame, Points]:
                frame_bgr = read_image(image)
                return frame_bgr, self._propose(frame_bgr) if known is None else known

            in_background(
                self,
                load,
                lambda loaded: self._opened(request, *loaded),
                partial(self._opened, request, None, _NO_HEADS),
            )

    def _opened(self, request: int, frame_bgr: Frame | None, heads_xy: Points, message: str = "") -> None:
        if request == self._request:
            self.ready = frame_bgr is not None
            self.canvas.show_frame(frame_bgr, message)
            self._show(heads_xy)

    def _show(self, heads_xy: Points) -> None:
        store, self._heads_xy = self.store, heads_xy
        confirmed = bool(store and self.image in store.confirmed)
        self.canvas.show_heads(heads_xy, confirmed)
        text = ""
        if store and self.image in store.images:
            text = f"Frame {store.images.index(self.image) + 1} of {len(store.images)}"
            text += f": {len(heads_xy)} heads, {'confirmed' if confirmed else 'not confirmed'}" * self.ready
        self.state.show_text(text, CONFIRMED_COLOUR if confirmed else DRAFT_COLOUR)
        for name in ("Clear", "Confirm"):
            self.buttons[name].setEnabled(self.ready)
        self.buttons["Undo"].setEnabled(bool(self._earlier))
        self.buttons["Unconfirm"].setVisible(confirmed)
        self.changed.emit()

    def _kept(self, heads_xy: Points, keep: Callable[[LabelStore, Path], None]) -> bool:
        """What cannot be saved is not shown as done."""
        if not (self.ready and self.store and self.image):
            return False
        try:
            keep(self.store, self.image)
        except UserError as error:
            self.hint.show_text(f"Not saved. {error}", theme.PROBLEM)
            self._show(self._heads_xy)
            return False
        self.hint.show_text(_HINT, theme.MUTED)
        self._show(heads_xy)
        return True

    def _edit(self, heads_xy: Points) -> None:
        self._earlier.append(self._heads_xy)
        if not self._kept(heads_xy, lambda store, image: store.keep(image, heads_xy)):
            self._earlier.pop()

    def _undo(self) -> None:
        if self._earlier:
            heads_xy = self._earlier.pop()
            self._kept(heads_xy, lambda store, image: store.keep(image, heads_xy))

    def _withdraw(self) -> None:
        self._kept(self._heads_xy, LabelStore.withdraw)

    def _confirm(self) -> None:
        if self._kept(self._heads_xy, lambda store, image: store.keep(image, self._heads_xy, confirm=True)):
            assert self.store is not None
            assert self.image is not None
            if following := self._next_unconfirmed(self.store.images.index(self.image)):
                self.open(following)

    def _next_unconfirmed(self, start: int) -> Path | None:
        store = self.store
        return (
            next(
                (each for each in store.images[start:] + store.images[:start] if each not in store.confirmed),
                None,
            )
            if store
            else None
        )

    def _step(self, frames: int) -> None:
        if self.store and self.image in self.store.images:
            self.open(
                self.store.images[(self.store.images.index(self.image) + frames) % len(self.store.images)]
            )
