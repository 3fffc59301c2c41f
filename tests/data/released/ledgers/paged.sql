BEGIN TRANSACTION;
CREATE TABLE agents (agent TEXT PRIMARY KEY, memory TEXT, draft TEXT);
INSERT INTO "agents" VALUES('','{"epoch": "", "reply": "", "resets": 0, "streaks": {}, "receipts": {"/project/.trellis/spec/long.md": {"sha": "fb2939dbb8f8", "digest": "e7977c5c635798538f3d5860", "gist": "a108aeb06b380ee74c1697a3", "at": 1700000000.0, "seen": false, "whole": false, "spans": [[14, 303], [304, 603], [604, 903], [904, 1203], [1204, 1502], [1503, 1801], [1802, 2100], [2101, 2399], [2400, 2698], [2699, 2997], [2998, 3296], [3297, 3595], [3596, 3894], [3895, 4193], [4194, 4492], [4493, 4791], [4792, 5090], [5091, 5389], [5390, 5688], [5689, 5987], [5988, 6286], [6287, 6585], [6586, 6884], [6885, 7183], [7184, 7482], [7483, 7781], [7782, 8080], [8081, 8379], [8380, 8678], [8679, 8977], [40792, 40903]], "pages": 1.0, "calls": ["call-67"]}}, "retries": [], "excused": {}, "displaced": [], "held": {}, "strikes": {}, "answered": ["c726d738b31f4b37"], "waiting": ["/project/long/x.ts"], "replaced": {}}',NULL);
CREATE TABLE conversation (host TEXT, id TEXT, root BLOB);
INSERT INTO "conversation" VALUES('claude','paged',X'2F70726F6A656374');
CREATE TABLE log (sequence INTEGER PRIMARY KEY, at REAL, agent TEXT, entry TEXT);
INSERT INTO "log" VALUES(1,1700000000.0,'','{"kind": "page", "rule": ".trellis/spec/long.md", "sha256": "fb2939dbb8f8", "file": "long/x.ts", "chars": 9271}');
COMMIT;
PRAGMA user_version = 1;
