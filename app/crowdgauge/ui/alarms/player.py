"""Plays the alarm once, or with `--name` prints the output that it would use. Exits 1 if there is none.

It is a process of its own, so a sound system that hangs or was restarted never affects the window.
"""

import sys
from importlib import resources

from PyQt6.QtCore import QCoreApplication, QTimer, QUrl
from PyQt6.QtMultimedia import QMediaDevices, QSoundEffect

_LONGEST_MS = 6000


def main() -> int:
    application = QCoreApplication([])
    output = QMediaDevices.defaultAudioOutput()
    if output.isNull():
        return 1
    if "--name" in sys.argv:
        print(output.description())
        return 0
    sound = QSoundEffect()
    sound.setSource(QUrl.fromLocalFile(str(resources.files("crowdgauge_assets") / "alarm.wav")))
    sound.playingChanged.connect(lambda: sound.isPlaying() or QTimer.singleShot(300, application.quit))
    QTimer.singleShot(_LONGEST_MS, lambda: application.exit(1))
    sound.play()
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
