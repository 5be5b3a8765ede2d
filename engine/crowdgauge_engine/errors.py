"""The one exception whose message is written for the user."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Each camera's decoder imports this, and needs no pydantic.
    from pydantic import ValidationError


class UserError(Exception):
    """A problem that the user can mend. The message is one sentence that names the cause."""


def first_mistake(error: "ValidationError") -> str:
    """Name the key and the cause, never the value: it may hold a password."""
    mistakes = error.errors()
    # A misspelt key is also a missing one, and the misspelling is the better clue.
    mistake = next((each for each in mistakes if each["type"] == "extra_forbidden"), mistakes[0])
    key = " ".join(str(part + 1) if isinstance(part, int) else part for part in mistake["loc"])
    cause = "unknown key" if mistake["type"] == "extra_forbidden" else mistake["msg"]
    cause = cause.removeprefix("Value error, ")
    return f"{key}: {cause}" if key else cause
