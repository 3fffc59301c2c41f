"""Has a released rulecue write the test data that later releases must go on opening.

python scripts/record_release.py PROGRAM FOLDER
"""

import contextlib
import json
import sqlite3
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support import released
from tests.support.agents import HOSTS
from tests.support.repo import Repo


def record_conversations(repo, folder):
    released.build_project(repo)
    (folder / "ledgers").mkdir(parents=True, exist_ok=True)
    flags = {}
    for name in released.CONVERSATIONS:
        state = released.play(repo, name)
        flags[name] = {file.name: file.read_text() for file in sorted(state.glob("*.note"))}
        with contextlib.closing(sqlite3.connect(state / "ledger.db")) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            script = "\n".join([*db.iterdump(), f"PRAGMA user_version = {version};\n"])
        (folder / f"ledgers/{name}.sql").write_text(released.moved(script, str(repo.root), released.ROOT))
    (folder / "flags.json").write_text(json.dumps(flags, indent=2) + "\n")


def record_init(repo, folder):
    """In one file, so that no host or linter takes these for the checkout's own."""
    repo.use_trellis()
    repo.run("init", *(f"--host={host}" for host in HOSTS))
    files = {path: content.decode().split("\n") for path, content in sorted(repo.snapshot().items()) if content}
    (folder / "init.json").write_text(json.dumps(files, indent=2) + "\n")


if __name__ == "__main__":
    program, folder = (Path(argument).absolute() for argument in sys.argv[1:])
    for record in (record_conversations, record_init):
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch, "home").resolve()
            home.mkdir()
            repo = Repo(home.parent / "project", home)
            repo.program = program
            record(repo, folder)
