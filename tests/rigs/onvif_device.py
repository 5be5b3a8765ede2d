"""An ONVIF camera on loopback. Searches are turned to it, so that no test sends anything to a network."""

import base64
import hashlib
import re
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

import onvif

from crowdgauge.capture import discovery
from tests.rigs.rtsp import PASSWORD

_ENVELOPE = """<?xml version="1.0"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"
  xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing" xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery"
  xmlns:dev="http://www.onvif.org/ver10/device/wsdl" xmlns:m="http://www.onvif.org/ver10/media/wsdl"
  xmlns:t="http://www.onvif.org/ver10/schema"><s:Body>{}</s:Body></s:Envelope>"""
_MATCH = """<d:ProbeMatches><d:ProbeMatch>
  <a:EndpointReference><a:Address>urn:uuid:1</a:Address></a:EndpointReference>
  <d:Types>dn:NetworkVideoTransmitter</d:Types><d:Scopes>onvif://www.onvif.org/name/Side%20door</d:Scopes>
  <d:XAddrs>http://127.0.0.1:{}/onvif/device_service</d:XAddrs></d:ProbeMatch></d:ProbeMatches>"""
_PROFILE = """<m:Profiles token="{0}"><t:Name>{0}</t:Name><t:VideoSourceConfiguration
token="v"><t:Name>v</t:Name>
  <t:UseCount>1</t:UseCount><t:SourceToken>one</t:SourceToken></t:VideoSourceConfiguration>
  <t:VideoEncoderConfiguration
  token="e"><t:Name>e</t:Name><t:UseCount>1</t:UseCount><t:Encoding>H264</t:Encoding>
  <t:Resolution><t:Width>{1}</t:Width><t:Height>{2}</t:Height></t:Resolution><t:Quality>4</t:Quality><t:RateControl>
  <t:FrameRateLimit>15</t:FrameRateLimit><t:EncodingInterval>1</t:EncodingInterval><t:BitrateLimit>{3}</t:BitrateLimit>
  </t:RateControl></t:VideoEncoderConfiguration></m:Profiles>"""
_PROFILES = [
    ("main", 3840, 2160, 8000),
    ("stream", 1920, 1080, 4000),
    ("thin", 1280, 720, 256),
    ("sub", 640, 360, 512),
]
_CAPABILITIES = """<dev:GetCapabilitiesResponse><dev:Capabilities><t:Media><t:XAddr>http://camera.invalid/onvif/media</t:XAddr>
  </t:Media></dev:Capabilities></dev:GetCapabilitiesResponse>"""
_REFUSAL = """<s:Fault><s:Code><s:Value>s:Sender</s:Value></s:Code><s:Reason><s:Text>Sender not
Authorized</s:Text></s:Reason>
  </s:Fault>"""


def _knows_password(asked):
    parts = [re.search(f"{name}[^>]*>([^<]+)<", asked) for name in (":Nonce", ":Created", ":Password")]
    if not all(parts):
        return False
    nonce, created, digest = (each[1] for each in parts)
    return hashlib.sha1(base64.b64decode(nonce) + (created + PASSWORD).encode()).digest() == base64.b64decode(
        digest
    )


@contextmanager
def onvif_device(monkeypatch, rtsp_port):
    """Yields its port. It names a host for its streams that is not its own, as one behind a router does."""

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            asked, code = self.rfile.read(int(self.headers["Content-Length"])).decode(), 200
            if "GetCapabilities" in asked:
                answer = _CAPABILITIES
            elif self.path != "/onvif/media" or not _knows_password(asked):
                answer, code = _REFUSAL, 400
            elif token := re.search(r"ProfileToken>(\w+)<", asked):
                uri = escape(f"rtsp://camera.invalid:{rtsp_port}/{token[1]}")
                inner = f"<m:MediaUri><t:Uri>{uri}</t:Uri></m:MediaUri>"
                answer = f"<m:GetStreamUriResponse>{inner}</m:GetStreamUriResponse>"
            else:
                inner = "".join(_PROFILE.format(*each) for each in _PROFILES)
                answer = f"<m:GetProfilesResponse>{inner}</m:GetProfilesResponse>"
            self.send_response(code)
            self.end_headers()
            self.wfile.write(_ENVELOPE.format(answer).encode())

        def log_message(self, *_):
            pass

    class Beacon(socketserver.DatagramRequestHandler):
        def handle(self):
            self.wfile.write(_ENVELOPE.format(_MATCH.format(service.server_port)).encode())

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Service) as service,
        socketserver.UDPServer(("127.0.0.1", 0), Beacon) as beacon,
    ):
        monkeypatch.setattr(onvif.ONVIFDiscovery, "WS_DISCOVERY_ADDRESS_IPV4", "127.0.0.1")
        monkeypatch.setattr(onvif.ONVIFDiscovery, "WS_DISCOVERY_PORT", beacon.server_address[1])
        monkeypatch.setattr(discovery, "own_addresses", lambda: ["127.0.0.1"])
        monkeypatch.setattr(discovery, "_LISTEN_S", 1)
        for each in (service, beacon):
            threading.Thread(target=each.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield service.server_port
        finally:
            service.shutdown()
            beacon.shutdown()
