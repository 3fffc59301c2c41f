"""Makes Trellis's own spec hook stand aside where rulecue is installed, and only there."""

from __future__ import annotations

import enum
import json
import os
import re
from dataclasses import dataclass

from rulecue.install import settings, shell_line
from rulecue.install.changes import Plan, newline_of
from rulecue.install.hosts.setup import Registration, Setup
from rulecue.install.json_text import JsonText
from rulecue.install.lines import QUIET
from rulecue.install.settings import Handler

_SCRIPT, _PLUGIN = "inject-spec-context.py", "inject-spec-context.js"
# The first statement is for PowerShell, and fails without a word in sh. The second is for sh: PowerShell takes all of
# it for the name of a variable that is not set.
_GUARD = (
    f"Get-Command rulecue -ErrorAction Ignore {QUIET} | ForEach-Object {{exit}} {QUIET}; "
    "${null-$(if command -v rulecue >/dev/null; then echo exit 0; fi)}; "
)
_SH_GUARD = "command -v rulecue >/dev/null 2>&1 && exit 0; "
# For a handler with `args`, which runs without a shell. Windows has no sh, so Python guards its own script.
_SH_WRAPPER = ["-c", _SH_GUARD + 'exec "$@"', "sh"]
_PYTHON_WRAPPER = [
    "-Ic",
    "import shutil, subprocess, sys; "
    "sys.exit(0 if shutil.which('rulecue') else subprocess.call([sys.executable, *sys.argv[1:]]))",
]
_PYTHON = re.compile(r"(.*[/\\])?python[\d.]*(\.exe)?")
# Commands that only prepare for the next one, and those that only wind up the one before.
_OPENING = re.compile(
    r"((if|then|else|!)\s+)*"
    r"(\w+=|(cd|pushd|test|\[\[?|command -v|which|type|git rev-parse|export|set|source|\.|cat|true)(\s|$))"
)
_ENDING = re.compile(r"true|:|exit( \S+)?|fi|done|esac|else (true|:|exit.*)|echo '?\{\}'?")
# Appended, so that it fits a plugin of any shape and leaves every line of it alone. A module that exports `then`
# is awaited by whoever imports it, and so chooses what the importer gets.
_FIRST_PLUGIN_GUARD = f"""
// Added by `rulecue init`, removed by `rulecue uninstall`: where rulecue is on PATH, this plugin does nothing.
import * as rulecueGuarded from "./{_PLUGIN}";
import {{ existsSync as rulecueExists }} from "node:fs";
export function then(resolve) {{
  const {{ then: _, ...plugins }} = rulecueGuarded;
  const [separator, name] = process.platform === "win32" ? [";", "rulecue.exe"] : [":", "rulecue"];
  const installed = (process.env.PATH ?? "").split(separator).some((folder) => rulecueExists(`${{folder}}/${{name}}`));
  resolve(installed ? {{ default: async () => ({{}}) }} : plugins);
}}
"""
# OpenCode 2 reports a plugin that is a function as broken, so one that is an object is replaced by an idle object.
_PLUGIN_GUARD = _FIRST_PLUGIN_GUARD.replace(
    "  resolve(installed ? { default: async () => ({}) } : plugins);",
    """\
  const server = async () => ({});
  const idle = plugins.default?.id ? { id: plugins.default.id, server, setup() {} } : server;
  resolve(installed ? { default: idle } : plugins);""",
)


class Guard(enum.Enum):
    NONE = enum.auto()
    # The first release's, which is for sh and OpenCode 1.
    OUTDATED = enum.auto()
    CURRENT = enum.auto()
    # The line also has a command of the user's, which a guard would skip too.
    IMPOSSIBLE = enum.auto()


@dataclass(frozen=True)
class Hook:
    """One registration of Trellis's hook."""

    path: str
    # The event, or empty for a plugin.
    event: str
    guard: Guard

    @property
    def outgrown_by(self) -> str:
        """Where an outdated guard fails."""
        return "PowerShell" if self.event else "OpenCode 2"


def _files(plan: Plan, registration: Registration) -> list[str]:
    if registration.plugin:
        return [path for path in registration.files if os.path.basename(path) == _PLUGIN and plan.has(path)]
    return [path for path in registration.files if plan.has(path) and _SCRIPT.encode() in (plan.read(path) or b"")]


def _handlers(document: JsonText) -> list[Handler]:
    return [each for each in settings.handlers(document) if _SCRIPT in json.dumps([each.lines, each.arguments])]


def find(plan: Plan, host: Setup, root: str | None) -> list[Hook]:
    registration, hooks = host.registration(root), []
    for path in _files(plan, registration):
        if registration.plugin:
            hooks.append(Hook(path, "", _guard_of_plugin(plan.read_text(path) or "")))
        else:
            document = settings.load(plan, path, comments=registration.allows_comments)
            hooks += [Hook(path, handler.event, _guard_of(handler, host)) for handler in _handlers(document)]
    return hooks


def add_guards(plan: Plan, host: Setup, root: str) -> list[Hook]:
    """Returns the hooks as they were."""
    registration, hooks = host.registration(root), find(plan, host, root)
    for path in dict.fromkeys(hook.path for hook in hooks if hook.guard in (Guard.NONE, Guard.OUTDATED)):
        if registration.plugin:
            content = _bare_plugin(plan.read_text(path) or "")
            plan.write(path, content + _PLUGIN_GUARD.replace("\n", newline_of(content)))
            continue
        document = settings.load(plan, path, comments=registration.allows_comments)
        for handler in _handlers(document):
            if _guard_of(handler, host) not in (Guard.NONE, Guard.OUTDATED):
                continue
            if handler.arguments is None:
                _set_lines(document, handler, _guarded_lines(handler, host) or {})
            else:
                _wrap(document, handler, _unwrap(document, handler))
        plan.write(path, document.text)
    return hooks


