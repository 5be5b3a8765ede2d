BEGIN TRANSACTION;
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
INSERT INTO "alarm_events" VALUES(1,1.79891373134524893764e+09,'2027-01-02T18:15:31+00:00','crowd','gate','barrier','raised','live','critical','152 people','',NULL);
INSERT INTO "alarm_events" VALUES(2,1798913731.34559,'2027-01-02T18:15:31+00:00','crowd','inside','total','raised','live','critical','152 people','',NULL);
INSERT INTO "alarm_events" VALUES(3,1.79891373139010810845e+09,'2027-01-02T18:15:31+00:00','crowd','gate','barrier','acknowledged','live','critical','on my way','Control',NULL);
CREATE TABLE csv_files (
    camera TEXT NOT NULL,
    day TEXT NOT NULL,
    first_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    written_id INTEGER NOT NULL DEFAULT 0,
    written_bytes INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (camera, day)
);
INSERT INTO "csv_files" VALUES('gate','2027-01-02',1,11,11,596);
INSERT INTO "csv_files" VALUES('inside','2027-01-02',3,12,12,356);
CREATE TABLE limits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unix_s INTEGER NOT NULL,
    camera TEXT NOT NULL,
    zone TEXT NOT NULL,
    limits TEXT
);
INSERT INTO "limits" VALUES(1,1798913730,'gate','barrier','{"count": [3.5, 4.5, 5], "density": null, "peak_density": null}');
INSERT INTO "limits" VALUES(2,1798913730,'inside','total','{"count": [6.3, 8.1, 9], "density": null, "peak_density": null}');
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
INSERT INTO "minutes" VALUES('gate','all',1798913700,3,1.57441902577877044675e+02,NULL,NULL);
INSERT INTO "minutes" VALUES('gate','barrier',1798913700,3,1.57441902577877044675e+02,NULL,NULL);
INSERT INTO "minutes" VALUES('inside','total',1798913700,3,1.57441902577877044675e+02,NULL,NULL);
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
INSERT INTO "readings" VALUES(1,1798913730,'2027-01-02T18:15:30+00:00','gate','all','connecting',NULL,NULL,NULL,NULL,NULL,'haf-lite','live',1);
INSERT INTO "readings" VALUES(2,1798913730,'2027-01-02T18:15:30+00:00','gate','barrier','connecting',NULL,NULL,NULL,'unknown',NULL,'haf-lite','live',1);
INSERT INTO "readings" VALUES(3,1798913730,'2027-01-02T18:15:30+00:00','inside','total','connecting',NULL,NULL,NULL,'unknown',NULL,'haf-lite','live',1);
INSERT INTO "readings" VALUES(4,1798913731,'2027-01-02T18:15:31+00:00','gate','all','ok',1.51330612123012542722e+02,NULL,NULL,NULL,1.99840490975475404411e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(5,1798913731,'2027-01-02T18:15:31+00:00','gate','barrier','ok',1.51330612123012542722e+02,NULL,NULL,'critical',1.99840490975475404411e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(6,1798913731,'2027-01-02T18:15:31+00:00','inside','total','ok',1.51330612123012542722e+02,NULL,NULL,'critical',1.99840490975475404411e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(7,1798913732,'2027-01-02T18:15:32+00:00','gate','all','ok',1.57441902577877044675e+02,NULL,NULL,NULL,1.00695369832465075887e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(8,1798913732,'2027-01-02T18:15:32+00:00','gate','barrier','ok',1.57441902577877044675e+02,NULL,NULL,'critical',1.00695369832465075887e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(9,1798913732,'2027-01-02T18:15:32+00:00','inside','total','ok',1.57441902577877044675e+02,NULL,NULL,'critical',1.00695369832465075887e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(10,1798913733,'2027-01-02T18:15:33+00:00','gate','all','ok',1.51256812572479248046e+02,NULL,NULL,NULL,3.00599908418007544241e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(11,1798913733,'2027-01-02T18:15:33+00:00','gate','barrier','ok',1.51256812572479248046e+02,NULL,NULL,'critical',3.00599908418007544241e-01,'haf-lite','live',1);
INSERT INTO "readings" VALUES(12,1798913733,'2027-01-02T18:15:33+00:00','inside','total','ok',1.51256812572479248046e+02,NULL,NULL,'critical',3.00599908418007544241e-01,'haf-lite','live',1);
CREATE TABLE settings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unix_s INTEGER NOT NULL,
    topic TEXT NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO "settings" VALUES(1,1798913730,'Camera gate','zones barrier; drawing 0d7b66a1');
INSERT INTO "settings" VALUES(2,1798913730,'Alarms','from warning, after 1 s; cleared after 1 s');
INSERT INTO "settings" VALUES(3,1798913730,'Opening hours','always open');
INSERT INTO "settings" VALUES(4,1798913730,'Back end','OpenVINO CPU INT8');
INSERT INTO "settings" VALUES(5,1798913730,'Group inside','gate › barrier');
CREATE INDEX readings_by_time ON readings (camera, unix_s);
CREATE INDEX limits_by_place ON limits (camera, zone);
CREATE TRIGGER reading_into_minute AFTER INSERT ON readings BEGIN
    INSERT INTO minutes
    VALUES (new.camera, new.zone, new.unix_s / 60 * 60, new.count IS NOT NULL, new.count, new.density,
            new.peak_density)
    ON CONFLICT DO UPDATE SET
        known_s = known_s + excluded.known_s,
        count = coalesce(max(count, excluded.count), count, excluded.count),
        density = coalesce(max(density, excluded.density), density, excluded.density),
        peak_density = coalesce(max(peak_density, excluded.peak_density),
                                peak_density, excluded.peak_density);
END;
CREATE INDEX csv_files_behind ON csv_files (camera, day) WHERE written_id < last_id;
CREATE INDEX settings_by_topic ON settings (topic);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('readings',12);
INSERT INTO "sqlite_sequence" VALUES('limits',2);
INSERT INTO "sqlite_sequence" VALUES('settings',5);
INSERT INTO "sqlite_sequence" VALUES('alarm_events',3);
COMMIT;
PRAGMA user_version = 3;
