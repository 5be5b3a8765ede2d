"""`crowdgauge discover`."""

import getpass
import os
import sys
from typing import Annotated

import typer

from crowdgauge.capture import discovery
from crowdgauge.capture.discovery import MAKERS_PATHS, Device, LoginNeeded
from crowdgauge_engine.errors import UserError

_PASSWORD = "CROWDGAUGE_PASSWORD"


def discover(
    host: Annotated[
        str | None, typer.Argument(metavar="[HOST]", help="One camera or recorder, as host or host:port.")
    ] = None,
    user: Annotated[
        str, typer.Option(metavar="NAME", help=f"Its login. The password is asked for, or in {_PASSWORD}.")
    ] = "",
) -> None:
    """List ONVIF cameras and their streams: on the local network, or at that host."""
    if user and not host:
        raise UserError("--user needs a HOST, so that the password goes to no other device.")
    devices = [Device.at(host)] if host else discovery.search()
    password = (os.environ.get(_PASSWORD) or getpass.getpass()) if user else ""
    listed = [_list(each, user, password) for each in devices]
    if not any(listed):
        print(
            "Without ONVIF, try the maker's address:"
            if devices
            else "No ONVIF camera answered. Without ONVIF, try the maker's address:",
            file=sys.stderr,
        )
        for maker, path in MAKERS_PATHS.items():
            print(f"  {maker}: rtsp://HOST{path}", file=sys.stderr)
    raise typer.Exit(int(not (any(listed) if host else devices)))


def _list(device: Device, user: str, password: str) -> bool:
    print(device)
    try:
        streams = discovery.streams_of(device, user, password)
    except UserError as error:
        hint = f" Run crowdgauge discover {device.place} --user NAME." * (
            isinstance(error, LoginNeeded) and not user
        )
        print(f"  {error}{hint}")
        return False
    for stream in streams:
        verdict = f"{'Use this one. ' * (stream in discovery.suited(streams))}{stream.warning}"
        print(f"  {stream}. {verdict}".rstrip(), f"    {stream.address}", sep="\n")
    return bool(streams)
