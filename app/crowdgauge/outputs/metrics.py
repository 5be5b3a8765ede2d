"""Prometheus metrics, and a health check, over HTTP."""

import json
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_LATEST
from prometheus_client.registry import Collector

from crowdgauge.outputs.output import Output
from crowdgauge.readings import FIGURES, RISING
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.venue.links import MetricsSettings
from crowdgauge_engine.errors import UserError


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"crowdgauge_{name}", meaning, labels=labels)


class _Venue(Collector):
    def __init__(self, station: Station) -> None:
        self._station = station

    def collect(self) -> Iterator[Metric]:
        """A figure that is unknown has no sample at all."""
        now, place = self._station.snapshot(), ("camera", "zone", "origin")
        known = _gauge("zone_known", "1 while the zone has a count", *place)
        level = _gauge("zone_level", "0 normal, 1 busy, 2 warning, 3 critical", *place)
        names = {key: figure.metric or key for key, figure in FIGURES.items() if not figure.step_of} | {
            "age_s": "age_seconds"
        }
        figures = {key: _gauge(f"zone_{name}", f"The reading's {key}", *place) for key, name in names.items()}
        for reading in now.everything:
            labels = (*reading.place.stored.values(), reading.origin)
            known.add_metric(labels, reading.count is not None)
            if reading.level in RISING:
                level.add_metric(labels, RISING.index(reading.level))
            for key, value in (reading.values() | {"age_s": reading.age_s}).items():
                if value is not None:
                    figures[key].add_metric(labels, value)
        alarms = _gauge("alarms", "Alarms that are raised", "kind", "level", "acknowledged")
        raised = now.alarms.raised.values()
        sorts = Counter(
            (each.subject.kind, each.level, "yes" if each.acknowledged_by else "no") for each in raised
        )
        for sort, count in sorts.items():
            alarms.add_metric(sort, count)
        speed = _gauge("camera_counts_per_second", "Over the last few seconds", "camera")
        for view in now.views:
            if view.speed:
                speed.add_metric([view.settings.name], view.speed.counts_per_s)
        nodes = _gauge("node_live", "1 while a watched node is heard", "node")
        for name, unknown in now.nodes.unknowns.items():
            nodes.add_metric([name], unknown is None)
        yield from (known, level, *figures.values(), alarms, speed, nodes)
        yield CounterMetricFamily("crowdgauge_dropped_messages", "Malformed MQTT messages", now.nodes.dropped)


class MetricsOutput(Output):
    def __init__(self, settings: MetricsSettings, station: Station, *_: object) -> None:
        self._settings, self._station = settings, station
        self._server: ThreadingTCPServer | None = None

    def follow(self, snapshot: Snapshot) -> None:
        if self._server:
            return
        settings, station, registry = self._settings, self._station, CollectorRegistry()
        registry.register(_Venue(station))
        ProcessCollector(registry=registry)

        class Handler(BaseHTTPRequestHandler):
            timeout = 5

            def do_GET(self) -> None:
                path = self.path.partition("?")[0]
                if path == "/metrics":
                    self._answer(200, CONTENT_TYPE_LATEST, generate_latest(registry))
                elif path == "/health":
                    parts = station.snapshot().ailing()
                    body = json.dumps({"healthy": not parts, "ailing": parts})
                    self._answer(503 if parts else 200, "application/json", body.encode())
                else:
                    self._answer(404, "text/plain", b"Ask for /metrics or /health.\n")

            def _answer(self, status: int, content_type: str, body: bytes) -> None:
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        class Server(ThreadingTCPServer):  # Unlike HTTPServer, it asks no name server who it is.
            address_family = socket.AF_INET6 if ":" in settings.address else socket.AF_INET
            allow_reuse_address = daemon_threads = True

            def handle_error(self, *_: object) -> None:
                """A client that hangs up is no news."""

        try:
            self._server = Server((settings.address, settings.port), Handler)
        except OSError as error:
            raise UserError(f"Metrics cannot be served on port {settings.port}: {error.strerror}.") from None
        threading.Thread(target=self._server.serve_forever, args=(0.2,), name="metrics", daemon=True).start()

    def close(self) -> None:
        if self._server:
            self._server.shutdown()
            self._server.server_close()
