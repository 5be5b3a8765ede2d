"""A real SMTP server on loopback."""

import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.rigs.program import free_port


@contextmanager
def mailbox():
    """Yields its Apprise address, and the mails so far."""
    mails = []

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):
            mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port(), server_hostname="mail.example")
    server.start()
    try:
        yield f"mailto://127.0.0.1:{server.port}?from=gauge@venue.example&to=chief@venue.example", mails
    finally:
        server.stop()
