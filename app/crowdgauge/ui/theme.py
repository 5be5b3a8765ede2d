"""The window's colours and type."""

from functools import cache

from PyQt6.QtGui import QColor, QFont, QPalette
from PyQt6.QtWidgets import QApplication

from crowdgauge.presenting import colours
from crowdgauge.readings import Level

BACKGROUND, TEXT, MUTED = colours.BACKGROUND, colours.TEXT, colours.MUTED
ACCENT, UNKNOWN, LEVELS = colours.ACCENT, colours.UNKNOWN, colours.LEVELS
PANEL, RAISED, LINE, PROBLEM, VOID = "#151b24", "#202936", "#2c3747", "#ff8fa3", "#05070a"
FILLED: dict[Level | None, tuple[str, str]] = {
    Level.WARNING: (LEVELS[Level.WARNING], BACKGROUND),
    Level.CRITICAL: ("#c4122a", "#ffffff"),
}
"""Ground and ink. They differ in lightness, from the rest and from each other, so hue is never needed."""
_ZONE_LINES = ("#4da3ff", "#f08fc8", "#8fd3ff", "#c9b08a", "#7f8cff", "#9fb4c9")

_STYLE = f"""
QFrame#card {{ background: {PANEL}; border: 1px solid {LINE}; border-radius: 8px; }}
QLabel[muted="true"] {{ color: {MUTED}; }}
QMenuBar, QToolBar, QStatusBar {{ background: {PANEL}; border: none; }}
QMenuBar::item {{ padding: 5px 10px; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {LINE}; }}
QMenu {{ background: {RAISED}; border: 1px solid {LINE}; padding: 4px; }}
QMenu::item {{ padding: 6px 22px; }}
QMenu::item:disabled {{ color: #5b6777; }}
QToolBar {{ padding: 4px 10px 8px; spacing: 6px; border-bottom: 1px solid {LINE}; }}
QStatusBar {{ border-top: 1px solid {LINE}; }}
QStatusBar::item {{ border: none; }}
QStatusBar QLabel {{ padding: 3px 8px; }}
QToolBar QToolButton, QPushButton {{
    background: {RAISED}; border: 1px solid {LINE}; border-radius: 6px; padding: 6px 12px;
}}
QToolButton:hover, QPushButton:hover, QPushButton:focus {{ border-color: {ACCENT}; }}
QToolButton:checked, QPushButton:checked {{ background: #1c3a5e; border-color: {ACCENT}; }}
QToolButton:disabled, QPushButton:disabled {{ color: #5b6777; background: {PANEL}; }}
QPushButton:default, QPushButton[primary="true"] {{ background: #1f6fd0; border-color: #1f6fd0; }}
QPushButton[compact="true"] {{ padding: 3px 10px; }}
QLineEdit {{
    background: {BACKGROUND}; border: 1px solid {LINE}; border-radius: 6px; padding: 6px;
}}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QDialog {{ background: {PANEL}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QFileDialog QToolButton {{ background: {MUTED}; border: none; border-radius: 4px; padding: 3px; }}
QListWidget, QTreeWidget {{
    background: {BACKGROUND}; border: 1px solid {LINE}; border-radius: 6px; outline: none;
}}
QListWidget::item, QTreeWidget::item {{ padding: 4px; }}
QListWidget::item:selected, QTreeWidget::item:selected {{ background: #1c3a5e; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: none; padding: 5px 8px; }}
QCheckBox::indicator:unchecked, QListWidget::indicator:unchecked {{
    border: 1px solid {MUTED}; border-radius: 2px;
}}
QScrollArea#bare, QScrollArea#bare > QWidget > QWidget {{ background: transparent; border: none; }}
QScrollBar:vertical {{ background: transparent; width: 12px; }}
QScrollBar::handle:vertical {{ background: #4a586c; border-radius: 4px; margin-left: 4px; min-height: 30px; }}
QScrollBar::add-line:vertical, QScrollBar::sub-line:vertical {{ height: 0; }}
QScrollBar::add-page:vertical, QScrollBar::sub-page:vertical {{ background: none; }}
QTabWidget::pane {{ border: 1px solid {LINE}; border-radius: 6px; }}
QTabBar::tab {{ padding: 7px 16px; color: {MUTED}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT}; border-color: {ACCENT}; }}
QToolBar::separator {{ background: {LINE}; width: 1px; margin: 4px 6px; }}
QProgressBar {{ background: {LINE}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QPushButton[primary="true"]:disabled {{ background: {PANEL}; border-color: {LINE}; }}
QComboBox, QDateTimeEdit {{ min-height: 26px; }}
QSlider::groove:horizontal {{ height: 4px; background: {LINE}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {ACCENT}; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {TEXT}; width: 14px; margin: -5px 0; border-radius: 7px; }}
QSplitter::handle {{ background: {BACKGROUND}; }}
"""


def zone_line(index: int) -> str:
    return _ZONE_LINES[index % len(_ZONE_LINES)]


@cache
def font(size_px: int, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setFamilies(["Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"])
    chosen.setPixelSize(size_px)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


@cache
def figures_font(size_px: int) -> QFont:
    """Digits of one width, so that a changing count stands still."""
    chosen = QFont(font(size_px, bold=True))
    chosen.setFeature(QFont.Tag(b"tnum"), 1)
    return chosen


def apply(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette = QPalette(QColor(RAISED), QColor(BACKGROUND))
    role = QPalette.ColorRole
    for each in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText):
        palette.setColor(each, QColor(TEXT))
    palette.setColor(role.Base, QColor(PANEL))
    palette.setColor(role.ToolTipBase, QColor(RAISED))
    palette.setColor(role.Highlight, QColor("#1f6fd0"))
    palette.setColor(role.PlaceholderText, QColor("#6b788a"))
    application.setPalette(palette)
    application.setFont(font(13))
    application.setStyleSheet(_STYLE)
