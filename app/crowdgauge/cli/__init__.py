"""The command line. Results go to stdout; progress and messages go to stderr."""

import logging
import sys
from importlib import import_module

import typer

from crowdgauge import __version__
from crowdgauge.capture.source import may_hold_password
from crowdgauge.records import diagnostics
from crowdgauge_engine.errors import UserError

_COMMANDS = {
    **dict.fromkeys(("demo", "watch"), "crowdgauge.cli.window"),
    **{name: f"crowdgauge.cli.{name}" for name in ("discover", "record", "analyse")},
    "check": "crowdgauge.cli.check",
    "history": "crowdgauge.cli.window",
    **{name: f"crowdgauge.cli.{name}" for name in ("report", "count")},
    **dict.fromkeys(("collect", "finetune"), "crowdgauge.cli.teaching"),
    **dict.fromkeys(("evaluate", "card"), "crowdgauge.cli.models"),
    "train": "crowdgauge_training.command",
    **dict.fromkeys(("build-engine", "bench"), "crowdgauge.cli.speed"),
}
"""Each with its module. Only the one that runs is imported."""
_app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@_app.callback(invoke_without_command=True)
def _root(
    context: typer.Context, version: bool = typer.Option(False, "--version", help="Print the version.")
) -> None:
    """Live crowd counts from a venue's cameras. Without a command, opens the window on the last venue."""
    if version:
        print(f"crowdgauge {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        import_module("crowdgauge.cli.window").reopen()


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
    for name in [each for each in _COMMANDS if [each] == sys.argv[1:2]] or _COMMANDS:
        _app.command()(getattr(import_module(_COMMANDS[name]), name.replace("-", "_")))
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
