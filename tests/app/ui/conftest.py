from contextlib import ExitStack
from dataclasses import replace

import keyring
import pytest
from keyring.backend import KeyringBackend

from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.main_window import MainWindow
from crowdgauge.ui.preferences import Preferences


@pytest.fixture(autouse=True)
def passwords(monkeypatch):
    """A system keyring needs a desktop session, so this one stands behind the same library."""
    kept = {}

    class Keyring(KeyringBackend):
        priority = 0

        def get_password(self, service, username):
            return kept.get(username)

        def set_password(self, service, username, password):
            kept[username] = password

    monkeypatch.setattr(keyring.core, "_keyring_backend", Keyring())
    return kept


@pytest.fixture
def open_window(qtbot, qapp, counter, careful):
    """Each call is a new run of the program, and ends the one before."""
    theme.apply(qapp)
    with ExitStack() as run:

        def opened(fast=None):
            run.close()
            station, recorder = run.enter_context(
                running(Station(fast or replace(counter, model="auto"), careful=careful))
            )
            window = MainWindow(station, recorder, Preferences())
            qtbot.addWidget(window)
            with qtbot.waitActive(window):
                window.show()
                window.activateWindow()
            return window

        yield opened


@pytest.fixture
def window(open_window):
    return open_window()
