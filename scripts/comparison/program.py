"""One of the two programs under comparison, with a state folder of its own."""

import contextlib
import json
import sqlite3
import subprocess

# Python runs this first in every process, so both programs see the same time, and a pause takes none.
SITE_CUSTOMIZE = """
import os, time

def read_clock():
    with open(os.environ["COMPARE_CLOCK"]) as file:
        return float(file.read())

time.time = read_clock
"""


class Program:
    def __init__(self, path, state, env):
        self.path = path
        self.state = state
        self.env = env | {"TRELLIS_SPEC_STATE_DIR": str(state)}

    def start(self, arguments, cwd):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([self.path, *arguments], cwd=cwd, env=self.env, encoding="utf-8", **pipes)

    def ledgers(self, host):
        return {file.parent.name: _read_ledger(file) for file in self.state.glob(f"*/conversations/{host}-*/ledger.db")}

    def flags(self, host):
        files = self.state.glob(f"*/conversations/{host}-*/*.note")
        # The flag for a running script holds clock times and stamps, which no two runs share.
        texts = {f"{file.parent.name}/{file.name}": file.read_text(encoding="utf-8") for file in files}
        return {name: "script" if text.startswith('{"script"') else text for name, text in texts.items()}

    def take_error(self):
        """Whether an error was logged since the last call. Its wording is free to change."""
        log = self.state / "rulecue/errors.log"
        logged = log.exists()
        log.unlink(missing_ok=True)
        return logged


def _read_ledger(file):
    with contextlib.closing(sqlite3.connect(file)) as db:
        agents = db.execute("SELECT agent, memory, draft FROM agents").fetchall()
        log = db.execute("SELECT at, agent, entry FROM log ORDER BY sequence").fetchall()
        return {
            "version": db.execute("PRAGMA user_version").fetchone(),
            "conversation": db.execute("SELECT host, id, root FROM conversation").fetchall(),
            "memory": {agent: json.loads(memory) for agent, memory, _ in agents},
            "draft": {agent: json.loads(draft) for agent, _, draft in agents if draft},
            "log": [{"at": at, "agent": agent, "entry": json.loads(entry)} for at, agent, entry in log],
        }
