"""A real MQTT broker on loopback, which a test can freeze, kill and restart, and a client of it."""

import getpass
import json
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.rigs.program import free_port, wait_for
from tests.rigs.rtsp import PASSWORD, USER


class Mosquitto:
    def __init__(self, secured=False):
        self.port, self._secured = free_port(), secured
        self.folder = Path(tempfile.mkdtemp())
        self.ca_file = self.folder / "ca.pem"
        lines = [f"listener {self.port} 127.0.0.1", f"user {getpass.getuser()}", "log_dest none"]
        lines += self._secure() if secured else ["allow_anonymous true"]
        (self.folder / "conf").write_text("\n".join(lines) + "\n")

    def _secure(self):
        import trustme  # Here and below, since the GPU tests run without these.

        authority, keys, logins = trustme.CA(), self.folder / "broker.pem", self.folder / "logins"
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(keys)
        subprocess.run(["mosquitto_passwd", "-c", "-b", logins, USER, PASSWORD], check=True)
        return [f"certfile {keys}", f"keyfile {keys}", f"password_file {logins}"]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    @property
    def url(self):
        return f"{'mqtts' if self._secured else 'mqtt'}://127.0.0.1:{self.port}"

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = subprocess.Popen([program, "-c", self.folder / "conf"], stderr=subprocess.DEVNULL)
        wait_for(self._listens, every_s=0.01)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    @contextmanager
    def client(self, topic="#"):
        """Its `heard(channel)` gives the JSON that has come on the topics that end so."""
        from paho.mqtt.client import CallbackAPIVersion, Client

        client, messages, subscribed = Client(CallbackAPIVersion.VERSION2), [], threading.Event()
        if self._secured:
            client.tls_set(self.ca_file)
            client.username_pw_set(USER, PASSWORD)
        client.heard = lambda channel: [
            json.loads(body) for name, body in messages[:] if name.endswith(channel)
        ]
        client.on_connect = lambda *_: client.subscribe(topic, 1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _client, _data, message: messages.append((message.topic, message.payload))
        client.reconnect_delay_set(1, 1)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        try:
            assert subscribed.wait(10)
            yield client
        finally:
            client.disconnect()
            client.loop_stop()
