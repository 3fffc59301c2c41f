"""`rulecue check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable

from rulecue.checks import diff, examples, wording
from rulecue.checks.model import Finding
from rulecue.core.problems import ERROR, NOTE, WARNING, Problem, likely
from rulecue.core.text import count
from rulecue.reports import findings
from rulecue.reports.counting import count_rules
from rulecue.reports.terminal import STYLES, say, say_json
from rulecue.reports.workspace import Workspace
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
        problems, subject = [*findings.find(workspace), *_in_checks(workspace)], str(rules)
    else:
        problems, subject = _in_diff(workspace, arguments.diff or "", staged=arguments.staged)
    problems = _in_order(problems)

    if arguments.json:
        listed = [problem.as_json() for problem in problems]
        say_json({"rule_files": rules.rule_files, "scoped": rules.rules, "findings": listed})
    else:
        for problem in problems:
            (_annotate if arguments.github else _print)(problem)
        levels = Counter(problem.level for problem in problems)
        say((f"{subject}: {', '.join(count(levels[level], level) for level in _LEVELS)}", "bold"))
    return int(any(_fails(problem, failing_codes, strict=arguments.strict) for problem in problems))


def _failing_codes(arguments: Namespace) -> list[str]:
    """A misspelt code would make a gate that never fails."""
    codes = " ".join(arguments.fail_on or ()).replace(",", " ").lower().split()
    if arguments.fail_on and not codes:
        arguments.usage_error("--fail-on needs a code")
    known = sorted(findings.CODES)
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


def _in_diff(workspace: Workspace, revision: str, *, staged: bool) -> tuple[list[Problem], str]:
    """The violations, and the faults that keep a check from running, since a broken one must not pass unnoticed."""
    found = diff.violations(workspace.library, workspace.root, revision, staged=staged)
    problems = [problem for problem in _in_checks(workspace) if problem.code == "expression"] + found.problems
    for rule in workspace.rules:
        problems += _unless_ignored([each for each in rule.problems if each.code in _FAULTS_OF_CHECKS], rule)
    for finding in found.findings:
        problems += _unless_ignored([_violation(finding)], finding.ban.rule)
    return problems, f"{count(found.changed_files, 'changed file')}, {found.checked_files:,} with checks"


def _violation(finding: Finding) -> Problem:
    ban = finding.ban
    place = f"{ban.rule.path}:{ban.line}"
    if ban.is_frozen:
        fix = f"{place} freezes this file, and it is {finding.text}; put it back as it was"
    else:
        fix = f"{place} forbids `{wording.offence(finding)}`; mend it, or add a comment `rulecue-allow: REASON`"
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
