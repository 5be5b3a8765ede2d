import os

from crowdgauge.history.archive import open_archive
from tests.rigs.program import logged_rows, run, started, wait_for
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE, USER


def venue_at(path, camera, more=""):
    path.write_text(f"""version = 1
        alarms = {{ dwell_s = 1 }}
        [[camera]]
        name = "gate"
        source = "rtsp://127.0.0.1:{camera.port}/stream"
        user = "{USER}"
        password_env = "CROWDGAUGE_GATE"
        zone = [{{name = "pit", polygon = [[0, 0], [1, 0], [1, 1], [0, 1]], capacity = 5}}]
        {more}""")
    return path


def test_check_passes_a_sound_venue_and_names_what_is_wrong_with_another(rtsp_camera, tmp_path):
    venue = venue_at(tmp_path / "venue.toml", rtsp_camera)
    result = run("check", venue, env=os.environ | {"CROWDGAUGE_GATE": PASSWORD})
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "Ready.")
    for subject in ("gate: 640×360, counted", "Model: haf-lite on", "Disk:", "Sound:"):
        assert subject in result.stdout
    assert PASSWORD_CORE not in result.stdout + result.stderr
    result = run("check", venue, "--log", venue / "log")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "Not ready: 2 to mend.")
    assert "FAULT  gate: The password's variable, CROWDGAUGE_GATE, is not set." in result.stdout


def test_record_raises_the_same_alarm_and_finds_it_raised_after_a_kill(rtsp_camera, tmp_path, monkeypatch):
    monkeypatch.setenv("CROWDGAUGE_GATE", PASSWORD)
    venue, log = venue_at(tmp_path / "venue.toml", rtsp_camera), tmp_path / "log"

    def critical_rows():
        return sum(row["level"] == "critical" for row in logged_rows(log))

    for wanted, told in ((4, True), (8, False)):
        with started("record", venue, "--log", log) as record:
            wait_for(lambda wanted=wanted: critical_rows() >= wanted)
            record.kill()
            assert ("gate › pit: critical alarm raised" in record.communicate()[0]) == told
        with open_archive(log) as archive:
            assert [(each.subject.place.zone, each.change) for each in archive.events()] == [
                ("pit", "raised")
            ]
