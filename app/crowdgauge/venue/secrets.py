"""Secrets that are kept outside the venue file: in the system's keyring, or in the environment."""

import os
import uuid
from contextlib import suppress

import keyring

from crowdgauge_engine.errors import UserError

_SERVICE = "crowdgauge links"
"""Not the cameras', so that a venue file from elsewhere cannot name a camera's password."""
_known: dict[str, str] = {}
_unkept: set[str] = set()


def from_variable(variable: str) -> str:
    if variable not in os.environ:
        raise UserError(f"The variable {variable} is not set.")
    return os.environ[variable]


def from_keyring(entry: str) -> str:
    """It can wait for the keyring to be unlocked, so the window's own thread must not call it."""
    if entry not in _known:
        with suppress(Exception):  # Each keyring has errors of its own.
            if (found := keyring.get_password(_SERVICE, entry)) is not None:
                _known[entry] = found
    if entry not in _known:
        raise UserError(
            "This computer's keyring is locked, or does not hold its secret: type it again in Settings."
        )
    return _known[entry]


def hold(secret: str) -> str:
    """For this run, until it is kept. Returns the entry that a venue file may name."""
    _known[entry := uuid.uuid4().hex] = secret
    _unkept.add(entry)
    return entry


def keep(entry: str) -> bool:
    """Whether it will outlast this run."""
    if entry in _unkept:
        with suppress(Exception):
            keyring.set_password(_SERVICE, entry, _known[entry])
            # A keyring that is switched off takes anything, and keeps nothing.
            if keyring.get_password(_SERVICE, entry) is not None:
                _unkept.discard(entry)
    return entry not in _unkept
