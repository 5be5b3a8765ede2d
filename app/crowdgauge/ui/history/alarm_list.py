"""The alarms of a span, the latest first, with the pictures of the one that is chosen."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QIcon, QPixmap
from PyQt6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QTreeWidget, QTreeWidgetItem

from crowdgauge.clock import duration_text, local_time
from crowdgauge.history.incidents import Incident
from crowdgauge.readings import Level
from crowdgauge.records.pictures import Picture, pictures_of
from crowdgauge.ui import theme

_MOST_LISTED = 300


class AlarmList(QTreeWidget):
    chosen = pyqtSignal(Incident)

    def __init__(self) -> None:
        super().__init__()
        self.listed: Sequence[Incident] = ()
        self._lines: list[list[str]] = []
        self.setHeaderLabels(["Raised", "Alarm", "Place", "Lasted", "Acknowledged"])
        self.setRootIsDecorated(False)
        for column, width in enumerate((170, 110, 280, 110)):
            self.setColumnWidth(column, width)
        self.itemClicked.connect(lambda item: self.chosen.emit(self.listed[self.indexOfTopLevelItem(item)]))

    def show_alarms(self, alarms: Sequence[Incident]) -> None:
        self.listed = alarms[: -_MOST_LISTED - 1 : -1]
        if (lines := list(map(_cells, self.listed))) == self._lines:
            return
        self._lines = lines
        self.clear()
        for alarm, cells in zip(self.listed, lines, strict=True):
            grave = alarm.worst and alarm.worst is not Level.NORMAL and theme.LEVELS[alarm.worst]
            QTreeWidgetItem(self, cells).setForeground(1, QColor(grave or theme.TEXT))


def _cells(alarm: Incident) -> list[str]:
    lasted = duration_text(alarm.end_s - alarm.start_s) if alarm.end_s else "not ended"
    answers = "; ".join(each.who + (f": {each.note}" if each.note else "") for each in alarm.acknowledgements)
    return [
        f"{local_time(alarm.start_s):%a %d %b %H:%M:%S}",
        alarm.headline,
        str(alarm.subject.place),
        lasted,
        answers or "No",
    ]


class PictureStrip(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self._pictures: list[Picture] = []
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setIconSize(QSize(150, 100))
        self.setFixedWidth(510)
        self.clicked.connect(lambda index: self._enlarge(self._pictures[index.row()]))
        self.hide()

    def show_alarm(self, log: Path, alarm: Incident) -> None:
        self._pictures = pictures_of(log, alarm.subject.place, alarm.start_s, alarm.end_s or float("inf"))
        self.clear()
        for each in self._pictures:
            QListWidgetItem(
                QIcon(QPixmap(str(each.path))), f"{local_time(each.unix_s):%H:%M:%S} {each.why}", self
            )
        self.setVisible(bool(self._pictures))

    def _enlarge(self, picture: Picture) -> None:
        large = QLabel(self, Qt.WindowType.Window)
        large.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        large.setWindowTitle(picture.path.name)
        large.setPixmap(QPixmap(str(picture.path)))
        large.show()
