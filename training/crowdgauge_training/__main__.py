"""`python -m crowdgauge_training`, the form of `crowdgauge train` that torchrun can start."""

import sys

import typer

from crowdgauge_engine.errors import UserError
from crowdgauge_training.command import train

if __name__ == "__main__":
    try:
        typer.run(train)
    except (UserError, OSError) as error:
        sys.exit(str(error))
