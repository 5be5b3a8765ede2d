"""Every zone's level, large enough to read from across a control room."""

import math
from collections import Counter
from collections.abc import Sequence

from PyQt6.QtCore import QRect, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QTransform
from PyQt6.QtWidgets import QFrame, QScrollArea, QWidget

from crowdgauge.presenting.board_rows import BoardRow
from crowdgauge.readings import WORST_FIRST, Level, Sort
from crowdgauge.ui import theme
from crowdgauge.ui.level_badge import paint_level
from crowdgauge.ui.text import Label

WIDTH = 360
_NARROWEST, _HEIGHT, _GAP, _MARGIN = 320, 92, 8, 14
_FEW_ROWS, _TALLY_PX = 8, 28
_FEWEST_LINES = 5
_COMPACT_WIDTH, _COMPACT_PITCH, _MOST_COLUMNS = 222, 25, 3


class _Sheet(QWidget):
    clicked = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[BoardRow] = ()
        self.zoom, self.compact = 1.0, False

    @property
    def columns(self) -> int:
        return max(
            int(self.width() / self.zoom + _GAP) // ((_COMPACT_WIDTH if self.compact else _NARROWEST) + _GAP),
            1,
        )

    @property
    def _pitch(self) -> int:
        return _COMPACT_PITCH if self.compact else _HEIGHT + _GAP

    def cell(self, index: int) -> QRectF:
        """Before the zoom."""
        line, column = divmod(index, self.columns)
        pitch = (self.width() / self.zoom + _GAP) / self.columns
        return QRectF(
            column * pitch, line * self._pitch, pitch - _GAP, self._pitch - (2 if self.compact else _GAP)
        )

    def on_screen(self, index: int) -> QRect:
        return QTransform.fromScale(self.zoom, self.zoom).mapRect(self.cell(index)).toAlignedRect()

    def indexes_in(self, area: QRect) -> range:
        first, last = (int(y / self.zoom / self._pitch) for y in (area.top(), area.bottom()))
        return range(max(first, 0) * self.columns, min((last + 1) * self.columns, len(self.rows)))

    def fit(self) -> None:
        self.setMinimumHeight(self.on_screen(len(self.rows) - 1).bottom() if self.rows else 0)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.fit()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        assert event is not None
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.zoom, self.zoom)
            for index in self.indexes_in(event.rect()):
                if event.region().intersects(self.on_screen(index)):
                    (_paint_line if self.compact else _paint_row)(painter, self.cell(index), self.rows[index])

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        for index, row in enumerate(self.rows):
            if event and self.on_screen(index).contains(event.pos()):
                self.clicked.emit(row.place)


def _paint_row(painter: QPainter, area: QRectF, row: BoardRow) -> None:
    colour = theme.LEVELS[row.level] if row.level else theme.MUTED
    ground, ink = theme.FILLED.get(row.level, (theme.PANEL, theme.TEXT))
    filled = row.level in theme.FILLED
    soft = ink if filled else theme.MUTED
    painter.setBrush(QColor(ground))
    painter.setPen(
        QPen(
            QColor(ground if filled else colour if row.level in (Level.BUSY, Level.UNKNOWN) else theme.LINE),
            1.5,
        )
    )
    painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 8, 8)

    def line(top: float, height: float) -> QRectF:
        return QRectF(area.left() + _MARGIN, area.top() + top, area.width() - 2 * _MARGIN, height)

    def write(
        where: QRectF, text: str, size_px: int, pen: str, right: bool = False, bold: bool = False
    ) -> float:
        painter.setFont(theme.figures_font(size_px) if bold and right else theme.font(size_px, bold))
        painter.setPen(QColor(pen))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(where.width()))
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        painter.drawText(where, side | Qt.AlignmentFlag.AlignVCenter, text)
        return painter.fontMetrics().horizontalAdvance(text) + 9

    title = line(7, 26)
    title.adjust(0, 0, -write(title.adjusted(0, 2, 0, 0), row.trend, 14, soft, right=True), 0)
    taken = write(title.adjusted(0, 0, -60, 0), row.title, 19, ink, bold=True)
    write(title.adjusted(taken, 3, 0, 0), row.subtitle, 13, soft)
    level = line(32, 34)
    taken = write(level.adjusted(0, 7, 0, 0), row.range, 14, soft, right=True) - 3 if row.range else 0
    write(level.adjusted(0, 0, -taken, 0), row.count, 30, ink, right=True, bold=True)
    paint_level(painter, level, row.level, row.word, 24 if row.level else 19, ink if filled else colour)
    details = line(66, 20)
    taken = write(details, row.age, 12, soft, right=True)
    write(details.adjusted(0, 0, -taken, 0), row.details, 15, ink)


