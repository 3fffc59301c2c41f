BEGIN TRANSACTION;
CREATE TABLE agents (agent TEXT PRIMARY KEY, memory TEXT, draft TEXT);
INSERT INTO "agents" VALUES('','{"epoch": "", "reply": "", "prompt": "", "resets": 0, "streaks": {}, "receipts": {"/project/.trellis/spec/api.md": {"sha": "b4b8c5273a39", "digest": "9c81d6d26275227e8b2ce285", "gist": "9c81d6d26275227e8b2ce285", "at": 1700000000.0, "seen": false, "whole": true, "spans": [], "pages": 1.0, "calls": ["first"], "path": ".trellis/spec/api.md", "fingerprints": "9a55e0b93d6b", "borrowed": "", "copies": {}, "as_seen": null}}, "retries": [], "excused": {}, "displaced": [], "held": {}, "strikes": {}, "answered": ["22c4a07822176f53"], "waiting": [], "replaced": {}, "stopped": [], "findings": []}',NULL);
CREATE TABLE conversation (host TEXT, id TEXT, root BLOB);
INSERT INTO "conversation" VALUES('opencode','sent',X'2F70726F6A656374');
CREATE TABLE log (sequence INTEGER PRIMARY KEY, at REAL, agent TEXT, entry TEXT);
INSERT INTO "log" VALUES(1,1700000000.0,'','{"kind": "body", "rule": ".trellis/spec/api.md", "sha256": "b4b8c5273a39", "file": "src/a.ts", "chars": 106, "whole": true}');
COMMIT;
PRAGMA user_version = 1;
