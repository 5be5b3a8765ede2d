"""File dialogs that leave the window running, and report a mistake in what follows them."""

from collections.abc import Callable
from pathlib import Path

import platformdirs
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QWidget

from crowdgauge.capture.recording import VIDEO_SUFFIXES
from crowdgauge.ui.text import reporting

_VIDEOS = f"Videos ({' '.join(f'*{each} *{each.upper()}' for each in sorted(VIDEO_SUFFIXES))})"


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


def ask_for_file(
    parent: QWidget, title: str, kinds: str, then: Callable[[Path], None], several: bool = False
) -> QFileDialog:
    dialog = _dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.show()
    return dialog


def ask_for_video(parent: QWidget, then: Callable[[Path], None]) -> None:
    ask_for_file(parent, "Open video", _VIDEOS, then)


def ask_for_videos(parent: QWidget, then: Callable[[list[Path]], None]) -> None:
    def chosen(names: list[str]) -> None:
        with reporting(parent):
            then(list(map(Path, names)))

    dialog = ask_for_file(
        parent, "One camera’s recording, in one piece or several", _VIDEOS, lambda _: None, several=True
    )
    dialog.filesSelected.connect(chosen)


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
