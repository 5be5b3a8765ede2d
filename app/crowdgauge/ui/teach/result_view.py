"""The curve of a running fine-tuning, and then its verdict or a measurement."""

from pathlib import Path

import pyqtgraph as pg
from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QTreeWidget, QTreeWidgetItem, QVBoxLayout

from crowdgauge.ui import theme
from crowdgauge.ui.controls import paragraph
from crowdgauge.ui.plots import plain_plot
from crowdgauge.ui.text import Label
from crowdgauge_training.evaluation import Evaluation, FrameResult


def _table(*headings: str) -> QTreeWidget:
    table = QTreeWidget()
    table.setHeaderLabels(headings)
    table.setRootIsDecorated(False)
    for column in range(len(headings)):
        table.setColumnWidth(column, 70 if column else 150)
    table.setFixedWidth(440)
    return table


class ResultView(QFrame):
    frame_chosen = pyqtSignal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.headline, self.caveats = Label(size_px=20, bold=True), paragraph()
        self.headline.setWordWrap(True)
        self.plot = plain_plot()
        self.figures, self.worst = (
            _table("In people a frame", "MAE", "RMSE", "Bias", "R²"),
            _table("The worst frames", "Labelled", "Counted"),
        )
        self.figures.setFixedHeight(96)
        self._worst: list[FrameResult] = []
        self.losses: list[tuple[int, float]] = []
        self.worst.itemClicked.connect(
            lambda item: self.frame_chosen.emit(Path(self._worst[self.worst.indexOfTopLevelItem(item)].image))
        )
        tables = QVBoxLayout()
        tables.addWidget(self.figures)
        tables.addWidget(self.worst, 1)
        middle = QHBoxLayout()
        middle.addWidget(self.plot, 1)
        middle.addLayout(tables)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 14, 16, 14)
        column.addWidget(self.headline)
        column.addLayout(middle, 1)
        column.addWidget(self.caveats)

    def start(self, headline: str) -> None:
        self._reset(headline, "Step", "Error on the frames that it learns from", tables=False)
        self.losses = []
        self.caveats.setText("The cameras are counted first, so this takes longer while they are watched.")

    def add_loss(self, step: int, steps: int, loss: float) -> None:
        self.losses.append((step, loss))
        self.plot.clear()
        self.plot.plot(*zip(*self.losses, strict=True), pen=pg.mkPen(theme.ACCENT, width=2))
        self.plot.setRange(xRange=(0, steps), yRange=(0, 1.1 * max(each for _, each in self.losses)))

    def show_result(self, headline: str, evaluations: dict[str, Evaluation]) -> None:
        """The last is the one that is judged."""
        *_, last = evaluations.values()
        self._reset(headline, "Model-labelled" if last.labelled_by else "Labelled", "Counted", tables=True)
        values = [
            value
            for each in evaluations.values()
            for frame in each.frames
            for value in (frame.labelled, frame.counted)
        ]
        ends = (0.8 * min(values), 1.1 * max(values) + 1)
        self.plot.plot(ends, ends, pen=pg.mkPen(theme.MUTED, dash=(5, 5)))
        self.plot.setRange(xRange=ends, yRange=ends)
        for name, each in evaluations.items():
            look = (
                {"symbolBrush": theme.ACCENT, "symbolPen": None}
                if each is last
                else {"symbolBrush": None, "symbolPen": theme.TEXT}
            )
            self.plot.plot(
                [frame.labelled for frame in each.frames],
                [frame.counted for frame in each.frames],
                pen=None,
                symbol="o",
                **look,
            )
            r2 = "–" if each.r2 is None else f"{each.r2:.2f}"
            QTreeWidgetItem(
                self.figures,
                [
                    f"{'●' if each is last else '○'} {name}",
                    f"{each.mae:.1f}",
                    f"{each.rmse:.1f}",
                    f"{each.bias:+.1f}",
                    r2,
                ],
            )
        self.worst.setHeaderLabels(["The worst frames", last.labelled_by or "Labelled", "Counted"])
        self._worst = last.worst(8)
        for frame in self._worst:
            QTreeWidgetItem(self.worst, [Path(frame.image).name, str(frame.labelled), f"{frame.counted:.1f}"])
        self.caveats.setText(
            " ".join(
                [
                    "Below the diagonal, people are missed. Click a frame to check its labels.",
                    *last.caveats(),
                    *last.notes,
                ]
            )
        )

    def _reset(self, headline: str, across: str, up: str, tables: bool) -> None:
        self.headline.setText(headline)
        self.plot.clear()
        self.plot.setLabels(bottom=across, left=up)
        for table in (self.figures, self.worst):
            table.clear()
            table.setVisible(tables)
