"""Registers rulecue with Codex."""

import hashlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace

from rulecue.core.checkouts import main_checkout
from rulecue.core.problems import ERROR
from rulecue.hosts import preferences, setup
from rulecue.hosts.claude import setup as claude
from rulecue.hosts.codex import HOST, native
from rulecue.hosts.host import Json
from rulecue.hosts.resident import CODEX_TOKENS, SERVER
from rulecue.hosts.setup import NOT_TRUSTED, PLUGIN_ID, TIMEOUT_SECONDS, Diagnosis, ResidentSetup, obstacle
from rulecue.install import lines
from rulecue.install.registration import HookEntry, Registration
from rulecue.install.servers import ServerEntry
from rulecue.install.settings import Handler

LIMIT = "additionalContextLimit"
# These events carry no context. Codex warns of a limit on them, and leaves it out of their hash.
EVENTS_WITHOUT_CONTEXT = ("PreModelRequest", "PostCompact", "Stop")
_DEFAULT_TIMEOUT = 600
# Codex gives a server little of its environment beyond the variables that the server's entry names.
_SERVER_VARIABLES = (
    "TRELLIS_HOOKS",
    "TRELLIS_DISABLE_HOOKS",
    "TRELLIS_SPEC_STATE_DIR",
    "TRELLIS_CONTEXT_ID",
    "RULECUE_DEBUG",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "CODEX_HOME",
)


class Approvals:
    """Codex's approvals: a hash of each hook that the user accepted, stored by its file, event and position."""

    def __init__(self, registration: Registration) -> None:
        self._states = preferences.table(_user_config(), "hooks", "state")
        self._registration = registration

    def _state(self, handler: Handler, key: str) -> object:
        file = self._registration.listed_as or self._registration.path
        name = f"{file}:{_snake_case(handler.event)}:{handler.entry_at}:{handler.at or 0}"
        return preferences.below(self._states, name, key)

    def is_disabled(self, handler: Handler) -> bool:
        """Return whether the user has turned this hook off in Codex."""
        return self._state(handler, "enabled") is False

    def is_given(self, handler: Handler) -> bool:
        """Return whether the user has ever approved the hook at this position."""
        return bool(self._state(handler, "trusted_hash"))

    def voided(self, handlers: list[Handler]) -> list[Handler]:
        """Return the command hooks that have changed since they were approved.

        Codex does not document its hash. So our copy of it is believed only if it explains one of the stored hashes,
        as that of one of these handlers or of a hook as `init` writes it.
        """
        commands = [handler for handler in handlers if handler.lines]
        stored = [self._state(handler, "trusted_hash") for handler in commands]
        current = [_hash(handler.event, handler.entry.get("matcher"), handler.fields) for handler in commands]
        written = [_hash(entry.event, entry.matcher or None, entry.handler) for entry in self._registration.entries]
        if not any(approved in current or approved in written for approved in stored):
            return []
        return [handler for handler, then, now in zip(commands, stored, current, strict=True) if then != now]


