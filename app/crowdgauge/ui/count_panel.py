"""The count in large type, the camera's state, and its zones."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QGridLayout, QScrollArea, QVBoxLayout, QWidget

from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Reading
from crowdgauge.ui import theme, wording
from crowdgauge.ui.text import ElidedLabel, Label
from crowdgauge.venue.model import Zone


def _card() -> QFrame:
    card = QFrame()
    card.setObjectName("card")
    return card


class ZoneCard(QFrame):
    def __init__(self, zone: Zone, line_colour: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self._zone = zone
        self.count, self.level, self.detail = Label(), Label(bold=True), ElidedLabel()
        self.count.setFont(theme.figures_font(26))
        grid = QGridLayout(self)
        grid.setContentsMargins(16, 10, 16, 12)
        grid.setVerticalSpacing(2)
        grid.addWidget(Label("━", 15, colour=line_colour), 0, 0)
        grid.addWidget(ElidedLabel(zone.name, 15, bold=True), 0, 1)
        grid.addWidget(self.count, 0, 2, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(self.detail, 1, 0, 1, 2)
        grid.addWidget(self.level, 1, 2, Qt.AlignmentFlag.AlignRight)
        grid.setColumnStretch(1, 1)

    def show_reading(self, reading: Reading) -> None:
        known = reading.count is not None
        self.count.show_text(wording.people(reading), theme.TEXT if known else theme.UNKNOWN)
        details = []
        if reading.density is not None:
            details.append(f"{reading.density:.1f} per m²")
        if reading.count is not None and self._zone.capacity:
            details.append(f"{reading.count / self._zone.capacity:.0%} full")
        self.detail.show_text(
            "  ·  ".join(details or ["No limits set" if known else wording.STATES[reading.status]]),
            theme.MUTED,
        )
        if reading.level and known:
            self.level.show_text(f"● {reading.level.capitalize()}", theme.LEVELS[reading.level])
        else:
            self.level.show_text("")


class CountPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(320)
        self.name, self.source = ElidedLabel(size_px=17, bold=True), ElidedLabel(size_px=12)
        self.count, self.unit, self.state = Label(), Label(size_px=14), Label(bold=True)
        self.count.setFixedHeight(104)
        self.count.setAccessibleName("People in view")
        summary = _card()
        column = QVBoxLayout(summary)
        column.setContentsMargins(16, 14, 16, 14)
        column.setSpacing(2)
        for label in (self.name, self.source, self.count, self.unit):
            column.addWidget(label)
        column.addSpacing(12)
        column.addWidget(self.state)

        self._zones: tuple[Zone, ...] = ()
        self.zone_cards: list[ZoneCard] = []
        self._scroll = QScrollArea()
        self._scroll.setWidgetResizable(True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._list_zones(())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addWidget(summary)
        layout.addWidget(self._scroll, 1)

    def show_view(self, view: CameraView) -> None:
        whole = view.readings[0]
        self.name.show_text(view.settings.name)
        self.source.show_text(view.settings.source.label, theme.MUTED)
        text = wording.people(whole)
        self.count.setFont(theme.figures_font(84 if len(text) <= 5 else 52))
        self.count.show_text(text, theme.UNKNOWN if view.unknown else theme.TEXT)
        self.unit.show_text("There is no count" if view.unknown else "people in view, estimated", theme.MUTED)
        self.state.show_text(
            f"● {wording.STATES[whole.status]}", theme.UNKNOWN if view.unknown else theme.ACCENT
        )
        if view.settings.zones != self._zones:
            self._list_zones(view.settings.zones)
        for card, reading in zip(self.zone_cards, view.readings[1:], strict=True):
            card.show_reading(reading)

    def _list_zones(self, zones: tuple[Zone, ...]) -> None:
        self._zones = zones
        self.zone_cards = [ZoneCard(zone, theme.zone_line(index)) for index, zone in enumerate(zones)]
        sheet = QWidget()
        column = QVBoxLayout(sheet)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        for card in self.zone_cards:
            column.addWidget(card)
        if not zones:
            hint = Label(
                "This camera has no zones, so no danger level is judged. "
                "Zones and their limits are set in a venue file.",
                colour=theme.MUTED,
            )
            hint.setWordWrap(True)
            hint.setContentsMargins(16, 4, 16, 0)
            column.addWidget(hint)
        column.addStretch()
        self._scroll.setWidget(sheet)
