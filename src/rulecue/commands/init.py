"""`rulecue init` registers the hook with the hosts, and gives a Trellis project our settings."""

import os
import shutil
from argparse import Namespace
from collections.abc import Iterable, Iterator

from rulecue.commands.shared import plans
from rulecue.commands.shared.inventory import count_rules, undelivered_specs
from rulecue.commands.shared.root_files import root_file_chars
from rulecue.commands.shared.terminal import say, say_heading, say_text
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import HOST_NAMES, git
from rulecue.core.checkouts import git_folders
from rulecue.core.problems import UserError
from rulecue.core.settings import CONFIG_PATH, OWN_CONFIG_PATH, has_trellis
from rulecue.core.text import count
from rulecue.hosts import faults
from rulecue.hosts.setup import ResidentSetup, Setup, chosen
from rulecue.install import config_section, registering, servers, templates, trellis
from rulecue.install.changes import Plan
from rulecue.install.entries import our_handlers
from rulecue.install.registering import Registered
from rulecue.install.registration import Registration
from rulecue.install.templates import Origin
from rulecue.install.trellis import Guard

_WHAT_THE_SETTINGS_DO = """\
  The first write to a file that has rules will now be held once, until the model has them.
  A held write carries as much as the coding agent can take, and a long rule is sent in up to four parts.
  At the end of a turn, the agent is sent back once if its change still breaks a rule's check.
  Specs without `paths` are searched, and the agent gets the sections that its change needs."""
_FIRST_RULE = """
No rule has path patterns yet. Save one as {file}:

    ---
    description: How we write API handlers
    {patterns}
    ---
    Validate every request body before using it.

Then see what an agent would get: rulecue preview src/api/users.ts"""
_PATHS = "paths:\n      - src/api/**"
# For each host that loads rules with patterns by itself, where it looks and how it spells the patterns.
_OWN_RULES = {
    "claude": (".claude/rules/api.md", _PATHS),
    "cursor": (".cursor/rules/api.mdc", "globs: src/api/**"),
    "copilot": (".github/instructions/api.instructions.md", 'applyTo: "src/api/**"'),
}
# A smaller root file is seldom worth splitting.
_LARGE_ROOT_FILE = 15_000


add_arguments = plans.add_arguments


