"""Cameras as people own them. Most of these wait, so several run side by side."""

import hashlib
import ssl
import threading
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest
import trustme

from crowdgauge.capture import refusals
from crowdgauge.capture.camera import Camera, Link
from crowdgauge.capture.diagnosis import Remedy
from crowdgauge.capture.source import parse_source
from crowdgauge.counting.view import too_few_pictures
from crowdgauge.readings import Origin, Status
from tests.rigs.front import front, tls_with
from tests.rigs.http_camera import http_camera, jpeg
from tests.rigs.onvif_device import onvif_device
from tests.rigs.program import free_port, run, wait_for
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE, USER, RtspCamera
from tests.rigs.video import encode_stream


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def watch(running):
    return lambda address, **link: running(closing(Camera(Link(parse_source(address), **link), 0.2)))


def through(camera, before, scheme="rtsp", **login):
    return camera.url(**login).replace(f":{camera.port}/", f":{before.port}/").replace("rtsp", scheme)


def counts(camera):
    return wait_for(lambda: camera.feed.fault is None and camera.feed)


def fails(camera):
    return wait_for(lambda: camera.feed.diagnosis)


def test_slow_rare_and_udp_only_cameras_count_or_name_their_cause(
    crowd_frames, crowd_stream, rtsp_camera, running, watch, tmp_path
):
    for name in ("slow", "keyless"):
        (tmp_path / name).mkdir()
    rare = running(
        RtspCamera(replace(encode_stream(tmp_path / "slow", crowd_frames[:2], key_every=1), fps=0.33))
    )
    keyless = encode_stream(tmp_path / "keyless", crowd_frames, key_every=100)
    first = keyless.folder / "00000"
    first.write_bytes(first.read_bytes().partition(b"\0\0\1\x65")[0])  # Its headers, without its picture.
    rare, keyless = watch(rare.url()), watch(running(RtspCamera(keyless)).url())
    slow = watch(through(rtsp_camera, running(front(rtsp_camera.port, delay_s=2))))
    counts(watch(running(RtspCamera(crowd_stream, udp=True)).url()))
    counts(slow)
    assert "only every 3 s" in wait_for(lambda: too_few_pictures(rare.feed))
    assert "no key frame" in wait_for(
        lambda: keyless.feed.fault.status is Status.OFFLINE and keyless.feed.fault.reason
    )


def test_a_wrong_password_is_tried_once_for_a_camera_and_three_times_for_a_recorder(
    rtsp_camera, running, watch
):
    before = running(front(rtsp_camera.port))

    def logins():
        return sum(b"Authorization" in each for each in before.heard)

    address = through(rtsp_camera, before, password="wrong")
    assert "half an hour" in fails(watch(address)).reason
    time.sleep(2.5)
    assert logins() == 1
    for channel in [watch(f"{address}?channel={number}") for number in range(8)]:
        assert fails(channel).remedy is Remedy.MEND_LOGIN
    assert logins() == 3
    refusals.try_again("127.0.0.1")
    fails(watch(address))
    assert logins() == 4
    counts(watch(through(rtsp_camera, before)))


def test_a_digest_that_the_decoder_lacks_is_named(rtsp_camera, running, watch):
    def also_sha(answer):
        more = b'WWW-Authenticate: Digest realm="r", nonce="n", algorithm=SHA-256\r\n\r\n'
        return answer[:-2] + more if b" 401 " in answer[:20] else answer

    reason = fails(watch(through(rtsp_camera, running(front(rtsp_camera.port, rewrite=also_sha))))).reason
    assert "password is right" in reason
    assert "SHA-256" in reason


def test_a_certificate_is_trusted_by_its_authority_or_by_itself_and_not_once_changed(
    rtsp_camera, running, watch, monkeypatch, tmp_path
):
    authority = trustme.CA()
    own = authority.issue_cert("camera.invalid")
    before = running(front(rtsp_camera.port, tls_with(own)))
    address = through(rtsp_camera, before, "rtsps")
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    found = fails(watch(address)).certificate
    assert (
        bytes.fromhex(found.replace(":", ""))
        == hashlib.sha256(ssl.PEM_cert_to_DER_cert(own.cert_chain_pems[0].bytes().decode())).digest()
    )
    assert not before.heard
    counts(watch(address, certificate=found))
    before.tls = tls_with(authority.issue_cert("127.0.0.1"))
    assert "has changed" in fails(watch(address, certificate=found)).reason
    authority.cert_pem.write_to_path(system := tmp_path / "system.pem")
    monkeypatch.setattr(
        ssl, "get_default_verify_paths", lambda: ssl.DefaultVerifyPaths(str(system), *[None] * 5)
    )
    counts(watch(address))


