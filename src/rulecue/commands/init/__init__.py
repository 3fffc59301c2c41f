"""`rulecue init` registers the hook with the hosts, and gives a project our settings."""

import os
import shutil
from argparse import Namespace
from collections.abc import Iterable, Iterator

from rulecue.commands.init.hosts import HostPlan
from rulecue.commands.shared import plans
from rulecue.commands.shared.inventory import count_rules, undelivered_specs
from rulecue.commands.shared.terminal import say, say_heading, say_text
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import HOST_NAMES, git
from rulecue.core.checkouts import git_folders
from rulecue.core.errors import UserError
from rulecue.core.settings import CONFIG_PATH
from rulecue.core.text import count
from rulecue.hosts import setup
from rulecue.install import config_section, templates
from rulecue.install.changes import Plan
from rulecue.install.templates import Origin

_WHAT_THE_SETTINGS_DO = """\
  The first write to a file that has rules will now be held once, until the model has them.
  A held write carries as much as the coding agent can take, and a long rule is sent in up to four parts.
  Specs without `paths` are searched, and the agent gets the sections that its change needs."""
_FIRST_RULE = """
No rule has path patterns yet. Save one as .trellis/spec/api.md:

    ---
    description: How we write API handlers
    paths:
      - src/api/**
    ---
    Validate every request body before using it.

Then see what an agent would get: rulecue preview src/api/users.ts"""


add_arguments = plans.add_arguments


def run(arguments: Namespace) -> int:
    root = None if arguments.user else Workspace(store=False).root
    if root == os.path.realpath(os.path.expanduser("~")):
        raise UserError(f"{root} is your home folder; run this in a project, or pass --user for all projects")
    plan = Plan()
    planned = [HostPlan(plan, host, root, resident=arguments.resident) for host in _hosts(arguments, root)]
    section = _plan_project_files(plan, root) if root else None
    plans.carry_out(plan, root, dry_run=arguments.dry_run)

    for each in planned:
        say_heading(each.setup.host.title)
        for remark in each.remarks() or ["Nothing more to do."]:
            say("  ", remark)
    if not planned:
        plans.warn("No coding agent was found, so no hook is registered.")
        say(f"Name yours with --host, out of: {', '.join(HOST_NAMES)}")
    if root and section:
        _report_settings(root, section)
        _advise_commit(plan, root, _files_to_share(plan, planned, root))
        _report_rules(section, dry_run=arguments.dry_run)
    else:
        say()
        say("Each project's own settings apply. `rulecue init` in a project turns on the hold for Claude Code too,")
        say("and keeps a Trellis hook there from sending the same rules.")
    if not shutil.which("rulecue"):
        plans.warn("`rulecue` is not on PATH, and the hooks do nothing until it is.")
    return 0


def _hosts(arguments: Namespace, root: str | None) -> list[setup.Setup]:
    """Return the hosts that the user named, or else those that are in use."""
    if not arguments.host:
        return [host for host in setup.chosen() if host.is_in_use(root)]
    named = setup.chosen(arguments.host)
    for each in named:
        if arguments.resident and not isinstance(each, setup.ResidentSetup):
            raise UserError(f"{each.host.title} has no resident mode; register it without --resident")
    return named


def _plan_project_files(plan: Plan, root: str) -> Origin:
    """Plan the launcher and our section of the configuration, and return who had written that section."""
    launcher = os.path.join(root, templates.LAUNCHER_PATH)
    if not os.path.lexists(launcher) or templates.is_ours(plan, launcher):
        templates.put(plan, launcher, templates.launcher())
    return config_section.add(plan, os.path.join(root, CONFIG_PATH))


def _files_to_share(plan: Plan, planned: list[HostPlan], root: str) -> Iterator[str]:
    for each in planned:
        if each.registered:
            yield from each.registered.files
    personal = {path for each in planned for path in each.personal_files}
    yield from (change.path for change in plan.changes() if change.path not in personal)
    if templates.is_ours(plan, launcher := os.path.join(root, templates.LAUNCHER_PATH)):
        yield launcher
    yield os.path.join(root, CONFIG_PATH)


def _report_settings(root: str, section: Origin) -> None:
    if section is Origin.ABSENT:
        say_text(f"\nThe new spec_injection section in {CONFIG_PATH} has these effects:\n{_WHAT_THE_SETTINGS_DO}")
    elif section is Origin.OUTDATED:
        say_text(f"\nThe section that an earlier `init` wrote in {CONFIG_PATH} is up to date:\n{_WHAT_THE_SETTINGS_DO}")
    elif section is not Origin.CURRENT and (advice := config_section.advice(root)):
        say_text(f"\n{CONFIG_PATH} is unchanged, since its settings are your own. We advise these for spec_injection:")
        say_text("\n".join(advice))


def _report_rules(section: Origin, *, dry_run: bool) -> None:
    # After a dry run our settings are not in the file, but the counts should be those that they would give.
    is_pending = dry_run and section in (Origin.ABSENT, Origin.OUTDATED)
    workspace = Workspace(store=False, overrides=config_section.values() if is_pending else None)
    counted, undelivered = count_rules(workspace), undelivered_specs(workspace)
    if counted.rules or any(rule.is_searched for rule in workspace.rules):
        say()
        say(f"{counted}. `rulecue check` reports any faults in them.")
    elif not undelivered:
        say_text(_FIRST_RULE)
    if undelivered:
        specs = count(len(undelivered), "spec")
        plans.warn(f"{specs} without `paths` will not be delivered until `search` names their folder.")


def _advise_commit(plan: Plan, root: str, files: Iterable[str]) -> None:
    """List those of the files that are new or changed, and warn of any that teammates will not get."""
    if not git_folders(root):
        return
    # A local settings file is personal by convention, so it is no mistake to ignore one.
    shared = [path for path in dict.fromkeys(files) if not path.endswith(".local.json")]
    inside = {path: name for path in shared if (name := _name_in_git(path, root))}
    names = list(dict.fromkeys(inside.values()))
    changed = {_name_in_git(change.path, root) for change in plan.changes()}
    try:
        ignored = git.ignored(root, names)
        untracked = set(names) - set(git.names(git.run(root, "--literal-pathspecs", "ls-files", "-z", "--", *names)))
    except git.GitError:
        ignored, untracked = set(), set()

    if to_commit := [name for name in names if name not in ignored and (name in changed or name in untracked)]:
        say()
        say("Commit these, so that the team has them. A teammate without rulecue is not disturbed by them.")
        for name in to_commit:
            say("  ", name)
    for path in shared:
        if path not in inside:
            plans.warn(f"{plans.shown(path, root)} is a link out of the repository, so teammates will not get it.")
    for name in sorted(ignored):
        plans.warn(f"git ignores {name}, so teammates will not get it: un-ignore it, or `git add --force` it.")


def _name_in_git(path: str, root: str) -> str | None:
    """Return the path in the repository of the file that this one leads to, or None if that is outside it."""
    real = os.path.realpath(path)
    return os.path.relpath(real, root).replace(os.sep, "/") if real.startswith(os.path.join(root, "")) else None
