"""Fields that each show and give back one value of the settings."""

from collections.abc import Mapping
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListWidget, QListWidgetItem

from crowdgauge.capture.login import VARIABLE_PREFIX
from crowdgauge.ui.number_field import NumberField
from crowdgauge.venue import secrets
from crowdgauge_engine.errors import UserError


class Text(QLineEdit):
    def __init__(self, key: str, hint: str = "", *, listed: bool = False) -> None:
        super().__init__()
        self._key, self._listed = key, listed
        self.setPlaceholderText(hint)

    def show_values(self, values: Mapping[str, Any]) -> None:
        self.setText(", ".join(values.get(self._key) or ()) if self._listed else values.get(self._key) or "")

    def values(self) -> dict[str, Any]:
        text = self.text().strip()
        return {self._key: text.replace(",", " ").split() if self._listed else text} if text else {}


class Secret(QLineEdit):
    """What is typed goes to the keyring, unless it names a variable. What is there already is never shown."""

    def __init__(self, variable_key: str, hint: str, settings: Any = None) -> None:
        super().__init__()
        self._keys, self._hint, self._settings, self._kept = (
            ("url", variable_key, "keyring"),
            hint,
            settings,
            dict[str, Any](),
        )
        self.setEchoMode(QLineEdit.EchoMode.PasswordEchoOnEdit if settings else QLineEdit.EchoMode.Password)

    def show_values(self, values: Mapping[str, Any]) -> None:
        self._kept = {key: values[key] for key in self._keys if values.get(key)}
        self.clear()
        self.setPlaceholderText(self._kept.get(self._keys[1], "Unchanged") if self._kept else self._hint)

    def values(self) -> dict[str, Any]:
        if not (text := self.text()):
            if self._settings and not self._kept:
                raise UserError("Type its address.")
            return self._kept
        if text.strip().startswith(VARIABLE_PREFIX):
            return {self._keys[1]: text.strip()}
        try:
            if self._settings:
                self._settings.require_valid(text)
        except ValueError as error:
            raise UserError(f"Address: {error}.") from None
        return {"keyring": secrets.hold(text)}


class Number(NumberField):
    def __init__(self, key: str, unit: str, hint: str) -> None:
        super().__init__(0, 100_000, 0, unit, hint)
        self._key = key

    def show_values(self, values: Mapping[str, Any]) -> None:
        self.set_value(values.get(self._key) or 0)

    def values(self) -> dict[str, Any]:
        return {self._key: int(self.value())} if self.value() else {}


class Tick(QCheckBox):
    def __init__(self, key: str, text: str) -> None:
        super().__init__(text)
        self._key = key

    def show_values(self, values: Mapping[str, Any]) -> None:
        self.setChecked(bool(values.get(self._key)))

    def values(self) -> dict[str, Any]:
        return {self._key: self.isChecked()}


class Choice(QComboBox):
    def __init__(self, key: str, *choices: str) -> None:
        super().__init__()
        self._key = key
        self.addItems(choices)

    def show_values(self, values: Mapping[str, Any]) -> None:
        self.setCurrentText(values.get(self._key, self.itemText(0)))

    def values(self) -> dict[str, Any]:
        return {self._key: self.currentText()}


class Ticks(QListWidget):
    """With none ticked, all are meant."""

    def __init__(self, key: str, choices: Mapping[Any, str]) -> None:
        super().__init__()
        self._key, self._choices, self._items = key, choices, dict[Any, QListWidgetItem]()
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setFixedHeight(66)

    def show_values(self, values: Mapping[str, Any]) -> None:
        chosen = values.get(self._key) or ()
        self.clear()
        texts = {each: " › ".join(each) for each in chosen if each not in self._choices}
        self._items = {each: QListWidgetItem(text, self) for each, text in {**self._choices, **texts}.items()}
        for each, item in self._items.items():
            item.setCheckState(Qt.CheckState.Checked if each in chosen else Qt.CheckState.Unchecked)

    def values(self) -> dict[str, Any]:
        return {
            self._key: [
                each for each, item in self._items.items() if item.checkState() is Qt.CheckState.Checked
            ]
            or None
        }


Field = Text | Secret | Number | Tick | Choice | Ticks
