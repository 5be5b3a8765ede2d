"""The command line. Results go to stdout; progress and messages go to stderr."""

import logging
import sys

import typer

from crowdgauge import __version__
from crowdgauge.capture.source import may_hold_password
from crowdgauge.cli.analyse import analyse
from crowdgauge.cli.count import count
from crowdgauge.cli.discover import discover
from crowdgauge.cli.event import check, report
from crowdgauge.cli.models import card, evaluate
from crowdgauge.cli.record import record
from crowdgauge.cli.speed import bench, build_engine
from crowdgauge.cli.teaching import collect, finetune
from crowdgauge.cli.window import demo, history, reopen, watch
from crowdgauge.records import diagnostics
from crowdgauge_engine.errors import UserError
from crowdgauge_training.command import train

_FOR_EVENTS = (demo, discover, watch, record, analyse, check, history, report)
_FOR_MODELS = (count, collect, evaluate, finetune, card, train, build_engine, bench)
_app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (*_FOR_EVENTS, *_FOR_MODELS):
    _app.command()(_command)


@_app.callback(invoke_without_command=True)
def _root(
    context: typer.Context, version: bool = typer.Option(False, "--version", help="Print the version.")
) -> None:
    """Live crowd counts from a venue's cameras. Without a command, opens the window on the last venue."""
    if version:
        print(f"crowdgauge {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        reopen()


def _without_passwords(message: str) -> str:
    """For a message that may quote an argument: an address can be typed where a path or an option belongs."""
    if any(may_hold_password(argument) and _is_quoted(argument, message) for argument in sys.argv[1:]):
        return "A camera's address was given where it does not belong: write crowdgauge watch 'ADDRESS'."
    return message


def _is_quoted(argument: str, message: str) -> bool:
    """Quoting adds escapes and a path loses its double slash, so only letters and digits are compared."""
    value = argument.partition("=")[2] if argument.startswith("--") else argument
    return "".join(filter(str.isalnum, value)) in "".join(filter(str.isalnum, message))


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    logging.basicConfig()
    logging.root.handlers[0].setFormatter(diagnostics.Discreet("%Y-%m-%d %H:%M:%S"))
    for package in diagnostics.PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        sys.exit(_app(prog_name="crowdgauge", standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        print(_without_passwords(f"{error.format_message()} (See crowdgauge --help.)"), file=sys.stderr)
        sys.exit(2)
    except UserError as error:
        sys.exit(_without_passwords(str(error)))
    except OSError as error:
        sys.exit(_without_passwords(f"{error.filename}: {error.strerror}." if error.filename else str(error)))