def _snake_case(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()


def _hash(event: str, matcher: object, fields: Json) -> str:
    """Return the hash of a command hook, as Codex 0.177.3 computes it."""
    windows = fields.get("commandWindows") if sys.platform == "win32" else None
    handler = {
        "type": "command",
        "command": windows or fields.get("command"),
        "timeout": fields.get("timeout", _DEFAULT_TIMEOUT),
        "async": fields.get("async", False),
    }
    optional = ("statusMessage",) if event in EVENTS_WITHOUT_CONTEXT else ("statusMessage", LIMIT)
    handler |= {key: fields[key] for key in optional if fields.get(key) is not None}
    hook: Json = {"event_name": _snake_case(event), "hooks": [handler]}
    if matcher is not None:
        hook["matcher"] = matcher
    canonical = json.dumps(hook, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode(errors="replace")).hexdigest()


def _entries() -> list[HookEntry]:
    # Any change to a line, a matcher, a timeout or the order voids every user's approval, so add new entries last.
    # Codex takes a line for each system and never shows a hook's stderr, so these lines can be simple.
    plain = {
        "type": "command",
        "command": lines.for_sh(HOST.name),
        "commandWindows": lines.for_cmd(HOST.name),
        "timeout": TIMEOUT_SECONDS,
    }
    handler = {**plain, LIMIT: 0}
    return [
        HookEntry("PreToolUse", handler, "apply_patch|Bash", ("apply_patch", "Bash")),
        HookEntry("PostToolUse", handler, "Bash", ("Bash",)),
        HookEntry("PreModelRequest", plain),
        HookEntry("PostCompact", plain),
        HookEntry("SessionStart", handler),
        *claude.mcp_entries(handler),
        HookEntry("Stop", plain, is_optional=True),
    ]


def _selects(matcher: str, tool: str) -> bool:
    names = (tool, "Edit", "Write") if tool == "apply_patch" else (tool,)
    return any(claude.selects(matcher, name) for name in names)


def _user_config() -> str:
    return os.path.join(native.user_folder(), "config.toml")


class CodexSetup(ResidentSetup):
    """Registers command hooks, or the resident server, in Codex's `hooks.json`."""

    host = HOST
    programs = ("codex",)
    signs = (".codex",)
    how_to_trust = (
        'Start it here and approve twice: trust the folder, then accept the hooks at "Hooks need review" (or in '
        "/hooks). Until then it skips them silently."
    )
    next_steps = (how_to_trust,)
    untrusted_level = ERROR
    holding_event, main_writers = "PreToolUse", ("apply_patch",)
    asks_approval = True
    plugin_hooks = "hooks/codex.json"

    def user_folder(self) -> str:
        return native.user_folder()

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".codex") if root else self.user_folder()
        return Registration(
            HOST.name,
            os.path.join(folder, "hooks.json"),
            unedited=os.path.join(folder, "config.toml"),
            entries=_entries(),
            selects=_selects,
            may_change_line=lambda line: False,
        )

    def sample(self, file: str, cwd: str) -> Json:
        call = {"tool_name": "Bash", "tool_input": {"command": f"cat {shlex.quote(file)}"}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": "sample", "cwd": cwd, **call}

    def loaded_root(self, root: str) -> str:
        # In a linked worktree, Codex runs the main checkout's hooks.
        return main_checkout(root) or root

    def obstacles(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Diagnosis]:
        shared = self.registration(root).unedited
        configs = [shared, _user_config()]
        for key in ("hooks", "codex_hooks"):
            yield from setup.disabling_setting(configs, "features", key, value=False)
        if unknown_keys := sorted(preferences.table(registration.path).keys() - {"hooks", "description"}):
            yield obstacle(f'Codex loads no file that has the key "{unknown_keys[0]}"', "remove that key")
        approvals = Approvals(registration)
        for handler in filter(approvals.is_disabled, handlers):
            yield obstacle(f"the {handler.event} hook is disabled in {_user_config()}", "turn it on in /hooks")
        if not registration.server:
            return
        file = preferences.first_with(configs, "mcp_servers", SERVER, "enabled")
        if preferences.read(file, "mcp_servers", SERVER, "enabled") is False:
            yield obstacle(f"the server {SERVER} is disabled in {file}", "remove `enabled` there")
        if shared != _user_config() and preferences.read(shared, "mcp_servers", SERVER, "command"):
            yield obstacle(f"{shared} has another server named {SERVER}", "rename that one")

    def unapproved(self, registration: Registration, root: str, handlers: list[Handler]) -> str | None:
        projects = preferences.table(_user_config(), "projects")
        trusted = [path for path, project in projects.items() if preferences.below(project, "trust_level") == "trusted"]
        if not self.is_users(registration) and os.path.normcase(root) not in map(os.path.normcase, trusted):
            return NOT_TRUSTED
        approvals = Approvals(registration)
        if waiting := [handler for handler in handlers if not approvals.is_given(handler)]:
            return f"a hook for {waiting[0].event} is not approved"
        if changed := approvals.voided(handlers):
            return f"a hook for {changed[0].event} has changed since it was approved"
        return None

    def installed_plugin(self, root: str) -> str | None:
        if not preferences.read(_user_config(), "plugins", PLUGIN_ID, "enabled"):
            return None
        versions = setup.files_in(self.user_folder(), "plugins/cache/rulecue/rulecue/*")
        return max(versions, key=os.path.getmtime, default=None)

    def server(self) -> ServerEntry:
        fields = {"command": lines.PROGRAM, "args": ["hook", HOST.name, "--resident"], "env_vars": _SERVER_VARIABLES}
        return ServerEntry(_user_config(), "mcp_servers", SERVER, fields)

    def _server_entry(self, entry: HookEntry, handler: Json) -> HookEntry:
        limit = {LIMIT: CODEX_TOKENS} if LIMIT in entry.handler else {}
        return replace(entry, handler=handler | limit)


SETUP = CodexSetup()
