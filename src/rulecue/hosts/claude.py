"""Claude Code."""

from __future__ import annotations

import os

from rulecue import events, text
from rulecue.events import Call, Event
from rulecue.hosts import base, claude_style
from rulecue.hosts.base import Host, Registration, group, identifier, string
from rulecue.notes import Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.events import Reply
    from rulecue.hosts.base import Json
    from rulecue.rules.library import Hit

_TOOLS = {
    "Read": events.READ,
    "Edit": events.EDIT,
    "NotebookEdit": events.EDIT,
    "MultiEdit": events.MULTI_EDIT,
    "Write": events.WRITE,
    "Bash": events.SHELL,
}
_CALL_EVENTS = {"PreToolUse": events.BEFORE, "PostToolUse": events.AFTER, "PostToolUseFailure": events.AFTER}
# The host's own rules arrive whole up to here.
_NATIVE_CAP = 40_000
_OWN_MEMORY_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    programs = ("claude",)
    signs = (".claude", "CLAUDE.md")
    next_steps = ("Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that.",)
    holds_by_default = False
    room_beside_denial = context_cap = 10_000
    hold_cap = 50_000

    def sender(self, payload: Json) -> str:
        if "cursor_version" in payload:
            return "cursor"
        is_copilot = "timestamp" in payload and not {"tool_use_id", "prompt_id", "tool_calls"}.intersection(payload)
        return "copilot" if is_copilot else self.name

    def read(self, payload: Json) -> Event | None:
        name = string(payload, "hook_event_name")
        event = Event(events.BOUNDARY, identifier(payload, "session_id"), string(payload, "cwd") or os.getcwd())
        event.agent = identifier(payload, "agent_id")
        # `cwd` follows the agent's `cd`, even into another checkout.
        event.started_in = [os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd]
        if name in _CALL_EVENTS:
            return self._read_call(payload, name, event)
        if name == "PostToolBatch":
            calls = payload.get("tool_calls")
            for call in calls if isinstance(calls, list) else ():
                if (result := string(call, "tool_response")).startswith("PreToolUse:"):
                    event.denials[identifier(call, "tool_use_id")] = result
        elif name == "UserPromptSubmit":
            event.prompted = True
            prompt = string(payload, "prompt")
            event.call = Call(events.PROMPT, prompt) if "@" in prompt else None
        elif name == "SessionStart":
            event.kind = events.RESET if payload.get("source") in ("compact", "clear") else events.START
        elif name == "PostCompact":
            event.kind = events.RESET
        else:
            # PreCompact is registered for the hosts that run these hooks too. Here the compaction may yet fail.
            return None
        return event

    def _read_call(self, payload: Json, name: str, event: Event) -> Event | None:
        event.kind = _CALL_EVENTS[name]
        event.call_id = identifier(payload, "tool_use_id")
        event.call = base.tool_call(
            _TOOLS, string(payload, "tool_name"), payload.get("tool_input"), "file_path", "notebook_path"
        )
        if not event.call:
            return None
        event.as_tested = "context_window" in payload
        event.failed = name == "PostToolUseFailure"
        # From before a call, context would arrive no sooner than from after it.
        event.room = 0 if event.kind == events.BEFORE else None
        if isinstance(response := payload.get("tool_response"), dict):
            event.output = string(response.get("file"), "content") or string(response, "stdout") or None
        if event.call.kind == events.SHELL and any(word in event.call.target for word in ("cd ", "cd\t", "pushd ")):
            event.cwd = _start_folder(event, event.call.target)
        return event

    def write(self, payload: Json, reply: Reply) -> Json:
        return claude_style.answer(payload, reply)

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Read", "tool_input": {"file_path": file}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": conversation, "cwd": cwd, **call}

    def user_folder(self) -> str:
        return os.environ.get("CLAUDE_CONFIG_DIR") or base.home(".claude")

    def registration(self, root: str | None) -> Registration:
        handler = {"type": "command", "command": base.command(self.name), "timeout": base.TIMEOUT}
        writers = "Edit|Write|MultiEdit|NotebookEdit|Bash"
        hooks = {
            "PreToolUse": group(handler, writers),
            "PostToolUse": group(handler, f"Read|{writers}"),
            "PostToolUseFailure": group(handler, "Read|Bash"),
            **dict.fromkeys(("PostToolBatch", "UserPromptSubmit", "SessionStart", "PreCompact"), group(handler)),
        }
        folder = os.path.join(root, ".claude") if root else self.user_folder()
        return Registration(os.path.join(folder, "settings.json"), hooks)

    def loads(self, hit: Hit, event: Event, resets: int) -> bool:
        rule, call = hit.rule, event.call
        if not call or event.failed or not rule.portable or rule.size > _NATIVE_CAP:
            return False
        if hit.path.endswith(".ipynb") or os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
            return False
        root = base.root_of(hit)
        in_own_checkout = os.path.join(os.path.realpath(event.started_in[0]), "").startswith(root)
        if not in_own_checkout or os.path.normpath(root + hit.path) != hit.file:
            return False
        if call.kind == events.SHELL and not _is_plain_read(call.target):
            return False
        if rule.format == "agents":
            return event.as_tested and call.kind == events.READ and _reads_agents_md(rule.file)
        return rule.format == "claude" and all(pattern[3] for pattern in rule.patterns if pattern[2]) and hit.pattern[3]


def _start_folder(event: Event, command: str) -> str:
    """After a shell call, `cwd` is where its `cd` led. Its paths start from where it began."""
    notes, name = Notes("claude", event.conversation), f"folder of {event.call_id}"
    if event.kind == events.BEFORE:
        notes.put(name, event.cwd)
        return event.cwd
    if folder := notes.get(name):
        notes.drop(name)
        return folder
    from rulecue.touches import shell

    return shell.started_in(command, event.cwd)


def _is_plain_read(command: str) -> bool:
    """The shell commands after which the host loads its rules: one reader, one file, and nothing else."""
    import re

    reader = r"""cat|head(?: -n ?\d+| -\d+)?|sed -n '?\d+(?:,\d+)?p'?|grep(?: -n)? \w+"""
    return bool(re.fullmatch(rf"(?:{reader}) \w[\w./-]*|(?:{reader}) /[\w./-]+", command.strip(), re.ASCII))


def _reads_agents_md(file: str) -> bool:
    """Through a CLAUDE.md beside it that links to it or imports it, or directly if there is no CLAUDE.md at all."""
    folder = os.path.dirname(file)
    if os.path.isfile(beside := os.path.join(folder, "CLAUDE.md")):
        try:
            return os.path.samefile(beside, file) or text.read_bytes(beside, 100).split()[:1] == [b"@AGENTS.md"]
        except text.Unreadable:
            return False
    while not any(os.path.exists(os.path.join(folder, name)) for name in _OWN_MEMORY_FILES):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return True
    return False


HOST = Claude()
