"""GStreamer's RTSP server as a camera on loopback. Runs under the system's Python, which has its bindings.

The frame that it sends follows from the time of day, so a test knows what was in view, across restarts too.
"""

import json
import sys
import time
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

settings = json.loads(sys.argv[1])
codec, fps = settings["codec"], settings["fps"]
frames = [path.read_bytes() for path in sorted(Path(settings["folder"]).glob("[0-9]*"))]
sources = set()
sent = int(time.time() * fps)


def send_what_is_due():
    global sent
    while sent < int(time.time() * fps):
        sent += 1
        for source in list(sources):
            source.emit("push-buffer", Gst.Buffer.new_wrapped(frames[sent % len(frames)]))
    return True


def feed(_factory, media):
    if source := media.get_element().get_by_name("camera"):
        sources.add(source)
        media.connect("unprepared", lambda _: sources.discard(source))


def mount(path, pipeline):
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(f"( {pipeline} name=pay0 )")
    factory.set_protocols(GstRtsp.RTSPLowerTrans.UDP if settings["udp"] else GstRtsp.RTSPLowerTrans.TCP)
    factory.connect("media-configure", feed)
    permissions = GstRtspServer.RTSPPermissions()
    for right in ("access", "construct"):
        permissions.add_permission_for_role("viewer", f"media.factory.{right}", True)
    factory.set_permissions(permissions)
    server.get_mount_points().add_factory(path, factory)


Gst.init(None)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=str(settings["port"]))
token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
auth = GstRtspServer.RTSPAuth()
if settings["digest"]:
    auth.set_supported_methods(GstRtsp.RTSPAuthMethod.DIGEST)
    auth.add_digest(settings["user"], settings["password"], token)
else:
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(settings["user"], settings["password"]), token)
server.set_auth(auth)
caps = f"video/x-{codec},stream-format=byte-stream,alignment=au"
mount("/stream", f"appsrc name=camera is-live=1 do-timestamp=1 format=time caps={caps} ! rtp{codec}pay")
mount("/sound", "audiotestsrc is-live=1 ! alawenc ! rtppcmapay")
if not server.attach(None):
    sys.exit("The port is taken.")
GLib.timeout_add(5, send_what_is_due)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
