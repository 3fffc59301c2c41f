"""Reads the handlers in a host's hook settings, and adds and removes them."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rulecue.core.problems import UserError
from rulecue.install.changes import Plan
from rulecue.install.json_text import JsonText, Path
from rulecue.install.lines import HookCall, calls

# The keys under which hosts keep a handler's line, with those for Windows last.
LINE_KEYS = ("command", "bash", "powershell", "commandWindows")
# A blank file is read as this. The space tells it from a file that had braces, so that it can be left blank again.
_IN_BLANK_FILE = " {}\n"


@dataclass(frozen=True)
class Handler:
    """One hook in a settings file."""

    event: str
    # The position of its entry in the event's list, and its own position in that entry if the entry is a group.
    entry_at: int
    at: int | None
    entry: dict[str, Any]
    fields: dict[str, Any]

    @property
    def entry_path(self) -> Path:
        return "hooks", self.event, self.entry_at

    @property
    def path(self) -> Path:
        return self.entry_path if self.at is None else (*self.entry_path, "hooks", self.at)

    @property
    def matcher(self) -> str:
        return str(self.entry.get("matcher") or "")

    @property
    def arguments(self) -> list[Any] | None:
        """Return the handler's `args`. If it has them, its command is a program that runs without a shell."""
        arguments = self.fields.get("args")
        return arguments if isinstance(arguments, list) else None

    @property
    def lines(self) -> dict[str, str]:
        return {key: line for key in LINE_KEYS if isinstance(line := self.fields.get(key), str)}

    @property
    def command(self) -> str:
        return next(iter(self.lines.values()), "")

    @property
    def shell_lines(self) -> list[str]:
        """Return the handler's lines or, if it runs without a shell, the line that would do the same."""
        if self.arguments is None:
            return list(self.lines.values())
        return [shlex.join(map(str, [self.command, *self.arguments]))]

    @property
    def calls(self) -> list[HookCall]:
        """Return each place at which the handler starts `rulecue hook`."""
        return [call for line in self.shell_lines for call in calls(line)]


def load(plan: Plan, path: str, *, comments: bool = False) -> JsonText:
    """Parse a settings file, or refuse it with the cause. A missing or blank file counts as an empty object."""
    content = plan.read_text(path)
    if content is None:
        content = "{}\n"
    elif _is_blank(content):
        content += _IN_BLANK_FILE
    try:
        document = JsonText(content, comments=comments)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: it is not valid JSON ({error}); fix it and run this again") from error
    hooks = document.value.get("hooks", {}) if isinstance(document.value, dict) else None
    if not isinstance(hooks, dict):
        raise UserError(f'{path}: it is not an object with an object under "hooks"; fix it and run this again')
    return document


def _is_blank(content: str) -> bool:
    return not content.strip("\ufeff \t\r\n")


def handlers(document: JsonText) -> Iterator[Handler]:
    """Yield every handler, whether it stands directly under its event or in a group that shares a matcher."""
    for event, entries in document.value.get("hooks", {}).items():
        if not isinstance(entries, list):
            continue
        for entry_at, entry in enumerate(entries):
            if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
                for at, fields in enumerate(entry["hooks"]):
                    if isinstance(fields, dict):
                        yield Handler(event, entry_at, at, entry, fields)
            elif isinstance(entry, dict):
                yield Handler(event, entry_at, None, entry, entry)


def append_entry(document: JsonText, path: str, event: str, entry: dict[str, Any]) -> None:
    """Add an entry at the end of the event's list, because Codex knows an approved hook by its position."""
    if "hooks" not in document.value:
        document.append((), {event: [entry]}, "hooks")
    elif event not in document.value["hooks"]:
        document.append(("hooks",), [entry], event)
    elif isinstance(document.value["hooks"][event], list):
        document.append(("hooks", event), entry)
    else:
        raise UserError(f'{path}: "hooks" has no list under "{event}"; fix it and run this again')


def remove_handlers(document: JsonText, unwanted: Sequence[Handler]) -> None:
    """Remove these handlers, which must be in the file's order, and whatever held nothing but them."""
    for handler in reversed(unwanted):
        path = handler.path
        # A group goes with its last handler, although it still has a matcher.
        if handler.at is not None and len(document.at(path[:-1])) == 1:
            path = handler.entry_path
        document.remove_with_parents(path)


def save_or_remove(plan: Plan, path: str, document: JsonText, header: dict[str, Any], *, was_empty: bool) -> None:
    """Save a file that handlers were removed from, or remove it if `init` made it and nothing else is in it."""
    if "hooks" not in document.value:
        for key, value in header.items():
            if document.value.get(key) == value:
                document.remove((key,))
    if _is_blank(rest := document.text.removesuffix(_IN_BLANK_FILE)):
        plan.write(path, rest)
    elif document.value or was_empty or re.search(r"/[/*]", document.text):
        plan.write(path, document.text)
    else:
        plan.remove(path, blank=b"{}\n")