class _HostPlan:
    """Adds one host's changes to the plan, for the project at `root` or, given None, for all of the user's projects."""

    def __init__(self, plan: Plan, setup: Setup, root: str | None, *, resident: bool) -> None:
        self.setup, self._plan, self._root = setup, plan, root
        self._top = root or os.path.expanduser("~")
        self._registration = setup.registration(root)
        self._resident = setup if resident and isinstance(setup, ResidentSetup) else None
        self._trellis_hooks = trellis.add_guards(plan, self._registration) if root else []
        # The command hooks or the plugin. This stays None if the resident mode takes their place.
        self.registered: Registered | None = None
        self.personal_files: list[str] = []
        if self._resident:
            # The user's own command hooks would only start a process beside the server.
            plans.unregister(plan, setup, None)
            servers.add(plan, self._resident.server())
            hooks = registering.register(plan, self._resident.resident_registration())
            self.personal_files = [self._resident.server().path, *hooks.files]
        # A guard stops Trellis's hook for everyone who has rulecue, so they all need our hooks in its place.
        if not self._resident or self._trellis_hooks:
            self.registered = registering.register(plan, self._registration)

    def remarks(self) -> list[str]:
        """Return the sentences to show once the plan has been carried out."""
        found = list(self._on_resident_mode(self._resident)) if self._resident else []
        if self.registered:
            found += [*self._on_registration(self.registered), *self._on_faults(self._registration)]
            found += self._on_trellis()
        return list(dict.fromkeys(found))

    def _on_resident_mode(self, setup: ResidentSetup) -> Iterator[str]:
        yield "The resident mode is registered in your own settings, for all projects, from the next session on."
        if setup.asks_approval:
            yield 'Accept the hooks at "Hooks need review" (or in /hooks). Until then it skips them silently.'
        if self._root and registering.registered_files(self._plan, self._registration):
            fix = " Turn them off for yourself in /hooks." if setup.asks_approval else ""
            yield f"The project's command hooks still start a process for each event, which then acts only once.{fix}"
        yield from self._on_faults(setup.resident_registration())

    def _on_registration(self, registered: Registered) -> Iterator[str]:
        setup, registration, root, top = self.setup, self._registration, self._root, self._top
        if registered.is_update:
            yield "Brought up to date."
        if setup.asks_approval and registered.is_update:
            yield "The hooks that were approved stay approved. Approve any new one when it asks, or in /hooks."
        elif not setup.how_to_trust or setup.unapproved(registration, top, our_handlers(self._plan, registration)):
            yield from setup.next_steps
        if root and setup.needs_start_at_root:
            yield "Started in a subfolder, it ignores the project's settings; `rulecue init --user` covers that."
        if root and setup.loaded_root(root) != root:
            yield "This is a linked worktree, where it runs the main checkout's hooks: run `rulecue init` there too."
        if registration.path not in registered.files:
            yield f"It is registered in {plans.shown(registered.files[0], top)}, and stays there."
        for path in registered.changed_plugins:
            name = plans.shown(path, top)
            yield f"{name} has changes of your own, and stays. For today's, delete it and run this again."

    def _on_faults(self, registration: Registration) -> Iterator[str]:
        handlers = our_handlers(self._plan, registration)
        for fault in faults.find(self.setup, registration, self._top, handlers, handlers):
            yield f"But {fault.message}: {fault.fix}."

    def _on_trellis(self) -> Iterator[str]:
        for hook in self._trellis_hooks:
            name = f"Trellis's {hook.event} hook in {plans.shown(hook.path, self._top)}"
            if hook.guard is Guard.NONE:
                yield "Trellis's spec hook now stands aside where rulecue is installed."
                if self.setup.asks_approval:
                    yield f"This voids the approval of {name}: approve it again."
            elif hook.guard is Guard.OUTDATED:
                yield "The guard before Trellis's spec hook is up to date."
            elif hook.guard is Guard.IMPOSSIBLE:
                yield (
                    f"{name} still runs, so rules come twice: a guard would also skip the other command in its line. "
                    "Give that command an entry of its own, and run this again."
                )


def run(arguments: Namespace) -> int:
    """Plan the changes to the hosts' and the project's files, make them, and say what is left to do."""
    root = None if arguments.user else Workspace(store=False).root
    if root == os.path.realpath(os.path.expanduser("~")):
        raise UserError(f"{root} is your home folder; run this in a project, or pass --user for all projects")
    plan = Plan()
    planned = [_HostPlan(plan, host, root, resident=arguments.resident) for host in _hosts(arguments, root)]
    section = _plan_project_files(plan, root) if root and has_trellis(root) else None
    plans.carry_out(plan, root, dry_run=arguments.dry_run)

    for host_plan in planned:
        say_heading(host_plan.setup.host.title)
        for remark in host_plan.remarks() or ["Nothing more to do."]:
            say("  ", remark)
    if not planned:
        plans.warn("No coding agent was found, so no hook is registered.")
        say(f"Name yours with --host, out of: {', '.join(HOST_NAMES)}")
    if root:
        _report_settings(root, section)
        _advise_commit(plan, root, _files_to_share(plan, planned, root))
        _report_rules(section, _first_rule(root, planned), dry_run=arguments.dry_run)
        _suggest_split(root, planned)
    else:
        say()
        say("Each project's own settings apply. `rulecue init` in a Trellis project turns on the hold for Claude")
        say("Code too, and keeps a Trellis hook there from sending the same rules.")
    if not shutil.which("rulecue"):
        plans.warn("`rulecue` is not on PATH, and the hooks do nothing until it is.")
    return 0


