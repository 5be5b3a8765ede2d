"""File dialogs that leave the window running, and report a mistake in what follows them."""

from collections.abc import Callable
from pathlib import Path

import platformdirs
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QWidget

from crowdgauge.capture.recording import VIDEO_SUFFIXES
from crowdgauge.ui.text import reporting


def documents_folder() -> Path:
    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def _dialog(parent: QWidget, title: str, then: Callable[[Path], object]) -> QFileDialog:
    def chosen(name: str) -> None:
        with reporting(parent):
            then(Path(name))

    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(chosen)
    return dialog


def ask_for_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], None]) -> None:
    dialog = _dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.show()


def ask_for_video(parent: QWidget, then: Callable[[Path], None]) -> None:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(VIDEO_SUFFIXES))
    ask_for_file(parent, "Open video", f"Videos ({patterns})", then)


def ask_for_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.show()


def ask_where_to_save(parent: QWidget, title: str, suggestion: Path, then: Callable[[Path], None]) -> None:
    dialog = _dialog(parent, title, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.selectFile(str(suggestion))
    dialog.show()
