"""Guards Trellis's own spec hook, so that it does nothing where rulecue is installed and runs everywhere else."""

import enum
import json
import os
import re
from dataclasses import dataclass

from rulecue.install import settings
from rulecue.install.changes import Plan, newline_of
from rulecue.install.json_text import JsonText
from rulecue.install.lines import QUIET, is_compound, split
from rulecue.install.registration import Registration
from rulecue.install.settings import Handler
from rulecue.install.templates import fingerprint

_SCRIPT, _PLUGIN = "inject-spec-context.py", "inject-spec-context.js"
# The first statement is for PowerShell, and fails silently in sh. The second is for sh: PowerShell takes all of it for
# the name of a variable that is not set.
_GUARD = (
    f"Get-Command rulecue -ErrorAction Ignore {QUIET} | ForEach-Object {{exit}} {QUIET}; "
    "${null-$(if command -v rulecue >/dev/null; then echo exit 0; fi)}; "
)
# A handler with `args` runs without a shell, so it is wrapped in one. Windows has no sh, so Python wraps itself.
_SH_GUARD = "command -v rulecue >/dev/null 2>&1 && exit 0; "
_SH_WRAPPER = ["-c", _SH_GUARD + 'exec "$@"', "sh"]
_PYTHON_WRAPPER = [
    "-Ic",
    "import shutil, subprocess, sys; "
    "sys.exit(0 if shutil.which('rulecue') else subprocess.call([sys.executable, *sys.argv[1:]]))",
]
_PYTHON = re.compile(r"(.*[/\\])?python[\d.]*(\.exe)?")
# Commands that only prepare for Trellis's script or finish after it, and that a guard may therefore skip.
_OPENING = re.compile(
    r"((if|then|else|!)\s+)*"
    r"(\w+=|(cd|pushd|test|\[\[?|command -v|which|type|git rev-parse|export|set|source|\.|cat|true)(\s|$))"
)
_ENDING = re.compile(r"true|:|exit( \S+)?|fi|done|esac|else (true|:|exit.*)|echo '?\{\}'?")

_PLUGIN_MARK = "// Added by `rulecue init`, removed by `rulecue uninstall`"
# This is appended, so that it fits a plugin of any shape. A module that exports `then` is awaited by its importer, and
# so chooses what the importer gets. OpenCode 2 reports a plugin that is a function as broken, hence the idle object.
_PLUGIN_GUARD = f"""
{_PLUGIN_MARK}: where rulecue is on PATH, this plugin does nothing.
import * as rulecueGuarded from "./{_PLUGIN}";
import {{ existsSync as rulecueExists }} from "node:fs";
export function then(resolve) {{
  const {{ then: _, ...plugins }} = rulecueGuarded;
  const [separator, name] = process.platform === "win32" ? [";", "rulecue.exe"] : [":", "rulecue"];
  const installed = (process.env.PATH ?? "").split(separator).some((folder) => rulecueExists(`${{folder}}/${{name}}`));
  const server = async () => ({{}});
  const idle = plugins.default?.id ? {{ id: plugins.default.id, server, setup() {{}} }} : server;
  resolve(installed ? {{ default: idle }} : plugins);
}}
"""
# The mark, its imports and its function. It does not match if the user has put a statement of their own among them.
_ANY_PLUGIN_GUARD = re.compile(rf"\r?\n{_PLUGIN_MARK}.*\n(?:import .*\n)+export function then.*\n(?:[ \t].*\n)+}}\r?\n")


class Guard(enum.Enum):
    """Whether one of Trellis's hooks has a guard."""

    NONE = enum.auto()
    OUTDATED = enum.auto()
    CURRENT = enum.auto()
    # The line also has a command of the user's, which a guard would skip too.
    IMPOSSIBLE = enum.auto()


@dataclass(frozen=True)
class TrellisHook:
    """One registration of Trellis's spec hook."""

    path: str
    # The event is empty for a plugin.
    event: str
    guard: Guard


def _files(plan: Plan, registration: Registration) -> list[str]:
    if registration.plugin:
        return [path for path in registration.files if os.path.basename(path) == _PLUGIN and plan.has(path)]
    return [path for path in registration.files if _SCRIPT.encode() in plan.bytes_of(path)]


def _handlers(document: JsonText) -> list[Handler]:
    handlers = settings.handlers(document)
    return [handler for handler in handlers if _SCRIPT in json.dumps([handler.lines, handler.arguments])]


def find(registration: Registration) -> list[TrellisHook]:
    """Return Trellis's spec hooks as they are on disk, by planning their guards and dropping the plan."""
    return add_guards(Plan(), registration)


def add_guards(plan: Plan, registration: Registration) -> list[TrellisHook]:
    """Put today's guard on each of Trellis's spec hooks, and return the hooks as they were before."""
    hooks = []
    for path in _files(plan, registration):
        if registration.plugin:
            hooks.append(TrellisHook(path, "", _guard_plugin(plan, path)))
            continue
        document = settings.load(plan, path, comments=registration.allows_comments)
        for handler in _handlers(document):
            if handler.arguments is None:
                guard = _guard_lines(document, handler, registration)
            else:
                guard = _wrap(document, handler, handler.arguments)
            hooks.append(TrellisHook(path, handler.event, guard))
        plan.write(path, document.text)
    return hooks


