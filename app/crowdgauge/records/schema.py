"""The record's tables. Each script takes a record from the version before to its own, and never changes."""

import sqlite3

from crowdgauge.readings import FIGURES

_READINGS = """
CREATE TABLE readings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unix_s INTEGER NOT NULL,
    time TEXT NOT NULL,
    camera TEXT NOT NULL,
    zone TEXT NOT NULL,
    status TEXT NOT NULL,
    count REAL,
    density REAL,
    peak_density REAL,
    level TEXT,
    age_s REAL,
    model TEXT NOT NULL,
    origin TEXT NOT NULL,
    in_csv INTEGER NOT NULL,
    CHECK ((status = 'ok') = (count IS NOT NULL))
);
CREATE INDEX readings_by_time ON readings (camera, unix_s);
CREATE TABLE csv_files (
    camera TEXT NOT NULL,
    day TEXT NOT NULL,
    first_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    written_id INTEGER NOT NULL DEFAULT 0,
    written_bytes INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (camera, day)
);
"""

_ALARMS_LIMITS_AND_MINUTES = """
CREATE TABLE alarm_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unix_s REAL NOT NULL,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    camera TEXT NOT NULL,
    zone TEXT NOT NULL,
    change TEXT NOT NULL,
    origin TEXT NOT NULL,
    level TEXT,
    note TEXT NOT NULL,
    who TEXT NOT NULL,
    until_s REAL
);
CREATE TABLE limits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unix_s INTEGER NOT NULL,
    camera TEXT NOT NULL,
    zone TEXT NOT NULL,
    limits TEXT
);
CREATE INDEX limits_by_place ON limits (camera, zone);
CREATE TABLE settings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unix_s INTEGER NOT NULL,
    topic TEXT NOT NULL,
    text TEXT NOT NULL
);
-- Each minute's highest figures, so that weeks can be drawn without reading every second.
CREATE TABLE minutes (
    camera TEXT NOT NULL,
    zone TEXT NOT NULL,
    unix_s INTEGER NOT NULL,
    known_s INTEGER NOT NULL,
    count REAL,
    density REAL,
    peak_density REAL,
    PRIMARY KEY (camera, zone, unix_s)
) WITHOUT ROWID;
INSERT INTO minutes
    SELECT camera, zone, unix_s / 60 * 60, count(count), max(count), max(density), max(peak_density)
    FROM readings GROUP BY 1, 2, 3;
"""

# From this version on an alarm's kind may also be contact or fault, which earlier releases cannot read.
_FOR_WEEKS = """
CREATE INDEX csv_files_behind ON csv_files (camera, day) WHERE written_id < last_id;
CREATE INDEX settings_by_topic ON settings (topic);
"""

# The columns of new figures come from their table.
_RANGES_AND_MOTION = """
ALTER TABLE readings ADD log TEXT NOT NULL DEFAULT 'counts';
ALTER TABLE readings ADD motion TEXT;
ALTER TABLE readings ADD movement TEXT;
-- The level, model and origin of a minute in which they never changed, and every row had a count.
ALTER TABLE minutes ADD alike TEXT;
ALTER TABLE csv_files RENAME TO counts_files;
CREATE TABLE csv_files (
    camera TEXT NOT NULL,
    day TEXT NOT NULL,
    first_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    written_id INTEGER NOT NULL DEFAULT 0,
    written_bytes INTEGER NOT NULL DEFAULT 0,
    log TEXT NOT NULL DEFAULT 'counts',
    PRIMARY KEY (camera, day, log)
);
INSERT INTO csv_files SELECT *, 'counts' FROM counts_files;
DROP TABLE counts_files;
CREATE INDEX csv_files_behind ON csv_files (camera, day) WHERE written_id < last_id;
"""

MIGRATIONS = (_READINGS, _ALARMS_LIMITS_AND_MINUTES, _FOR_WEEKS, _RANGES_AND_MOTION)
SCHEMA_VERSION = len(MIGRATIONS)
_KEPT = {"max": "max({0}, new.{0})", "min": "min({0}, new.{0})", "sum": "{0} + new.{0}"}


def figures_in(record: sqlite3.Connection) -> list[str]:
    columns = {row[1] for row in record.execute("PRAGMA table_info(readings)")}
    return [key for key in FIGURES if key in columns]


def migrate(record: sqlite3.Connection, found: int) -> None:
    """Each figure of the table gets its columns, and each minute keeps the worst of them."""
    for version, script in enumerate(MIGRATIONS[found:], found + 1):
        record.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT;")
    new = [key for key in FIGURES if key not in figures_in(record)]
    added = (f"ALTER TABLE {table} ADD {key} REAL;" for key in new for table in ("readings", "minutes"))
    worst = (
        f"{key} = coalesce({_KEPT[each.worst].format(key)}, {key}, new.{key})"
        for key, each in FIGURES.items()
    )
    record.executescript(f"""
        BEGIN; {"".join(added)} {"DROP TRIGGER IF EXISTS reading_into_minute;" * bool(new)}
        CREATE TRIGGER IF NOT EXISTS reading_into_minute AFTER INSERT ON readings BEGIN
            INSERT INTO minutes (camera, zone, unix_s, known_s, alike, {", ".join(FIGURES)})
            VALUES (new.camera, new.zone, new.unix_s / 60 * 60, new.count IS NOT NULL,
                    iif(new.count IS NULL, NULL, json_array(new.level, new.model, new.origin)),
                    new.{", new.".join(FIGURES)})
            ON CONFLICT DO UPDATE SET known_s = known_s + excluded.known_s,
                alike = iif(alike = excluded.alike, alike, NULL), {", ".join(worst)};
        END; COMMIT;""")
