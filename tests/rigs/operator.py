"""What an operator does to the real widgets."""

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QFileDialog, QLabel, QLineEdit

from crowdgauge.ui.number_field import NumberField

CTRL = Qt.KeyboardModifier.ControlModifier
PATIENCE_MS = 30_000


def press(qtbot, window, key, modifier=CTRL):
    with qtbot.waitActive(window):
        window.activateWindow()
    qtbot.keyClick(window, key, modifier)


def choose(window, text):
    (action,) = [each for each in window.actions() if each.iconText() == text]
    assert action.isEnabled()
    action.trigger()


def shown_count(qtbot, window):
    label = window.dashboard.counts.count
    qtbot.waitUntil(lambda: label.isVisible() and label.text().isdecimal(), timeout=PATIENCE_MS)
    return int(label.text())


def wait_until_unknown(qtbot, window):
    qtbot.waitUntil(lambda: window.dashboard.counts.count.text() == "Unknown", timeout=PATIENCE_MS)


def visible(window, kind):
    (found,) = [each for each in window.findChildren(kind) if each.isVisible()]
    return found


def choose_path(qtbot, window, path):
    dialog = visible(window, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def all_text(window):
    return " ".join([window.windowTitle()] + [label.text() for label in window.findChildren(QLabel)])


def click(qtbot, widget, at=None):
    assert widget.isVisible()
    assert widget.isEnabled()
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())


def type_into(qtbot, field, text):
    """A number field must need no more than the click."""
    click(qtbot, field)
    if not isinstance(field, NumberField):
        field.selectAll()
    qtbot.keyClicks(field, str(text))


def enter(qtbot, field, text):
    type_into(qtbot, field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def on_picture(canvas, fractions):
    picture = canvas.picture
    return QPoint(
        round(picture.left() + fractions[0] * picture.width()),
        round(picture.top() + fractions[1] * picture.height()),
    )


def drag(qtbot, widget, start, end):
    qtbot.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(widget, end)
    qtbot.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)
