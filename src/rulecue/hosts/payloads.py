"""Reads and writes what the hosts' messages have in common. No value in one is trusted to have its usual type."""

import json
import os
import re
from collections.abc import Mapping

from rulecue.core.events import PATCH, POWERSHELL, READ, SHELL, STOP, WRITE, Answer, Call, Event, Replacement
from rulecue.hosts.host import Json

# A shell tool that runs the system's own shell, which is PowerShell on Windows.
SYSTEM_SHELL = "SystemShell"

# How the hosts' tools spell their arguments.
_RANGE_KEYS = ("offset", "limit", "start_line", "end_line", "view_range", "head", "tail")
_CONTENT_KEYS = ("content", "contents", "file_text")
_OLD_KEYS = ("old_string", "oldString", "old_str", "oldText")
_NEW_KEYS = ("new_string", "newString", "new_str", "newText")
_EVERYWHERE_KEYS = ("replace_all", "replaceAll", "allow_multiple")
_CMDLET_VERBS = ("Get-", "Set-", "Add-", "New-", "Remove-", "Copy-", "Move-", "Rename-", "Select-", "Out-")
_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeModel", "PreCompress", "AfterAgent")
_MAX_ID = 500


def string(source: object, *keys: str) -> str:
    """Return the text under the first of these keys that has any, or else an empty string."""
    if isinstance(source, dict):
        for key in keys:
            if isinstance(value := source.get(key), str) and value:
                return value
    return ""


def identifier(source: object, *keys: str) -> str:
    """Return the id under one of these keys, shortened and escaped so that it is safe to store."""
    return string(source, *keys)[:_MAX_ID].encode("utf-8", "backslashreplace").decode()


def conversation(payload: object, *keys: str) -> str:
    """Return the host's id for the conversation, or else the one in TRELLIS_CONTEXT_ID."""
    return identifier(payload, *keys) or identifier({"id": os.environ.get("TRELLIS_CONTEXT_ID", "").strip()}, "id")


def sender(payload: Json, registered: str) -> str:
    """Return the host that really sent a payload. Some run Claude Code's hooks, and two may share a settings file."""
    if "cursor_version" in payload:
        return "cursor"
    if "turn_id" in payload:
        return "codex"
    if "prompt_id" in payload or "tool_calls" in payload:
        return "claude"
    name = string(payload, "hook_event_name")
    if name in _GEMINI_EVENTS:
        return "gemini"
    if "timestamp" in payload and "tool_use_id" not in payload:
        is_gemini = registered == "gemini" or (name == "SessionStart" and "transcript_path" in payload)
        return "gemini" if is_gemini else "copilot"
    if name == "SessionStart" and (transcript := string(payload, "transcript_path")):
        return "codex" if os.path.basename(transcript).startswith("rollout-") else registered
    return registered


def at_stop(event: Event, payload: Json) -> Event:
    """Return the event as the end of a turn. Our server gets the host's flag as text."""
    return event.replace(kind=STOP, was_sent_back=payload.get("stop_hook_active") in (True, "true"))


def decoded(value: object) -> object:
    """Return the value that a string holds as JSON. Anything else is returned as it is."""
    if not isinstance(value, str) or not value.startswith(("{", "[")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value


def texts(value: object) -> list[str]:
    """Return every string in a JSON value, at any depth."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


def tool_call(tools: Mapping[str, str], name: str, arguments: object, *path_keys: str) -> Call | None:
    """Return the call that a tool's name and arguments make. `tools` has the kind of each tool that touches files."""
    kind = tools.get(name)
    if kind in (SHELL, POWERSHELL, SYSTEM_SHELL, PATCH):
        text = arguments if isinstance(arguments, str) else string(arguments, "command", "patchText", "patch", "input")
        if kind == SYSTEM_SHELL:
            kind = _language(text)
        return Call(kind, text, change=text) if text else None
    if not kind or not isinstance(arguments, dict) or not (path := string(arguments, *path_keys)):
        return None
    if kind == READ:
        return Call(kind, path, ranged=any(arguments.get(key) for key in _RANGE_KEYS), lines=_lines_read(arguments))
    change = "\n".join(texts([value for key, value in arguments.items() if key not in path_keys]))
    if kind == WRITE:
        return Call(kind, path, change, content=_text(arguments, _CONTENT_KEYS))
    return Call(kind, path, change, edits=_edits(arguments))


def line_range(first: object, last: object) -> tuple[int, int] | None:
    """Return the two values if they are line numbers in the right order."""
    if isinstance(first, int) and isinstance(last, int) and 1 <= first <= last:
        return first, last
    return None


def _lines_read(arguments: Json) -> tuple[int, int] | None:
    """Return the lines that a read asks for. A range with no end gives None, since each host stops where it likes."""
    view_range = arguments.get("view_range")
    if isinstance(view_range, list) and len(view_range) == 2:
        return line_range(*view_range)
    first, count = arguments.get("offset") or 1, arguments.get("limit")
    if isinstance(first, int) and isinstance(count, int):
        return line_range(first, first + count - 1)
    return line_range(arguments.get("start_line") or 1, arguments.get("end_line"))


def _language(command: str) -> str:
    """Guess a command's shell, which no payload names. Git Bash is common on Windows, and PowerShell runs anywhere."""
    if "<<" in command and "@'" not in command and '@"' not in command:
        return SHELL
    if os.name == "nt":
        return POWERSHELL
    if not any(verb in command for verb in _CMDLET_VERBS):
        return SHELL
    unquoted = re.sub(r"""(?s)@(['"])\r?\n.*?\n\1@|'[^']*'|"[^"]*\"""", "''", command)
    has_cmdlet = re.search(rf"(?m)(?:^|[|;({{&]|= )\s*(?:{'|'.join(_CMDLET_VERBS)})[A-Z][a-z]", unquoted)
    return POWERSHELL if has_cmdlet else SHELL


def _text(arguments: Json, keys: tuple[str, ...]) -> str | None:
    """Return the text under the first of these keys that has a string, even an empty one."""
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), None)


def _edits(arguments: Json) -> tuple[Replacement, ...]:
    """Return all of a call's replacements, or none if any of them cannot be read."""
    listed = arguments.get("edits")
    if not isinstance(listed, list):
        listed = [arguments]
    edits = []
    for edit in listed:
        if not isinstance(edit, dict):
            return ()
        old, new = _text(edit, _OLD_KEYS), _text(edit, _NEW_KEYS)
        if old is None or new is None:
            return ()
        is_counted = edit.get("expected_replacements", 1) != 1
        edits.append(Replacement(old, new, everywhere=is_counted or any(edit.get(key) for key in _EVERYWHERE_KEYS)))
    return tuple(edits)


def in_claude_style(payload: Json, answer: Answer) -> Json:
    """Return the output for Claude Code or Codex. It has no empty key, since Codex would drop the whole answer."""
    output: Json = {"systemMessage": answer.notice} if answer.notice else {}
    if answer.denial and payload["hook_event_name"] == "Stop":
        return output | {"decision": "block", "reason": answer.denial}
    specific = {}
    if answer.denial:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
    if answer.context:
        specific["additionalContext"] = answer.context
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return output
