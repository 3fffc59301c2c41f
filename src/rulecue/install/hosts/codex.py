"""Registers rulecue with Codex."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator

from rulecue.core.problems import ERROR
from rulecue.hosts.codex import HOST
from rulecue.install import lines
from rulecue.install.hosts import preferences
from rulecue.install.hosts.claude import mcp_entries
from rulecue.install.hosts.codex_approvals import EVENTS_WITHOUT_CONTEXT, LIMIT, Approvals
from rulecue.install.hosts.setup import TIMEOUT, Entry, Json, Obstacle, Registration, Setup, home
from rulecue.install.settings import Handler
from rulecue.system.checkouts import git_folders


class CodexSetup(Setup):
    host = HOST
    programs = ("codex",)
    signs = (".codex",)
    next_steps = (
        'Start it here and approve twice: trust the folder, then accept the hooks at "Hooks need review" (or in '
        "/hooks). Until then it skips them without a word.",
    )
    how_to_trust = next_steps[0]
    untrusted_level = ERROR
    holding_event, main_writers = "PreToolUse", ("apply_patch",)
    asks_approval = True

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        call = {"tool_name": "Bash", "tool_input": {"command": f"cat {shlex.quote(file)}"}, "tool_use_id": "sample"}
        return {"hook_event_name": "PostToolUse", "session_id": conversation, "cwd": cwd, **call}

    def user_folder(self) -> str:
        return os.environ.get("CODEX_HOME") or home(".codex")

    def registration(self, root: str | None) -> Registration:
        folder = os.path.join(root, ".codex") if root else self.user_folder()
        return Registration(os.path.join(folder, "hooks.json"), unedited=os.path.join(folder, "config.toml"))

    def loaded_root(self, root: str) -> str:
        """A linked worktree runs the main checkout's hooks, and not its own."""
        folders = git_folders(root)
        if folders and folders.own != folders.shared and os.path.basename(folders.shared) == ".git":
            return os.path.dirname(folders.shared)
        return root

    def entries(self) -> list[Entry]:
        # Any change to a line, a matcher, a timeout or the order voids every user's approval, so news is appended.
        # Codex has a line for each system, and never shows what a hook prints to stderr, so these need no more.
        plain = {
            "type": "command",
            "command": lines.for_sh(self.name),
            "commandWindows": lines.for_cmd(self.name),
            "timeout": TIMEOUT,
        }
        handler = {**plain, LIMIT: 0}
        return [
            Entry("PreToolUse", handler, "apply_patch|Bash", ("apply_patch", "Bash")),
            Entry("PostToolUse", handler, "Bash", ("Bash",)),
            *(Entry(event, plain, unwanted_keys=(LIMIT,)) for event in EVENTS_WITHOUT_CONTEXT),
            Entry("SessionStart", handler),
            *mcp_entries(handler),
        ]

    def selects(self, matcher: str, tool: str) -> bool:
        names = (tool, "Edit", "Write") if tool == "apply_patch" else (tool,)
        return any(Setup.selects(self, matcher, name) for name in names)

    def _config(self) -> str:
        return os.path.join(self.user_folder(), "config.toml")

    def switched_off(self, registration: Registration, root: str, handlers: list[Handler]) -> Iterator[Obstacle]:
        files = [self.registration(root).unedited, self._config()]
        for key in ("hooks", "codex_hooks"):
            feature = preferences.first(files, "features", key)
            if feature.value is False:
                yield Obstacle(f"`features.{key}` is false in {feature.file}", "remove it")
        if strangers := sorted(preferences.table(registration.path).keys() - {"hooks", "description"}):
            yield Obstacle(f'Codex loads no file that has the key "{strangers[0]}"', "remove that key")
        approvals = Approvals(self._config(), registration.path)
        for handler in handlers:
            if approvals.is_disabled(handler.position):
                yield Obstacle(f"the {handler.event} hook is disabled in {self._config()}", "turn it on in /hooks")

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        projects = preferences.table(self._config(), "projects")
        trusted = [path for path, each in projects.items() if preferences.below(each, "trust_level") == "trusted"]
        if not self.is_users(registration) and os.path.normcase(root) not in map(os.path.normcase, trusted):
            return "the folder is not trusted"
        approvals = Approvals(self._config(), registration.path)
        if events := [position[0] for position in keys if not approvals.is_given(position)]:
            return f"a hook for {events[0]} is not approved"
        if events := [position[0] for position in approvals.voided(keys, self.entries())]:
            return f"a hook for {events[0]} has changed since it was approved"
        return None


SETUP = CodexSetup()
