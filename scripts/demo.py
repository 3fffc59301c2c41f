"""Plays Claude Code's side of a short conversation over `examples/shop`, through the real hook process."""

from __future__ import annotations

import itertools
import json
import os
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from environment import CHECKOUT, prepare

CHECKED_RULE = r"""---
paths: src/**
---
Log through the logger.
<!-- rulecue: forbid: \bconsole\.log\( -->
"""
TESTED_RULE = """---
paths: src/api/**
---
A change to a handler comes with a test.
<!-- rulecue: also: *.test.ts -->
"""


class Conversation:
    def __init__(self, program: Path, root: Path, environment: dict[str, str]) -> None:
        self.program, self.root, self.environment = program, root, environment
        self.calls = itertools.count()

    def rulecue(self, *arguments: str, stdin: str = "") -> str:
        command = [str(self.program), *arguments]
        return subprocess.check_output(command, input=stdin, cwd=self.root, env=self.environment, encoding="utf-8")

    def event(self, name: str, **fields: Any) -> dict[str, str]:
        payload = {"hook_event_name": name, "session_id": "demo", "cwd": str(self.root), **fields}
        output = json.loads(self.rulecue("hook", "claude", stdin=json.dumps(payload)) or "{}")
        return dict(output.get("hookSpecificOutput", output))

    def reply(self, title: str, *calls: tuple[str, str], content: str = "") -> None:
        print(f"\n== {title}")
        for tool, target in calls:
            arguments = {"command": target} if tool == "Bash" else {"file_path": str(self.root / target)}
            if content:
                arguments["content"] = content
            call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(self.calls)}"}
            answer = self.event("PreToolUse", **call)
            if not answer:
                if content:
                    (self.root / target).write_text(content, encoding="utf-8")
                answer = self.event("PostToolUse", **call)
            denial = answer.get("permissionDecisionReason")
            print(f"{tool} {target}  [{'HELD' if denial else 'runs'}]")
            text = "\n".join(filter(None, (denial, answer.get("additionalContext"))))
            print(textwrap.indent(text or "(nothing)", "  | ", lambda line: True))
        self.event("PostToolBatch")

    def stop(self, title: str) -> None:
        reason = self.event("Stop").get("reason")
        print(f"\n== {title}\nStop  [{'SENT BACK' if reason else 'ends'}]")
        print(textwrap.indent(reason or "(nothing)", "  | ", lambda line: True))

    def play(self) -> None:
        migration = "Write", "db/migrations/002_refunds.sql"
        shell_write = "Bash", "sed -i s/INTEGER/BIGINT/ db/migrations/001_orders.sql"
        self.event("UserPromptSubmit", prompt="Add refunds.")
        self.reply("The first touch brings the rules, narrow before broad", ("Read", "src/api/orders.ts"))
        self.reply("The model has them, so there is silence", ("Edit", "src/api/users.ts"))
        self.reply("Writes under a rule it has not seen are held, in the shell too", migration, shell_write)
        self.reply("The retry runs", migration)
        self.event("SessionStart", source="compact")
        self.reply("After a compaction the rules are owed again", migration)
        (self.root / ".trellis/spec/logging.md").write_text(CHECKED_RULE, encoding="utf-8")
        banner = "Write", "src/web/banner.js"
        self.reply("A write that breaks a rule's check is held, with a finding", banner, content='console.log("hi");')
        self.reply("The retry runs, and the log will say that it was fixed", banner, content='logger.info("hi");')
        (self.root / ".trellis/spec/testing.md").write_text(TESTED_RULE, encoding="utf-8")
        self.event("UserPromptSubmit", prompt="Now the handler.")
        self.reply("A new prompt, and the model reads the rules of a handler", ("Read", "src/api/users.ts"))
        self.reply("It writes one without a test", ("Write", "src/api/refunds.ts"), content="export const refund = 1;")
        self.stop("It says that it is done, and is sent back once")
        self.reply("It adds the test", ("Write", "src/api/refunds.test.ts"), content='test("refunds", check);')
        self.stop("Now the turn ends")


def main() -> None:
    program = prepare(for_tests=False) / "rulecue"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(CHECKOUT / "examples/shop", Path(scratch, "shop")))
        identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid", "-c", "commit.gpgSign=false")
        for arguments in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Open the shop", "--no-verify")):
            subprocess.run(["git", *arguments], cwd=root, check=True)
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("TRELLIS_", "CLAUDE_"))
        }
        conversation = Conversation(program, root, environment | {"TRELLIS_SPEC_STATE_DIR": scratch})
        print("Lines that start with | are what the model gets from rulecue.")
        conversation.play()
        print("\n== rulecue log")
        print(conversation.rulecue("log"), end="")


if __name__ == "__main__":
    main()
