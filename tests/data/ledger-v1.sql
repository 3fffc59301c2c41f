BEGIN TRANSACTION;
CREATE TABLE agents (agent TEXT PRIMARY KEY, memory TEXT, draft TEXT);
INSERT INTO "agents" VALUES('','{"epoch": "", "reply": "", "resets": 0, "streaks": {"d61eadb9492e5106": 1}, "receipts": {"/project/.trellis/spec/api.md": {"sha": "b4b8c5273a39", "digest": "9c81d6d26275227e8b2ce285", "gist": "9c81d6d26275227e8b2ce285", "at": 1798235456.1152902, "seen": true, "whole": true, "spans": [], "pages": 1.0, "calls": ["call-1"]}}, "retries": ["/project/src/a.ts"], "excused": {}, "displaced": [], "held": {}, "strikes": {"c0cdee60b31c94e7": 1}, "answered": ["191819afb30bea2a"], "waiting": [], "replaced": {}}',NULL);
CREATE TABLE conversation (host TEXT, id TEXT, root BLOB);
INSERT INTO "conversation" VALUES('codex','one','/project');
CREATE TABLE log (sequence INTEGER PRIMARY KEY, at REAL, agent TEXT, entry TEXT);
INSERT INTO "log" VALUES(1,1.7982354561152901649e+09,'','{"kind": "hold", "files": ["src/a.ts"], "rules": [".trellis/spec/api.md"], "chars": 103}');
INSERT INTO "log" VALUES(2,1.7982354561152901649e+09,'','{"kind": "body", "rule": ".trellis/spec/api.md", "sha256": "b4b8c5273a39", "file": "src/a.ts", "chars": 106}');
COMMIT;
