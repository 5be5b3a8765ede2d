"""Writing a span of a log folder out: the report, or CSV."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QLineEdit, QMenu, QWidget

from crowdgauge.clock import local_time
from crowdgauge.history.archive import Archive, Span, open_archive
from crowdgauge.history.export import export_alarms, export_csv, export_minutes
from crowdgauge.history.report import report_page, write_report
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button
from crowdgauge.ui.file_dialogs import ask_where_to_save, documents_folder
from crowdgauge.ui.history.pdf import write_pdf
from crowdgauge.ui.text import Label

_EXPORTS = {
    "Every second": ("counts", export_csv),
    "By the minute": ("minutes", export_minutes),
    "The alarms": ("alarms", export_alarms),
}


class Writing:
    def __init__(self, page: QWidget, shown: Callable[[], tuple[Path, Span] | None], note: Label) -> None:
        self._page, self._shown, self._note = page, shown, note
        self.event, self.export, self.menu = QLineEdit(), button("Export CSV", lambda: None), QMenu(page)
        self.event.setPlaceholderText("The event’s name, for the report")
        self.event.setAccessibleName("The event’s name")
        self.report = button("Write report…", self.ask_for_report, primary=True)
        for text, (name, write) in _EXPORTS.items():
            self.menu.addAction(f"{text}…", partial(self._ask, text, name, ".csv", write))
        self.export.clicked.connect(
            lambda: self.menu.popup(self.export.mapToGlobal(self.export.rect().bottomLeft()))
        )

    def ask_for_report(self) -> None:
        event = self.event.text()

        def write(archive: Archive, span: Span, path: Path) -> None:
            if path.suffix.lower() == ".pdf":
                write_pdf(report_page(archive, span, event), path)
            else:
                write_report(archive, span, path, event)

        self._ask("Report on this span, as .pdf or .html", "report", ".pdf", write)

    def _ask(self, title: str, name: str, suffix: str, write: Callable[[Archive, Span, Path], None]) -> None:
        if (shown := self._shown()) is None:
            return
        (folder, span), show = shown, self._note.show_text

        def work(path: Path) -> Path:
            with open_archive(folder) as archive:
                write(archive, span, path)
            return path

        def start(path: Path) -> None:
            show("Writing…", theme.MUTED)
            in_background(
                self._page,
                partial(work, path),
                lambda done: show(f"Written to {done}"),
                lambda why: show(why, theme.PROBLEM),
            )

        ask_where_to_save(
            self._page,
            title,
            documents_folder() / f"{name} {local_time(span.start_s):%Y-%m-%d %H.%M}{suffix}",
            start,
        )
