"""Passwords that are kept outside the venue file: in the system's keyring, or in the environment."""

import os
from contextlib import suppress
from dataclasses import dataclass

import keyring

from crowdgauge.capture.source import Endpoint, Source, with_login
from crowdgauge_engine.errors import UserError

VARIABLE_PREFIX = "CROWDGAUGE_"
_SERVICE = "crowdgauge"


def _account(endpoint: Endpoint, user: str) -> str:
    """It names the host, so that a password is never sent to another."""
    return f"{user}@{endpoint.host}:{endpoint.port}"


class LostPassword(UserError):
    pass


@dataclass(frozen=True)
class Login:
    user: str | None = None
    password_env: str | None = None

    def applied(self, source: Source) -> Source:
        """It can wait for the keyring to be unlocked, so the window's own thread must not call it."""
        endpoint = source.endpoint
        if (
            endpoint is None
            or endpoint.password.get_secret_value()
            or not (self.user or self.password_env or endpoint.has_placeholder)
        ):
            return source
        if self.password_env:
            if self.password_env not in os.environ:
                raise UserError(f"The password's variable, {self.password_env}, is not set.")
            return with_login(source, self.user or "", os.environ[self.password_env])
        try:
            password = keyring.get_password(_SERVICE, _account(endpoint, self.user or ""))
        except Exception:  # Each keyring has errors of its own.
            raise LostPassword(
                "The system keyring cannot be read: unlock it, or name a password variable."
            ) from None
        if password is None:
            raise LostPassword(
                "This computer's keyring has no password for the camera: edit it, and type one."
            )
        return with_login(source, self.user or "", password)


def remember_password(source: Source) -> None:
    """Puts the password that came with the address into the keyring. A blank one never replaces another."""
    if (endpoint := source.endpoint) is None:
        return
    user, password = endpoint.user.get_secret_value(), endpoint.password.get_secret_value()
    if user or password:
        with suppress(Exception):  # Each keyring has errors of its own.
            if password or keyring.get_password(_SERVICE, _account(endpoint, user)) is None:
                keyring.set_password(_SERVICE, _account(endpoint, user), password)
            # A keyring that is switched off takes anything, and keeps nothing.
            if keyring.get_password(_SERVICE, _account(endpoint, user)) is not None:
                return
        raise UserError(
            "The system keyring is missing or locked, so the password lasts only until Crowdgauge closes. "
            "To keep it, edit the camera and name a password variable."
        )