def _hosts(arguments: Namespace, root: str | None) -> list[Setup]:
    """Return the hosts that the user named, or else those that are in use."""
    if not arguments.host:
        return [host for host in chosen() if host.is_in_use(root)]
    named = chosen(arguments.host)
    for setup in named:
        if arguments.resident and not isinstance(setup, ResidentSetup):
            raise UserError(f"{setup.host.title} has no resident mode; register it without --resident")
    return named


def _plan_project_files(plan: Plan, root: str) -> Origin:
    """Plan the launcher and our section of the configuration, and return who had written that section."""
    launcher = os.path.join(root, templates.LAUNCHER_PATH)
    if not os.path.lexists(launcher) or templates.is_ours(plan, launcher):
        templates.put(plan, launcher, templates.launcher())
    return config_section.add(plan, os.path.join(root, CONFIG_PATH))


def _files_to_share(plan: Plan, planned: list[_HostPlan], root: str) -> Iterator[str]:
    for host_plan in planned:
        if host_plan.registered:
            yield from host_plan.registered.files
    personal = {path for host_plan in planned for path in host_plan.personal_files}
    yield from (change.path for change in plan.changes() if change.path not in personal)
    if templates.is_ours(plan, launcher := os.path.join(root, templates.LAUNCHER_PATH)):
        yield launcher
    if has_trellis(root):
        yield os.path.join(root, CONFIG_PATH)


def _report_settings(root: str, section: Origin | None) -> None:
    if section is None:
        say_text(f"\nNo settings are needed. Any that you want go in {OWN_CONFIG_PATH}.")
    elif section is Origin.ABSENT:
        say_text(f"\nThe new spec_injection section in {CONFIG_PATH} has these effects:\n{_WHAT_THE_SETTINGS_DO}")
    elif section is Origin.OUTDATED:
        say_text(f"\nThe section that an earlier `init` wrote in {CONFIG_PATH} is up to date:\n{_WHAT_THE_SETTINGS_DO}")
    elif section is not Origin.CURRENT and (advice := config_section.advice(root)):
        say_text(f"\n{CONFIG_PATH} is unchanged, since its settings are your own. We advise these for spec_injection:")
        say_text("\n".join(advice))


def _first_rule(root: str, planned: list[_HostPlan]) -> str:
    """Return a first rule to suggest, in a folder that also serves teammates who do not have rulecue."""
    names = [host_plan.setup.host.name for host_plan in planned]
    choices = [(".trellis/spec/api.md", _PATHS)] if has_trellis(root) else []
    choices += [choice for name, choice in _OWN_RULES.items() if name in names]
    file, patterns = choices[0] if choices else (".agents/rules/api.md", _PATHS)
    return _FIRST_RULE.format(file=file, patterns=patterns)


def _report_rules(section: Origin | None, first_rule: str, *, dry_run: bool) -> None:
    # After a dry run our settings are not in the file, but the counts should be those that they would give.
    is_pending = dry_run and section in (Origin.ABSENT, Origin.OUTDATED)
    workspace = Workspace(store=False, overrides=config_section.values() if is_pending else None)
    counted, undelivered = count_rules(workspace), undelivered_specs(workspace)
    if counted.rules or any(rule.is_searched for rule in workspace.rules):
        say()
        say(f"{counted}. `rulecue check` reports any faults in them.")
    elif not undelivered:
        say_text(first_rule)
    if undelivered:
        specs = count(len(undelivered), "spec")
        plans.warn(f"{specs} without `paths` will not be delivered until `search` names their folder.")


def _suggest_split(root: str, planned: list[_HostPlan]) -> None:
    """Point to `split` if a host loads a large file in every conversation."""
    sizes = {path: chars for each in planned for path, chars in root_file_chars(each.setup.host, root).items()}
    if large := [path for path in sizes if sizes[path] >= _LARGE_ROOT_FILE]:
        path = max(large, key=sizes.__getitem__)
        say_text(f"\n{path} costs {sizes[path]:,} characters in every conversation.")
        say_text("`rulecue split` shows what moving some of its sections would save.")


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