def remove_guards(plan: Plan, host: Setup, root: str | None) -> list[str]:
    """Returns the files with a guard that was changed since, and so stays."""
    registration, stuck = host.registration(root), []
    for path in _files(plan, registration):
        if registration.plugin:
            content = _bare_plugin(plan.read_text(path) or "")
            plan.write(path, content)
            if "rulecueGuarded" in content:
                stuck.append(path)
            continue
        document = settings.load(plan, path, comments=registration.allows_comments)
        for handler in _handlers(document):
            if handler.arguments is None:
                _set_lines(document, handler, _bare_lines(handler))
            else:
                _unwrap(document, handler)
        plan.write(path, document.text)
    return stuck


def _bare_plugin(content: str) -> str:
    for guard in (_PLUGIN_GUARD, _FIRST_PLUGIN_GUARD):
        content = content.replace(guard.replace("\n", newline_of(content)), "")
    return content


def _guard_of_plugin(content: str) -> Guard:
    if _FIRST_PLUGIN_GUARD.replace("\n", newline_of(content)) in content:
        return Guard.OUTDATED
    return Guard.CURRENT if "rulecueGuarded" in content else Guard.NONE


def _guard_of(handler: Handler, host: Setup) -> Guard:
    if (arguments := handler.arguments) is not None:
        if _starts_with(arguments, _SH_WRAPPER):
            return Guard.OUTDATED if _PYTHON.fullmatch(str(arguments[len(_SH_WRAPPER)])) else Guard.CURRENT
        return Guard.CURRENT if _starts_with(arguments, _PYTHON_WRAPPER) else Guard.NONE
    guarded = _guarded_lines(handler, host)
    if guarded is None:
        return Guard.IMPOSSIBLE
    if guarded == handler.lines:
        return Guard.CURRENT
    return Guard.NONE if _bare(handler.command) == handler.command else Guard.OUTDATED


def _bare(line: str) -> str:
    return line.replace(_GUARD, "").replace(_SH_GUARD, "")


def _guarded(line: str) -> str | None:
    """The guard ends the line, so it goes after the user's own statements, and none may follow it."""
    bare = _bare(line)
    parts = shell_line.split(bare)
    theirs = [at for at, part in enumerate(parts) if _SCRIPT in part.text]
    if not theirs:
        return line
    statements = [part.start for part in parts[: theirs[0] + 1] if part.before in (";", "\n")]
    start = statements[-1] if statements and not shell_line.is_compound(parts) else 0
    skipped = [part for part in parts[: theirs[0]] if part.start >= start and not _OPENING.match(part.text)]
    rest = parts[theirs[-1] + 1 :]
    skipped += [part for part in rest if part.before not in ("|", "||") and not _ENDING.fullmatch(part.text)]
    if not skipped:
        return bare[:start] + _GUARD + bare[start:]
    # Where the user has kept a guard in such a line, it stays in its place.
    return line.replace(_SH_GUARD, _GUARD) if bare != line else None


def _guarded_lines(handler: Handler, host: Setup) -> dict[str, str] | None:
    lines = handler.lines
    # A new `command` would void an approval. The old guard works in sh, so Windows gets a line of its own.
    keeps_command = host.asks_approval and _SH_GUARD in handler.command
    if keeps_command:
        lines.setdefault("commandWindows", handler.command)
    guarded = {}
    for key, line in lines.items():
        new = line if keeps_command and key == "command" else _guarded(line)
        if new is None:
            return None
        guarded[key] = new
    return guarded


def _bare_lines(handler: Handler) -> dict[str, str]:
    lines = {key: _bare(line) for key, line in handler.lines.items()}
    windows = handler.lines.get("commandWindows", "")
    if _SH_GUARD in handler.command and _bare(windows) != windows and _bare(windows) == _bare(handler.command):
        del lines["commandWindows"]
    return lines


def _set_lines(document: JsonText, handler: Handler, lines: dict[str, str]) -> None:
    for key in handler.lines.keys() - lines.keys():
        document.remove((*handler.path, key))
    for key, line in lines.items():
        if key not in handler.lines:
            document.append(handler.path, line, key)
        elif line != handler.lines[key]:
            document.replace((*handler.path, key), line)


def _starts_with(arguments: list[object], wrapper: list[str]) -> bool:
    return len(arguments) > len(wrapper) and arguments[: len(wrapper)] == wrapper


def _wrap(document: JsonText, handler: Handler, program: str) -> None:
    if _PYTHON.fullmatch(program):
        document.prepend((*handler.path, "args"), _PYTHON_WRAPPER)
    else:
        document.prepend((*handler.path, "args"), [*_SH_WRAPPER, program])
        document.replace((*handler.path, "command"), "sh")


def _unwrap(document: JsonText, handler: Handler) -> str:
    """Returns the handler's own program."""
    arguments, program, added = handler.arguments or [], handler.command, 0
    if _starts_with(arguments, _PYTHON_WRAPPER):
        added = len(_PYTHON_WRAPPER)
    elif _starts_with(arguments, _SH_WRAPPER):
        program, added = str(arguments[len(_SH_WRAPPER)]), len(_SH_WRAPPER) + 1
        document.replace((*handler.path, "command"), program)
    for _ in range(added):
        document.remove((*handler.path, "args", 0))
    return program
