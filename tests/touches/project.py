"""A small project to run commands in, and what a reader and a real shell each make of a command there."""

import json
import subprocess
from pathlib import Path

from rulecue import touches
from rulecue.core.events import SHELL, Call
from rulecue.touches.writes import describe

CASES = json.loads((Path(__file__).parents[1] / "data/shell-commands.json").read_text())


class Project:
    def __init__(self, folder):
        self.folder = folder
        for name in CASES["files"]:
            self.write(name, f"old {name}\n")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def commit(self):
        self.bash("git init -q && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm files")

    def bash(self, command, check=True):
        subprocess.run(["bash", "-c", command], cwd=self.folder, check=check, capture_output=True, input=b"")

    def contents(self):
        files = [path for path in self.folder.rglob("*") if path.is_file() and ".git" not in path.parts]
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in files}

    def find(self, command, kind=SHELL):
        return touches.find(Call(kind, command), str(self.folder))

    def names(self, paths):
        """Those inside the project, from its root."""
        inside = f"{self.folder}/"
        return {path.removeprefix(inside) for path in paths if path.startswith(inside)}

    def writes(self, command, kind=SHELL):
        return self.names(self.find(command, kind).writes)

    def reads(self, command, kind=SHELL):
        return self.names(self.find(command, kind).reads)

    def describe(self, call):
        described = describe(call, str(self.folder), touches.find(call, str(self.folder)))
        return {name: write for write in described for name in self.names([write.file])}


def changed(before, after):
    return {name for name in before | after if before.get(name) != after.get(name)}


def assert_nothing_missed(found, project, before):
    """Every file that really changed was foreseen, or else the command counts as a script."""
    assert found.has_unknown_writes or changed(before, project.contents()) <= project.names(found.writes)


def assert_foreseen(described, before, after):
    """The files are those that really changed, and each text that was said to be known is the real one."""
    passing = {name for name, write in described.items() if write.deletes and name not in before}
    assert set(described) - passing == changed(before, after)
    for name, write in described.items():
        assert write.deletes == (name not in after), name
        if write.after is not None:
            assert write.after == after.get(name, b"").decode("utf-8-sig").replace("\r\n", "\n"), name