def remove_guards(plan: Plan, registration: Registration) -> list[str]:
    """Take the guards out, and return the files with one that stays because it was changed."""
    kept = []
    for path in _files(plan, registration):
        if registration.plugin:
            content = _ANY_PLUGIN_GUARD.sub("", plan.read_text(path) or "")
            plan.write(path, content)
            if "rulecueGuarded" in content:
                kept.append(path)
            continue
        document = settings.load(plan, path, comments=registration.allows_comments)
        for handler in _handlers(document):
            if handler.arguments is None:
                _set_lines(document, handler, {key: _unguarded(line) for key, line in handler.lines.items()})
            else:
                _unwrap(document, handler, handler.arguments)
        plan.write(path, document.text)
    return kept


def _guard_plugin(plan: Plan, path: str) -> Guard:
    """Append today's guard to Trellis's plugin in place of any other, and return which it had."""
    content = plan.read_text(path) or ""
    bare = _ANY_PLUGIN_GUARD.sub("", content)
    earlier = _ANY_PLUGIN_GUARD.search(content)
    is_current = earlier and fingerprint(earlier[0]) == fingerprint(_PLUGIN_GUARD)
    if is_current or "rulecueGuarded" in bare:
        return Guard.CURRENT
    plan.write(path, bare + _PLUGIN_GUARD.replace("\n", newline_of(content)))
    return Guard.OUTDATED if earlier else Guard.NONE


def _guard_lines(document: JsonText, handler: Handler, registration: Registration) -> Guard:
    """Put today's guard into each of the handler's lines, and return which it had."""
    had_guard = _unguarded(handler.command) != handler.command
    if had_guard and not registration.may_change_line(handler.command):
        return Guard.CURRENT
    guarded = {key: _guarded(line) for key, line in handler.lines.items() if line}
    if not all(guarded.values()):
        return Guard.IMPOSSIBLE
    if not _set_lines(document, handler, guarded):
        return Guard.CURRENT
    return Guard.OUTDATED if had_guard else Guard.NONE


def _unguarded(line: str) -> str:
    return line.replace(_GUARD, "").replace(_SH_GUARD, "")


def _guarded(line: str) -> str:
    """Return the line with a guard before Trellis's script, or "" if a guard would skip a command of the user's."""
    bare = _unguarded(line)
    parts = split(bare)
    scripts = [at for at, part in enumerate(parts) if _SCRIPT in part.text]
    if not scripts:
        return line
    # The guard exits, so it goes after any statement that the user put first.
    statements = [part.start for part in parts[: scripts[0] + 1] if part.before in (";", "\n")]
    start = statements[-1] if statements and not is_compound(parts) else 0
    skipped = [part for part in parts[: scripts[0]] if part.start >= start and not _OPENING.match(part.text)]
    rest = parts[scripts[-1] + 1 :]
    skipped += [part for part in rest if part.before not in ("|", "||") and not _ENDING.fullmatch(part.text)]
    if not skipped:
        return bare[:start] + _GUARD + bare[start:]
    # Where the user has kept a guard in such a line, it stays in its place.
    return line if bare != line else ""


def _set_lines(document: JsonText, handler: Handler, lines: dict[str, str]) -> bool:
    """Give the handler these lines, and return whether that changed any."""
    changed = {key: line for key, line in lines.items() if line != handler.lines[key]}
    for key, line in changed.items():
        document.replace((*handler.path, key), line)
    return bool(changed)


def _starts_with(arguments: list[object], wrapper: list[str]) -> bool:
    return len(arguments) > len(wrapper) and arguments[: len(wrapper)] == wrapper


def _wrap(document: JsonText, handler: Handler, arguments: list[object]) -> Guard:
    """Wrap a handler that runs without a shell in a guard, and return which it had."""
    if _starts_with(arguments, _PYTHON_WRAPPER) or _starts_with(arguments, _SH_WRAPPER):
        return Guard.CURRENT
    if _PYTHON.fullmatch(handler.command):
        document.prepend((*handler.path, "args"), _PYTHON_WRAPPER)
    else:
        document.prepend((*handler.path, "args"), [*_SH_WRAPPER, handler.command])
        document.replace((*handler.path, "command"), "sh")
    return Guard.NONE


def _unwrap(document: JsonText, handler: Handler, arguments: list[object]) -> None:
    added = 0
    if _starts_with(arguments, _PYTHON_WRAPPER):
        added = len(_PYTHON_WRAPPER)
    elif _starts_with(arguments, _SH_WRAPPER):
        added = len(_SH_WRAPPER) + 1
        document.replace((*handler.path, "command"), arguments[len(_SH_WRAPPER)])
    for _ in range(added):
        document.remove((*handler.path, "args", 0))