def _paint_line(painter: QPainter, area: QRectF, row: BoardRow) -> None:
    """The level shows by its shape and its ground."""
    ground, ink = theme.FILLED.get(row.level, (theme.PANEL, theme.TEXT))
    painter.fillRect(area, QColor(ground))
    area = area.adjusted(8, 0, -8, 0)
    colour = ink if row.level in theme.FILLED else theme.LEVELS[row.level] if row.level else theme.MUTED
    area.adjust(paint_level(painter, area, row.level, "", 15, colour) + 2, 0, 0, 0)
    painter.setPen(QColor(ink if row.count else colour))
    painter.setFont(theme.figures_font(16 if row.count else 13))
    is_rate = row.count and row.place.sort is Sort.LINE
    figure = f"{row.count} {row.range}" if is_rate else row.count or row.word
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, figure)
    room = int(area.width()) - painter.fontMetrics().horizontalAdvance(figure) - 8
    painter.setPen(QColor(ink))
    painter.setFont(theme.font(13))
    painter.drawText(
        area,
        Qt.AlignmentFlag.AlignVCenter,
        painter.fontMetrics().elidedText(str(row.place), Qt.TextElideMode.ElideMiddle, room),
    )


class Board(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Zones, worst first")
        self._sheet = _Sheet()
        self.place_chosen = self._sheet.clicked
        self.setWidget(self._sheet)
        self.tally = Label(size_px=15, bold=True)
        self.tally.setTextFormat(Qt.TextFormat.RichText)
        self.tally.setParent(self)

    @property
    def rows(self) -> Sequence[BoardRow]:
        return self._sheet.rows

    def width_for(self, rows: int, zoom: float) -> int:
        """At which so many are all in view, in lines if cards would not fit."""
        if not self._needs_lines(rows, zoom, 1):
            return round(WIDTH * zoom)
        columns = min(math.ceil(rows / max(self._room(rows, zoom) // _COMPACT_PITCH, 1)), _MOST_COLUMNS)
        return round(max(WIDTH, columns * (_COMPACT_WIDTH + 20)) * zoom)

    def _room(self, rows: int, zoom: float) -> float:
        return (self.height() - _TALLY_PX * (rows > _FEW_ROWS)) / zoom

    def _needs_lines(self, rows: int, zoom: float, columns: int) -> bool:
        return rows > _FEWEST_LINES and math.ceil(rows / columns) * (_HEIGHT + _GAP) - _GAP > self._room(
            rows, zoom
        )

    def show_rows(self, rows: Sequence[BoardRow], zoom: float, *, alone: bool = False) -> None:
        """`alone`, it has the page's whole width."""

        def grave(listed: Sequence[BoardRow]) -> set[object]:
            return {(row.place, row.level) for row in listed if row.level in theme.FILLED}

        if grave(rows) - grave(self.rows):
            self.ensureVisible(0, 0)  # Somebody may have left it scrolled down.
        self._show_tally(rows)
        sheet, before = self._sheet, self.rows
        sheet.rows = rows
        sheet.setAccessibleDescription("\n".join(map(str, rows)))
        compact = self._needs_lines(
            len(rows), zoom, max(self.width() // (_NARROWEST + _GAP), 1) if alone else 1
        )
        if (len(rows), zoom, compact) != (len(before), sheet.zoom, sheet.compact):
            sheet.zoom, sheet.compact = zoom, compact
            sheet.fit()
            sheet.update()
            return
        for index in sheet.indexes_in(sheet.visibleRegion().boundingRect()):
            if before[index] != rows[index]:
                sheet.update(sheet.on_screen(index))

    def _show_tally(self, rows: Sequence[BoardRow]) -> None:
        """For a board too long to be taken in."""
        levels, height = Counter(row.level for row in rows), _TALLY_PX * (len(rows) > _FEW_ROWS)
        self.tally.setText(
            "&nbsp; · &nbsp;".join(
                f'<font color="{theme.LEVELS[level]}">{levels[level]} {level}</font>'
                for level in WORST_FIRST
                if level and levels[level]
            )
        )
        self.tally.setGeometry(2, 0, self.width(), height)
        if self.viewportMargins().top() != height:
            self.setViewportMargins(0, height, 0, 0)
