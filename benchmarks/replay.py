"""Replays a repository's commits as conversations through the hook, and measures what long rules deliver.

    python -m benchmarks.replay [--host HOST] [SOURCE]...

A SOURCE is a git repository, or a JSON file with `rules` (path to text), `tracked` (paths) and `commits` (each a list
of [status, path]). With none, the project that `long_specs` makes up is used.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from benchmarks import long_specs

LONG = 9400
MAX_FILES = 8
RULECUE = str(Path(sys.executable).with_name("rulecue"))
# The measure has its own idea of a rule section, so that it does not just agree with the code that it measures.
RULE_HEADING = re.compile(
    r"^\W*(do|dos|do's)\W*$|\b(don'?ts?|do not|forbidden|mandatory|common mistakes?|pitfalls?|anti-?patterns?)\b"
    r"|禁止|常见错误",
    re.IGNORECASE,
)
RULE_FILE = re.compile(r"(^|/)(AGENTS\.md$|\.(trellis|claude|cursor|github|windsurf|devin|kiro|cline\w*|agents)\b)")


def from_git(folder: str, commits: int = 200) -> dict[str, Any]:
    def git(*arguments: str) -> str:
        return os.fsdecode(subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True).stdout)

    tracked = git("ls-files", "-z").split("\0")[:-1]
    files = {path: Path(folder, path) for path in tracked if RULE_FILE.search(path) and not path.endswith(".yaml")}
    history = []
    for commit in git("rev-list", "--no-merges", f"-{commits}", "HEAD").split():
        fields = git("diff-tree", "--root", "--no-commit-id", "-r", "-z", "--name-status", commit).split("\0")
        history.append(list(zip(fields[::2], fields[1::2], strict=False)))
    rules = {path: file.read_text("utf-8", "replace") for path, file in files.items() if file.is_file()}
    return {"rules": rules, "tracked": tracked, "commits": history}


def measured_lines(text: str) -> set[str]:
    """Fences, table rules and the like are too short to tell apart, and say nothing."""
    return {line.strip() for line in text.split("\n") if len(re.sub(r"\W", "", line)) >= 8}


def rule_section_lines(body: str) -> set[str]:
    tokens = MarkdownIt().parse(body)
    headings = [
        (token.map[0], int(token.tag[1]), tokens[at + 1].content)
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    lines, found = body.split("\n"), set()
    for at, (start, level, title) in enumerate(headings):
        if level > 1 and RULE_HEADING.search(title):
            end = next((line for line, other, _ in headings[at + 1 :] if other <= level), len(lines))
            found |= measured_lines("\n".join(lines[start + 1 : end]))
    return found


class Conversation:
    """One commit: each file is read and then edited, or written if it is new, in a reply of its own."""

    def __init__(self, hook: subprocess.Popen[str], host: str, root: Path, name: str) -> None:
        self.hook, self.host, self.root, self.name = hook, host, root, name
        self.calls = self.holds = self.held_retries = 0
        self.text = ""

    def send(self, kind: str, tool: str = "", file: str = "") -> bool:
        path = str(self.root / file)
        if self.host == "opencode":
            payload: dict[str, Any] = {
                "event": kind,
                "session": self.name,
                "tool": tool.lower(),
                "args": {"filePath": path},
            }
        else:
            boundary = "PostToolBatch" if self.host == "claude" else "PreModelRequest"
            name = {"before": "PreToolUse", "after": "PostToolUse", "boundary": boundary}[kind]
            arguments = {"file_path": path}
            if self.host == "codex":
                patch = f"*** Begin Patch\n*** Update File: {file}\n*** End Patch"
                tool, arguments = (
                    ("Bash", {"command": f"cat {shlex.quote(file)}"})
                    if tool == "Read"
                    else ("apply_patch", {"command": patch})
                )
            payload = {"hook_event_name": name, "session_id": self.name, "tool_name": tool, "tool_input": arguments}
        self.calls += 1
        assert self.hook.stdin and self.hook.stdout
        print(
            json.dumps(payload | {"cwd": str(self.root), "tool_use_id": str(self.calls)}),
            file=self.hook.stdin,
            flush=True,
        )
        answer = json.loads(self.hook.stdout.readline())
        answer = answer.get("hookSpecificOutput", answer)
        denial = answer.get("permissionDecisionReason") or answer.get("denial", "")
        self.text += denial + (answer.get("additionalContext") or answer.get("context", ""))
        return bool(denial)

    def change(self, status: str, file: str) -> str:
        """Returns all that the model had been sent when the write ran."""
        if status != "A":
            if self.host == "codex":
                self.send("before", "Read", file)
            self.send("after", "Read", file)
            self.send("boundary")
        tool, before = "Write" if status == "A" else "Edit", self.text
        if self.send("before", tool, file):
            self.holds += 1
            self.send("boundary")
            before = self.text
            self.held_retries += self.send("before", tool, file)
        if self.host != "codex":
            self.send("after", tool, file)
        self.send("boundary")
        return before


def blocks_of(rule: str, text: str) -> str:
    return "\n".join(re.findall(rf'<spec-context [^>]*spec="{re.escape(rule)}".*?</spec-context>', text, re.DOTALL))


def unpack(project: dict[str, Any], root: Path, environment: dict[str, str]) -> None:
    for path in {*project["tracked"], *project["rules"]}:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(project["rules"].get(path, ""), encoding="utf-8")
    # Claude Code would load AGENTS.md files by itself, which is not what is measured here.
    (root / "CLAUDE.md").touch()
    (root / ".trellis/config.yaml").unlink(missing_ok=True)
    for command in (["git", "init", "-q"], [RULECUE, "init", "--host", "pi"]):
        subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True)


def replay(project: dict[str, Any], host: str) -> dict[str, Counter[str]]:
    """Sums for "head" and for "rulecue"."""
    totals: dict[str, Counter[str]] = {"head": Counter(), "rulecue": Counter()}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "project"
        root.mkdir()
        environment = {"HOME": scratch, "PATH": os.environ["PATH"]}
        unpack(project, root, environment)
        options: dict[str, Any] = {"cwd": root, "env": environment, "stdout": subprocess.PIPE, "text": True}
        sections: dict[str, set[str]] = {}
        with subprocess.Popen([RULECUE, "hook", host, "--lines"], stdin=subprocess.PIPE, **options) as hook:
            for number, commit in enumerate(project["commits"]):
                status = {path: letter for letter, path in commit if letter != "D"}
                if not status or len(status) > 200:
                    continue
                listing = subprocess.run([RULECUE, "match", "--json", "--bodies", "--", *status], check=True, **options)
                governed = {each["file"]: each["matches"] for each in json.loads(listing.stdout) if each["matches"]}
                if 1 <= len(governed) <= MAX_FILES:
                    _play(Conversation(hook, host, root, str(number)), status, governed, sections, totals)
    return totals


def _play(
    conversation: Conversation,
    status: dict[str, str],
    governed: dict[str, list[dict[str, Any]]],
    sections: dict[str, set[str]],
    totals: dict[str, Counter[str]],
) -> None:
    bodies: dict[str, str] = {}
    at_first_edit: dict[str, str] = {}
    conversation.send("boundary")
    for file, matches in governed.items():
        sent = conversation.change(status[file], file)
        # Head-cutting is given its best case: the start of every rule arrives at the first touch.
        totals["head"]["holds"] += status[file] == "A" and any(match["path"] not in bodies for match in matches)
        for match in matches:
            bodies[match["path"]] = match["body"] or ""
            at_first_edit.setdefault(match["path"], sent)
    totals["head"].update(conversations=1, characters=sum(min(len(body), LONG) for body in bodies.values()))
    totals["rulecue"].update(conversations=1, characters=len(conversation.text))
    totals["rulecue"].update(holds=conversation.holds, held_retries=conversation.held_retries)

    for rule, body in bodies.items():
        if len(body) <= LONG or (conversation.host == "claude" and ".claude/rules/" in rule):
            continue
        wanted = sections[rule] = sections[rule] if rule in sections else rule_section_lines(body)
        names = [
            file.rpartition("/")[2] for file, matches in governed.items() if any(m["path"] == rule for m in matches)
        ]
        naming = {line for line in measured_lines(body) if any(name in line for name in names)}
        ours = blocks_of(rule, conversation.text), blocks_of(rule, at_first_edit[rule])
        for method, (in_all, in_time) in (("head", (body[:LONG], body[:LONG])), ("rulecue", ours)):
            got = measured_lines(in_all)
            totals[method].update(rules=1, rule_characters=len(in_all), paged_in_time=bool(in_time))
            totals[method].update(
                wanted=len(wanted), got=len(wanted & got), in_time=len(wanted & measured_lines(in_time))
            )
            totals[method].update(naming=len(naming), got_naming=len(naming & got))


# A label, what is divided by what, and how it is shown.
FIGURES = (
    ("Rule-section lines delivered", "got", "wanted", ".0%"),
    ("  before the first edit", "in_time", "wanted", ".0%"),
    ("Lines naming a touched file", "got_naming", "naming", ".0%"),
    ("Long rules with a page before the edit", "paged_in_time", "rules", ".0%"),
    ("Characters per long rule", "rule_characters", "rules", ",.0f"),
    ("Characters per conversation", "characters", "conversations", ",.0f"),
    ("Holds per conversation", "holds", "conversations", ".2f"),
    ("Held retries per conversation", "held_retries", "conversations", ".2f"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="*", metavar="SOURCE")
    parser.add_argument("--host", choices=["claude", "codex", "opencode"], default="claude")
    arguments = parser.parse_args()
    for source in arguments.sources or [""]:
        if not source:
            project = long_specs.project()
        else:
            project = from_git(source) if os.path.isdir(source) else json.loads(Path(source).read_bytes())
        totals = replay(project, arguments.host)
        ours = totals["rulecue"]
        print(
            f"\n{Path(source).name or 'long_specs'} in {arguments.host}: {ours['conversations']} conversations,",
            end=" ",
        )
        print(f"{ours['rules']} uses of a long rule, {ours['wanted']:,} rule-section lines")
        print(f"{'':40}{'head-cutting':>14}{'rulecue':>10}")
        for label, part, whole, form in FIGURES:
            head, rulecue = (format(sums[part] / sums[whole], form) if sums[whole] else "-" for sums in totals.values())
            print(f"{label:40}{head:>14}{rulecue:>10}")


if __name__ == "__main__":
    main()
