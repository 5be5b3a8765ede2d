"""A field for one number. What was typed is taken whole or refused aloud: a spin box drops keys silently."""

import re

from PyQt6.QtGui import QMouseEvent
from PyQt6.QtWidgets import QLineEdit

from crowdgauge_engine.errors import UserError


class NumberField(QLineEdit):
    """Empty is zero, where `if_empty` says what that means. A click selects the whole number."""

    def __init__(
        self, value: float, highest: float, decimals: int = 1, unit: str = "", if_empty: str = ""
    ) -> None:
        super().__init__()
        self._highest, self._decimals, self._unit = highest, decimals, unit
        self.setPlaceholderText(if_empty)
        self.setMinimumWidth(50)
        self.set_value(value)

    def set_value(self, value: float) -> None:
        shown = f"{value:f}".rstrip("0").rstrip(".")
        self.setText(f"{shown} {self._unit}".strip() if value or not self.placeholderText() else "")

    def value(self) -> float:
        typed = self.text().strip()
        text = re.sub(r"[\s']", "", typed.removesuffix(self._unit))
        if not text and self.placeholderText():
            return 0
        if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
            if self._decimals and self.isModified():
                raise UserError(f"“{typed}” can be read in two ways: write a thousand as 1000.")
            text = text if self._decimals else re.sub("[.,]", "", text)
        if not re.fullmatch(r"\d+[.,]?\d*|[.,]\d+" if self._decimals else r"\d+", text):
            raise UserError(f"“{typed}” is not a {'number' if self._decimals else 'whole number'} from 0 up.")
        if (value := float(text.replace(",", "."))) > self._highest:
            raise UserError(f"“{typed}” is too much: the most is {self._highest:,.0f}.")
        return value

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        super().mouseReleaseEvent(event)
        if not self.hasSelectedText():
            self.selectAll()
