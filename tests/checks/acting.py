"""An agent whose calls really happen, between the hook's two events."""

import contextlib
import json
import sqlite3
import subprocess

from tests.support.agents import Agent


class Actor(Agent):
    def act(self, tool, arguments, effect):
        call = self.payload("before").get("tool_use_id")
        answer = self.send(self.payload("before", tool, arguments, call))
        if answer.held:
            return answer
        effect()
        if tool == "apply_patch" and self.host == "codex":
            return answer
        return answer + self.send(self.payload("after", tool, arguments, call))

    def put(self, path, text):
        """Writes a whole file."""
        tool, arguments = self.tool("write", path, text)
        if self.host == "codex":
            lines = "".join(f"+{line}\n" for line in text.splitlines())
            arguments = {"command": f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"}
        elif self.host == "copilot":
            arguments = {"path": arguments["path"], "file_text": text}
        return self.act(tool, arguments, lambda: self.repo.write(path, text))

    def swap(self, path, old, new):
        """Replaces one line, in Claude Code or Codex."""
        file = self.repo.root / path
        tool, arguments = "Edit", {"file_path": str(file), "old_string": old, "new_string": new}
        if self.host == "codex":
            hunk = f"@@\n-{old}\n" + "".join(f"+{line}\n" for line in new.splitlines())
            tool, arguments = (
                "apply_patch",
                {"command": f"*** Begin Patch\n*** Update File: {path}\n{hunk}*** End Patch\n"},
            )
        return self.act(
            tool, arguments, lambda: file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))
        )

    def run(self, command):
        identity = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        environment = self.repo.env | identity
        return self.act(
            *self.tool("shell", command),
            lambda: subprocess.run(
                ["bash", "-c", command], cwd=self.cwd, env=environment, check=True, capture_output=True
            ),
        )

    def script(self, text):
        """Runs a script that the hook cannot read."""
        self.repo.write("../script", f"#!/bin/sh\nset -e\n{text}\n").chmod(0o755)
        return self.run(f"{self.repo.root.parent}/script")

    def log(self, *kinds):
        """The entries of these kinds, straight from the ledger."""
        (ledger,) = self.repo.state.glob("conversations/*/ledger.db")
        with contextlib.closing(sqlite3.connect(ledger)) as database:
            entries = [json.loads(entry) for (entry,) in database.execute("SELECT entry FROM log ORDER BY sequence")]
        return [entry for entry in entries if entry["kind"] in kinds]

    def outcomes(self):
        return [entry["kind"] for entry in self.log("finding", "fixed", "waived", "kept")]


def informed(project, host, **settings):
    """An agent that has seen the rule of svc/."""
    project.config(**{"hold": True} | settings)
    project.commit()
    actor = Actor(project, host)
    actor.boundary()
    actor.read("svc/a.py")
    actor.boundary()
    return actor
