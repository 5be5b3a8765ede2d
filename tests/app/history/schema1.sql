BEGIN;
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
PRAGMA user_version = 1;
COMMIT;
