"""Sorts a project's files by the rules that they have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rulecue import hosts
from rulecue.commands.preview import touch_until_silent
from rulecue.commands.preview.outcomes import CUT, NAMED, outcome_of
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import HOST_NAMES
from rulecue.core.settings import Settings
from rulecue.hook.rehearsal import ANY_HOST, Rehearsal
from rulecue.hosts.host import Host
from rulecue.hosts.registered import registered_hosts
from rulecue.rules.globs import MATCH_ALL
from rulecue.rules.matches import Match
from rulecue.rules.model import Rule

STATES = GOVERNED, OVERLOADED, CATCH_ALL, NONE = "governed", "overloaded", "catch_all", "none"
# Coverage is judged by what a held write gets, even in a project that has holds turned off.
HOLDING = {"enabled": True, "hold": True, "tools": Settings().tools}


@dataclass(frozen=True, eq=False)
class FileRules:
    """The rules of a file. Files with the same rules and settings share one."""

    state: str
    rules: Sequence[Rule]
    # The rules of which a new agent that writes the file gets only chosen sections, and only the name.
    cut: Sequence[Rule]
    named: Sequence[Rule]

    @property
    def chars(self) -> int:
        return sum(rule.size for rule in self.rules)


@dataclass(frozen=True)
class Coverage:
    # By the file's path.
    loads: dict[str, FileRules]
    hold_chars: int | None

    @property
    def rules(self) -> list[Rule]:
        found = {rule.path: rule for load in set(self.loads.values()) for rule in load.rules}
        return [found[path] for path in sorted(found)]


def measure(workspace: Workspace) -> Coverage:
    """Find the rules and the state of every file. The workspace must have the settings in HOLDING."""
    host = _tightest_host(workspace.root)
    files = [workspace.absolute(path) for path in workspace.files]
    shared: dict[object, FileRules] = {}
    loads = {}
    for path, file, matches in zip(workspace.files, files, workspace.matches_of_each(files), strict=True):
        rules = tuple((match.rule, match.best.rank == MATCH_ALL) for match in matches)
        key = (rules, workspace.library.settings(file))
        if key not in shared:
            shared[key] = _load(workspace, host, file, matches)
        loads[path] = shared[key]
    return Coverage(loads, _hold_chars(workspace.settings, host))


def _tightest_host(root: str) -> Host:
    """Return the registered host whose hold carries least, or a stand-in that carries as little as any host."""
    if registered := registered_hosts(root):
        return min(registered, key=lambda host: host.hold_cap)
    return ANY_HOST.replace(hold_cap=min(hosts.get(name).hold_cap for name in HOST_NAMES))


def _hold_chars(settings: Settings, host: Host) -> int | None:
    budget = settings.hold_budget(host.hold_cap)
    return budget if isinstance(budget, int) else None


def _load(workspace: Workspace, host: Host, file: str, matches: list[Match]) -> FileRules:
    """Write the file as `preview` does. Sizes alone cannot tell what comes whole, since repeated text is left out."""
    agent = Rehearsal(workspace.library, host)
    touch_until_silent(agent, file, is_write=True)
    outcomes = [outcome_of(match.rule, match.copies, agent.log) for match in matches]
    cut = [each.rule for each in outcomes if each.outcome == CUT]
    named = [each.rule for each in outcomes if each.outcome == NAMED]
    if not matches:
        state = NONE
    elif cut or named:
        state = OVERLOADED
    elif all(match.best.rank == MATCH_ALL for match in matches):
        state = CATCH_ALL
    else:
        state = GOVERNED
    return FileRules(state, [match.rule for match in matches], cut, named)
