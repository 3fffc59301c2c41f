"""`rulecue check`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable

from rulecue.checks import diff, examples
from rulecue.checks.applying import bans_of
from rulecue.checks.model import Finding
from rulecue.commands.check import problems as project_problems
from rulecue.commands.shared.counting import count_rules
from rulecue.commands.shared.terminal import STYLES, say, say_json
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.checkouts import is_checkout
from rulecue.core.errors import UserError
from rulecue.core.problems import ERROR, NOTE, WARNING, Problem, likely
from rulecue.core.text import count
from rulecue.rules.model import Rule

_LEVELS = (ERROR, WARNING, NOTE)
_FAULTS_OF_CHECKS = ("directive", "expression")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument("--github", action="store_true", help="print GitHub Actions annotations")
    parser.add_argument(
        "--fail-on", action="append", metavar="CODE,...", help="exit 1 on findings with these codes, and on no others"
    )
    parser.add_argument(
        "--diff",
        nargs="?",
        const="",
        metavar="REV",
        help="run the rules' checks on the files changed since REV, or not yet committed",
    )
    parser.add_argument("--staged", action="store_true", help="with --diff: judge only what is staged for a commit")


def run(arguments: Namespace) -> int:
    failing_codes = _failing_codes(arguments)
    if arguments.staged and ".." in (arguments.diff or ""):
        arguments.usage_error("--staged compares what is staged with one commit, and not two commits")
    workspace = Workspace()
    rules = count_rules(workspace)
    if arguments.diff is None and not arguments.staged:
        problems = [*project_problems.find(workspace), *_in_checks(workspace), *_needing_git(workspace)]
        subject, counts = str(rules), {}
    else:
        found = _violations(workspace, arguments)
        problems = _in_diff(workspace, found)
        subject = f"{count(found.changed_files, 'changed file')}, {found.checked_files:,} with checks"
        if found.new_waivers:
            subject += f", {count(found.new_waivers, 'new waiver')}"
        counts = {"new_waivers": found.new_waivers}
    problems = _in_order(problems)

    if arguments.json:
        listed = [problem.as_json() for problem in problems]
        say_json({"rule_files": rules.rule_files, "scoped": rules.rules, **counts, "findings": listed})
    else:
        for problem in problems:
            (_annotate if arguments.github else _print)(problem)
        levels = Counter(problem.level for problem in problems)
        say((f"{subject}: {', '.join(count(levels[level], level) for level in _LEVELS)}", "bold"))
    return int(any(_fails(problem, failing_codes, strict=arguments.strict) for problem in problems))


def _failing_codes(arguments: Namespace) -> list[str]:
    """Return the codes of --fail-on. An unknown one is refused, since it would make a gate that never fails."""
    codes = " ".join(arguments.fail_on or ()).replace(",", " ").lower().split()
    if arguments.fail_on and not codes:
        arguments.usage_error("--fail-on needs a code")
    known = sorted(project_problems.CODES)
    for code in codes:
        if code not in known:
            meant = likely(code, known)
            fix = f"did you mean `{meant}`?" if meant else f"the codes are {', '.join(known)}"
            arguments.usage_error(f"--fail-on: `{code}` is not a code; {fix}")
    return codes


def _fails(problem: Problem, codes: list[str], *, strict: bool) -> bool:
    if strict and problem.level != NOTE:
        return True
    return problem.code in codes if codes else problem.level == ERROR


def _in_checks(workspace: Workspace) -> list[Problem]:
    problems = []
    for rule in workspace.rules:
        problems += _unless_ignored(examples.problems(rule, workspace.files), rule)
    return problems


def _needing_git(workspace: Workspace) -> list[Problem]:
    """Name the checks that cannot work because the project has no git."""
    if is_checkout(workspace.root):
        return []
    problems = []
    for rule in workspace.rules:
        for ban in bans_of(rule):
            if ban.is_frozen:
                level, message = WARNING, "this `frozen` does nothing: there is no .git to say which files have shipped"
            else:
                level, message = NOTE, "this `forbid` works only in the hook: `check --diff` needs a .git"
            problem = Problem(level, "no-git", rule.path, ban.line, message, "work in a git checkout of the project")
            problems += _unless_ignored([problem], rule)
    return problems


def _violations(workspace: Workspace, arguments: Namespace) -> diff.Violations:
    """Run the checks on the change that the arguments name, or on the range that pre-commit was given."""
    if not is_checkout(workspace.root):
        raise UserError(f"{workspace.root} has no .git, so --diff has nothing to compare; run it in a git checkout")
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if arguments.staged and not arguments.diff and start and end:
        # Nothing is staged under `pre-commit run --from-ref A --to-ref B`.
        return diff.violations(workspace.library, workspace.root, f"{start}...{end}")
    return diff.violations(workspace.library, workspace.root, arguments.diff or "", staged=arguments.staged)


def _in_diff(workspace: Workspace, found: diff.Violations) -> list[Problem]:
    """Return the violations, and the faults that keep a check from running, since those must not pass unnoticed."""
    problems = [problem for problem in _in_checks(workspace) if problem.code == "expression"] + found.problems
    for rule in workspace.rules:
        problems += _unless_ignored([each for each in rule.problems if each.code in _FAULTS_OF_CHECKS], rule)
    for finding in found.findings:
        problems += _unless_ignored([_violation(finding)], finding.ban.rule)
    return problems


def _violation(finding: Finding) -> Problem:
    """Give a finding's place and rule. The line may be a secret, and this output often ends up in a public log."""
    ban = finding.ban
    place = f"{ban.rule.path}:{ban.line}"
    if ban.is_frozen:
        fix = f"{place} freezes this file, and the diff {finding.happens} it; put it back as it was"
    else:
        fix = f"{place} forbids this line; change it, or add a comment `rulecue-allow: REASON`"
    return Problem(ERROR, "violation", finding.path, finding.line, ban.check.sentence, fix)


def _unless_ignored(problems: list[Problem], rule: Rule) -> list[Problem]:
    ignored = rule.directives.ignore if rule.directives else ()
    return [problem for problem in problems if problem.code not in ignored]


def _in_order(problems: Iterable[Problem]) -> list[Problem]:
    unique = {str(problem): problem for problem in problems}.values()
    return sorted(unique, key=lambda problem: (_LEVELS.index(problem.level), problem.file, problem.line))


def _print(problem: Problem) -> None:
    place, level = (f"{problem.file}:{problem.line}", "bold"), (problem.level, STYLES[problem.level])
    say(place, ": ", level, ": ", problem.message, (f" [{problem.code}]", "dim"))
    say((f"    {problem.fix}", "dim"))


def _annotate(problem: Problem) -> None:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in special else char for char in text)

    level = "notice" if problem.level == NOTE else problem.level
    file, message = escaped(problem.file, "%\r\n:,"), escaped(f"{problem.message}; {problem.fix}", "%\r\n")
    say(f"::{level} file={file},line={problem.line},title=rulecue {problem.code}::{message}")
