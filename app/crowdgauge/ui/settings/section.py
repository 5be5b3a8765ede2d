"""One part of the venue's settings: its fields, and Test, Save and Remove."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt6.QtWidgets import QComboBox, QFormLayout, QWidget

from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, paragraph, row
from crowdgauge.ui.settings.fields import Field
from crowdgauge.venue.fields import Settings
from crowdgauge_engine.errors import UserError


class Section(QWidget):
    def __init__(
        self,
        venue: OpenVenue,
        part: str,
        settings: type[Settings],
        explanation: str,
        fields: dict[str, Field],
        trial: Callable[[Any], str],
    ) -> None:
        """`part` is the venue's field, which may hold several. `trial` runs in the background."""
        super().__init__()
        self._venue, self._part, self._settings, self.fields, self._trial = (
            venue,
            part,
            settings,
            fields,
            trial,
        )
        self._several = isinstance(getattr(venue.venue, part), tuple)
        self.which, self.note = QComboBox(), paragraph()
        self.test, self.save = (
            button("Test", partial(self._attempt, self._test)),
            button("Save", partial(self._attempt, self._save), primary=True),
        )
        self.remove = button(
            "Remove" if self._several else "Switch off", partial(self._attempt, partial(self._put, None))
        )
        form = QFormLayout(self)
        form.setContentsMargins(16, 14, 16, 8)
        form.addRow(paragraph(explanation))
        if self._several:
            form.addRow("Which", self.which)
        for label, field in fields.items():
            form.addRow(label, field)
        form.addRow(row(self.test, self.remove, None, self.save))
        form.addRow(self.note)
        self.which.activated.connect(self._show)
        self._list(0)

    @property
    def _all(self) -> list[Any]:
        saved = getattr(self._venue.venue, self._part)
        return [*saved, None] if self._several else [saved]

    def _list(self, index: int) -> None:
        self.which.clear()
        self.which.addItems(
            getattr(each, "name", f"Number {k}") if each else "A new one"
            for k, each in enumerate(self._all, 1)
        )
        self.which.setCurrentIndex(index)
        self._show()

    def _show(self) -> None:
        chosen = self._all[self.which.currentIndex()]
        for field in self.fields.values():
            field.show_values(chosen.model_dump(exclude_defaults=True) if chosen else {})
        self.remove.setEnabled(chosen not in (None, self._unset))

    @property
    def _unset(self) -> Any:
        return None if self._several else type(self._venue.venue).model_fields[self._part].default

    def _entered(self) -> Settings:
        return self._settings.checked(
            **{key: value for field in self.fields.values() for key, value in field.values().items()}
        )

    def _attempt(self, act: Callable[[], None]) -> None:
        try:
            act()
        except UserError as error:
            self.note.show_text(str(error), theme.PROBLEM)

    def _test(self) -> None:
        trial, show = partial(self._trial, self._entered()), self.note.show_text
        show("Trying…", theme.MUTED)
        in_background(self, trial, show, lambda why: show(why, theme.PROBLEM))

    def _save(self) -> None:
        self._put(self._entered())

    def _put(self, entered: Settings | None) -> None:
        index, parts = self.which.currentIndex(), self._all
        parts[index] = entered or self._unset
        self._venue.change(
            self._venue.venue.changed(
                **{self._part: list(filter(None, parts)) if self._several else parts[0]}
            )
        )
        self._list(index if entered else 0)
        said = (
            "It lasts as long as the drill."
            if self._venue.is_drill
            else "Saved, and in force."
            if entered
            else "It is off."
        )
        self.note.show_text(said)
