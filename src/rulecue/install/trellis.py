"""Makes Trellis's own spec hook stand aside where rulecue is installed, and only there."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass

from rulecue.install import settings
from rulecue.install.changes import Plan, newline_of
from rulecue.install.hosts.setup import Registration
from rulecue.install.json_text import JsonText
from rulecue.install.settings import Handler

_SCRIPT, _PLUGIN = "inject-spec-context.py", "inject-spec-context.js"
_GUARD = "command -v rulecue >/dev/null 2>&1 && exit 0; "
# For a handler with `args`, which runs without a shell.
_WRAPPER = ["-c", _GUARD + 'exec "$@"', "sh"]
# Appended, so that it fits a plugin of any shape and leaves every line of it alone. A module that exports `then`
# is awaited by whoever imports it, and so chooses what the importer gets.
_PLUGIN_GUARD = f"""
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


@dataclass(frozen=True)
class Hook:
    """One registration of Trellis's hook."""

    path: str
    # The event, or empty for a plugin.
    event: str
    guarded: bool


def _files(plan: Plan, registration: Registration) -> list[str]:
    folder = os.path.dirname(registration.path)
    if registration.plugin:
        paths = [os.path.join(os.path.dirname(folder), name, _PLUGIN) for name in ("plugins", "plugin")]
        return [path for path in paths if os.path.isfile(path)]
    paths = [registration.path, os.path.join(folder, "settings.local.json")]
    return [path for path in paths if os.path.isfile(path) and _SCRIPT.encode() in (plan.read(path) or b"")]


def _is_trellis(handler: Handler) -> bool:
    return _SCRIPT in json.dumps([handler.fields.get("command"), handler.fields.get("args")])


def _is_guarded(handler: Handler) -> bool:
    return handler.command.startswith(_GUARD) or handler.fields.get("args", [])[:3] == _WRAPPER


def find(plan: Plan, registration: Registration) -> Iterator[Hook]:
    for path in _files(plan, registration):
        if registration.plugin:
            yield Hook(path, "", b"rulecueGuarded" in (plan.read(path) or b""))
            continue
        for handler in settings.handlers(settings.load(plan, path, comments=registration.allows_comments)):
            if _is_trellis(handler):
                yield Hook(path, handler.position[0], _is_guarded(handler))


def set_guards(plan: Plan, registration: Registration, *, guarded: bool) -> list[Hook]:
    """Add or remove the guards, and return the hooks that this changes."""
    changed = [hook for hook in find(plan, registration) if hook.guarded != guarded]
    for path in dict.fromkeys(hook.path for hook in changed):
        if registration.plugin:
            content = plan.read_text(path) or ""
            guard = _PLUGIN_GUARD.replace("\n", newline_of(content))
            plan.write(path, content + guard if guarded else content.replace(guard, ""))
            continue
        document = settings.load(plan, path, comments=registration.allows_comments)
        for handler in list(settings.handlers(document)):
            if _is_trellis(handler) and _is_guarded(handler) != guarded:
                _toggle(document, handler, guarded=guarded)
        plan.write(path, document.text)
    return changed


def _toggle(document: JsonText, handler: Handler, *, guarded: bool) -> None:
    arguments, path = handler.fields.get("args"), (*handler.path, "args")
    if not isinstance(arguments, list):
        command = _GUARD + handler.command if guarded else handler.command.removeprefix(_GUARD)
    elif guarded:
        command = "sh"
        document.prepend(path, [*_WRAPPER, handler.command])
    else:
        command = arguments[len(_WRAPPER)]
        for _ in range(len(_WRAPPER) + 1):
            document.remove((*path, 0))
    document.replace((*handler.path, "command"), command)