def test_a_snapshot_address_is_asked_again_and_again(crowd_frames, running, watch):
    pictures = [jpeg(crowd_frames[0])]
    camera = watch(f"{running(http_camera(pictures))}/still.jpg")
    assert counts(camera).origin is Origin.LIVE
    pictures[0] = jpeg(crowd_frames[0][:200])
    wait_for(lambda: len(camera.feed.newest.frame_bgr) == 200)


def play(video, target, seconds, container, **options):
    with (
        suppress(av.FFmpegError, OSError),
        av.open(str(video)) as source,
        av.open(target, "w", container, options) as out,
    ):
        stream, start_s = out.add_stream_from_template(source.streams.video[0]), time.monotonic()
        packets = [each for each in source.demux() if each.size]
        for index in range(10 * seconds):
            time.sleep(max(0, start_s + index / 10 - time.monotonic()))
            model = packets[index % len(packets)]
            packet, shift = av.Packet(bytes(model)), index // len(packets) * round(4 / model.time_base)
            packet.pts, packet.dts, packet.time_base = model.pts + shift, model.dts + shift, model.time_base
            packet.stream, packet.is_keyframe, packet.duration = stream, model.is_keyframe, model.duration
            out.mux(packet)


def test_hls_rtmp_and_endless_mp4_are_live(crowd_video, running, watch, tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/live.mp4":
                return super().do_GET()
            self.send_response(200)
            self.end_headers()
            asked.append(self.path)
            play(crowd_video, self.wfile, 3, "mp4", movflags="empty_moov+frag_every_frame", flush_packets="1")

        def log_message(self, *_):
            pass

    asked, rtmp = [], f"rtmp://127.0.0.1:{free_port()}/live/gate"
    server = running(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)))
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    for target, options in (
        (rtmp, {"container": "flv", "listen": "1"}),
        (str(tmp_path / "a.m3u8"), {"container": "hls"}),
    ):
        threading.Thread(target=play, args=(crowd_video, target, 16), kwargs=options, daemon=True).start()
    (tmp_path / "long.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:10\n")
    endless, segmented, long = (
        watch(f"http://127.0.0.1:{server.server_port}/{name}") for name in ("live.mp4", "a.m3u8", "long.m3u8")
    )
    assert counts(watch(rtmp)).origin is Origin.LIVE
    assert "pieces of 10 s" in fails(long).reason
    assert counts(segmented).newest.delayed
    wait_for(lambda: len(asked) >= 4)
    assert (counts(endless).origin, endless.feed.finished) == (Origin.LIVE, False)
    seen = set()
    wait_for(lambda: seen.add(segmented.feed.newest) or len(seen) > 12)
    server.shutdown()


def test_discover_lists_a_hosts_streams_and_offers_the_one_that_suits(monkeypatch):
    with onvif_device(monkeypatch, 8554) as port:
        assert "asks for a user name" in run("discover", f"127.0.0.1:{port}").stdout
        monkeypatch.setenv("CROWDGAUGE_PASSWORD", PASSWORD)
        result = run("discover", f"127.0.0.1:{port}", "--user", USER)
    assert result.returncode == 0
    assert (
        "1920×1080, H264, 15 a second, 4,000 kbit/s. Use this one.\n    rtsp://127.0.0.1:8554/stream\n"
        in result.stdout
    )
    assert [
        result.stdout.count(each)
        for each in ("Use this", "bit rate is low", "resolution is low", PASSWORD_CORE)
    ] == [1, 1, 1, 0]


def test_a_login_that_is_refused_only_when_the_stream_is_to_start_is_left_alone_too(
    rtsp_camera, running, watch
):
    def refusing(answer):
        return answer.replace(b"200 OK", b"401 Unauthorized") if b"Transport:" in answer[:400] else answer

    before = running(front(rtsp_camera.port, rewrite=refusing))
    assert "half an hour" in fails(watch(through(rtsp_camera, before))).reason
