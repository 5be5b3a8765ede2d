"""Every camera at a glance, when there are several."""

from collections.abc import Sequence

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Level, Origin
from crowdgauge.ui import theme, wording
from crowdgauge.ui.text import ElidedLabel

_WORST_FIRST = (Level.CRITICAL, Level.WARNING, Level.UNKNOWN, Level.BUSY)


class _Entry(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.state = name, ElidedLabel()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 0, 2, 0)
        layout.setSpacing(2)
        layout.addWidget(ElidedLabel(name, bold=True))
        layout.addWidget(self.state)

    def show_view(self, view: CameraView) -> None:
        levels = {Level.UNKNOWN if each.count is None else each.level for each in view.readings}
        worst = next((level for level in _WORST_FIRST if level in levels), None)
        parts = [wording.summary(view)]
        if worst and not view.unknown:
            parts.append(f"zone {worst}")
        if view.feed.origin is not Origin.LIVE:
            parts.append(view.feed.origin)
        self.state.show_text(" · ".join(parts), theme.LEVELS[worst] if worst else theme.MUTED)


class CameraList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("cameras")
        self.setFixedWidth(220)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries: list[_Entry] = []

    def list_cameras(self, names: Sequence[str]) -> None:
        """A camera that has just been opened becomes the current one."""
        before = [entry.name for entry in self.entries]
        if list(names) == before:
            return
        current = next((row for row, name in enumerate(names) if name not in before), self.currentRow())
        self.clear()
        self.entries = [_Entry(name) for name in names]
        for entry in self.entries:
            item = QListWidgetItem(self)
            item.setSizeHint(entry.minimumSizeHint() + QSize(0, 18))
            self.setItemWidget(item, entry)
        self.setCurrentRow(min(current, len(names) - 1))
        self.setVisible(len(names) > 1)

    def show_views(self, views: Sequence[CameraView]) -> None:
        for entry, view in zip(self.entries, views, strict=True):
            entry.show_view(view)

    def step(self, rows: int) -> None:
        self.setCurrentRow((self.currentRow() + rows) % max(self.count(), 1))
