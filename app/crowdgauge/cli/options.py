"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from crowdgauge_engine.backends import BackendName

Model = Annotated[str, typer.Option(metavar="NAME|PATH", help="auto, a shipped model, or a .cgmodel file.")]
Scale = Annotated[
    float | None,
    typer.Option(help="Enlarges frames before counting; above 1 for tiny heads.", show_default="the card's"),
]
Backend = Annotated[BackendName, typer.Option(help="What runs the network.")]
_SOURCES = typer.Argument(
    metavar="SOURCE… | VENUE.toml",
    help="RTSP or HTTP addresses, video files or webcam numbers; or one venue file.",
)
Sources = Annotated[list[str], _SOURCES]
OptionalSources = Annotated[list[str] | None, _SOURCES]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
Log = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="The folder for the record and the CSV log.",
        show_default="your data folder, for live cameras only",
    ),
]
Labels = Annotated[Path, typer.Argument(metavar="DATA", help="A folder of labelled images.")]
