from contextlib import closing

import pytest

from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.records.recorder import Recorder
from crowdgauge.ui import theme
from crowdgauge.ui.main_window import MainWindow
from crowdgauge.ui.preferences import Preferences


@pytest.fixture
def open_window(qtbot, qapp, counter):
    theme.apply(qapp)
    with closing(Monitor(counter)) as monitor, closing(Recorder(monitor.views)) as recorder:

        def opened():
            window = MainWindow(monitor, recorder, Preferences())
            qtbot.addWidget(window)
            with qtbot.waitActive(window):
                window.show()
                window.activateWindow()
            return window

        yield opened


@pytest.fixture
def window(open_window):
    return open_window()
