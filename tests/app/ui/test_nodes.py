"""Two real nodes, a real broker and the window."""

from contextlib import ExitStack

from crowdgauge.alarms.events import BROKER_CONTACT, Subject, contact_with
from crowdgauge.alarms.kinds import Kind
from crowdgauge.readings import Place
from crowdgauge.records.log_folder import default_folder
from tests.rigs.operator import PATIENCE_MS, click, enter, type_into
from tests.rigs.program import crowded_venue, logged_rows, recorded, started
from tests.rigs.set_clock import SettableClock

NORTH, SOUTH = (Subject(Kind.CROWD, Place("gate", "barrier", node)) for node in ("north", "south"))


def test_two_nodes_and_a_window_work_through_a_broker_restart_and_a_nodes_death(
    qtbot, window, broker, rtsp_camera, tmp_path
):
    def start(node, env=None):
        mqtt = f'mqtt = {{ broker = "{broker.url}", node = "{node}" }}'
        venue = crowded_venue(tmp_path / f"{node}.toml", rtsp_camera.url(), mqtt)
        return running.enter_context(started("record", venue, "--log", tmp_path / node, env=env))

    def until(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def board():
        return {row.place.full_name: (row.word, bool(row.count)) for row in window.dashboard.board.rows}

    def answer(subject):
        row = window.banner.rows[subject]
        click(qtbot, row.acknowledge)
        type_into(qtbot, row.who, "Control")
        enter(qtbot, row.note, "gates opened")

    def answers_at(node):
        return recorded(tmp_path / node, "SELECT who, note FROM alarm_events WHERE change = 'acknowledged'")

    live, unknown = ("Critical", True), ("Unknown", False)
    (tmp_path / "room.toml").write_text(f"""version = 1
        alarms = {{ dwell_s = 2, clear_s = 1 }}
        mqtt = {{ broker = "{broker.url}", watch = ["north", "south"] }}""")
    window.sources.open_venue(tmp_path / "room.toml")
    until(lambda: board() == {"north": unknown, "south": unknown})
    with ExitStack() as running:
        start("north")
        south = start("south", SettableClock(tmp_path, -7200).env)
        until(lambda: board() == {"north/gate": live, "south/gate": live})
        until(lambda: set(window.banner.rows) == {NORTH, SOUTH})
        until(lambda: "clock of south is 2 h 00 min behind" in str(window.status.listed))
        assert "h 0" not in window.banner.rows[SOUTH].details.text()
        until(lambda: window.dashboard.plot.curves and window.dashboard.plot.curves[-1].yData[-1] > 5)

        broker.kill()
        until(lambda: board() == {"north/gate": unknown, "south/gate": unknown})
        until(lambda: set(window.banner.rows) == {NORTH, SOUTH, BROKER_CONTACT})
        answer(NORTH)
        broker.start()
        until(lambda: answers_at("north") == [("Control", "gates opened")])
        until(lambda: board() == {"north/gate": live, "south/gate": live})
        until(lambda: set(window.banner.rows) == {NORTH, SOUTH})

        south.kill()
        until(lambda: board() == {"north/gate": live, "south/gate": unknown})
        until(lambda: set(window.banner.rows) == {NORTH, SOUTH, contact_with("south")})
        assert "no contact" in window.banner.rows[SOUTH].details.text()
        start("south", SettableClock(tmp_path, -7200).env)
        until(lambda: board()["south/gate"] == live and set(window.banner.rows) == {NORTH, SOUTH})
        answer(SOUTH)
        until(lambda: answers_at("south"))

    window.pages.show_history()
    until(lambda: window.pages.history.loaded)
    crowds = [each for each in window.pages.history.loaded.alarms if each.subject.kind is Kind.CROWD]
    assert sorted((each.subject.place.name, len(each.acknowledgements)) for each in crowds) == [
        ("north/gate", 1),
        ("south/gate", 1),
    ]
    rows = [row for row in logged_rows(default_folder()) if row["camera"] == "south/gate"]
    assert {("ok", True), ("offline", False)} <= {(row["status"], bool(row["count"])) for row in rows}
