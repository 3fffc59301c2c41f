"""`rulecue check` reports what is wrong in the rules and the settings, or in the code that a change touches."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter

from rulecue.checks import diff, examples
from rulecue.checks.messages import violation
from rulecue.commands.check import fixes
from rulecue.commands.check.fixes import Fixable
from rulecue.commands.check.problems import CODES, LEVELS, find, ignored_codes, in_order, suggest_code
from rulecue.commands.check.since import Baseline
from rulecue.commands.shared.inventory import count_rules
from rulecue.commands.shared.terminal import STYLES, Json, say, say_json, say_text, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.checkouts import is_checkout
from rulecue.core.problems import ERROR, NOTE, Problem, UserError
from rulecue.core.text import count

# A move that caused this many warnings is printed once for them all.
_GROUP_SIZE = 3


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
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
    parser.add_argument("--since", metavar="REV", help="report only what REV did not have")
    parser.add_argument("--fix", action="store_true", help="correct the paths and patterns whose move git is sure of")
    parser.add_argument("--dry-run", action="store_true", help="show the diff of --fix and change nothing")


def run(arguments: Namespace) -> int:
    """Print the problems, and return 1 if any of them should fail a build."""
    failing_codes = _failing_codes(arguments)
    if arguments.staged and ".." in (arguments.diff or ""):
        arguments.usage_error("--staged compares what is staged with one commit, and not two commits")
    is_diff = arguments.diff is not None or arguments.staged
    if is_diff and (arguments.fix or arguments.dry_run or arguments.since is not None):
        arguments.usage_error("--fix, --dry-run and --since are for the rules, and --diff and --staged for the code")
    workspace = Workspace()
    rules = count_rules(workspace)
    if is_diff:
        found = _violations(workspace, arguments)
        problems = _in_diff(workspace, found)
        subject = f"{count(found.changed_files, 'changed file')}, {found.checked_files:,} with checks"
        if found.new_waivers:
            subject += f", {count(found.new_waivers, 'new waiver')}"
        extra = {"new_waivers": found.new_waivers}
    else:
        problems, extra = _check_rules(workspace, arguments)
        subject = str(rules) if arguments.since is None else f"{rules}, new since {arguments.since}"

    if arguments.json:
        listed = [problem.as_json() for problem in problems]
        say_json({"rule_files": rules.rule_files, "scoped": rules.rules, **extra, "findings": listed})
    else:
        if arguments.github:
            for problem in problems:
                _annotate(problem)
        else:
            _print_grouped(problems)
        levels = Counter(problem.level for problem in problems)
        say((f"{subject}: {', '.join(count(levels[level], level) for level in LEVELS)}", "bold"))
    return int(any(_fails(problem, failing_codes, strict=arguments.strict) for problem in problems))


def _check_rules(workspace: Workspace, arguments: Namespace) -> tuple[list[Problem], Json]:
    """Return the problems that remain after any fixing, and the keys that fixing adds to the JSON."""
    baseline = None if arguments.since is None else Baseline(workspace.root, arguments.since)

    def reported(current: Workspace) -> list[Problem]:
        return baseline.new_among(find(current)) if baseline else find(current)

    problems = reported(workspace)
    if not (arguments.fix or arguments.dry_run):
        return problems, {}
    plan, fixed = fixes.plan(problems, workspace.root)
    patch = "\n".join(fixes.as_diff(change, workspace.shown(change.path)) for change in plan.changes())
    outcome = f"{count(len(fixed), 'path')} in {count(len(plan.changes()), 'file')}"
    if arguments.dry_run:
        plan.refuse_read_only()
        summary = f"{patch}\nThis was a dry run: --fix would correct {outcome}.".lstrip()
    else:
        plan.apply(keep=workspace.root)
        summary = f"Corrected {outcome}."
        if fixed:
            problems = reported(Workspace())
    if not arguments.json:
        say_text(summary)
    return problems, {"fixes": [problem.as_json() for problem in fixed], "diff": patch}


def _failing_codes(arguments: Namespace) -> list[str]:
    """Return the codes of --fail-on. An unknown one is refused, since it would make a gate that never fails."""
    codes = " ".join(arguments.fail_on or ()).replace(",", " ").lower().split()
    if arguments.fail_on and not codes:
        arguments.usage_error("--fail-on needs a code")
    for code in codes:
        if code not in CODES:
            arguments.usage_error(f"--fail-on: `{code}` is not a code; {suggest_code(code)}")
    return codes


def _fails(problem: Problem, codes: list[str], *, strict: bool) -> bool:
    if strict and problem.level != NOTE:
        return True
    return problem.code in codes if codes else problem.level == ERROR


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
    problems = list(found.problems)
    for rule in workspace.rules:
        faults = [problem for problem in examples.problems(rule, workspace.files) if problem.code == "expression"]
        faults += [problem for problem in rule.problems if problem.code in ("directive", "expression")]
        problems += [problem for problem in faults if problem.code not in ignored_codes(rule)]
    problems += [violation(finding) for finding in found.findings if "violation" not in ignored_codes(finding.ban.rule)]
    return in_order(problems)


def _print_grouped(problems: list[Problem]) -> None:
    """Print the problems. Those that one move caused, and that --fix corrects, come together."""
    by_move: dict[str, list[Fixable]] = {}
    for problem in problems:
        if isinstance(problem, Fixable):
            by_move.setdefault(problem.move, []).append(problem)
    for problem in problems:
        group = by_move[problem.move] if isinstance(problem, Fixable) else []
        if len(group) < _GROUP_SIZE:
            _print(problem)
        elif problem is group[0]:
            _print_move(group)


def _print_move(group: list[Fixable]) -> None:
    first = group[0]
    message = f"{first.move}, and {len(group):,} paths still name the old place"
    example = f"`{first.replacements[0].new}` for `{first.replacements[0].old}`"
    fix = f"`rulecue check --fix` corrects them all, and writes {example}"
    _print(first.replace(message=message, fix=fix, code=", ".join(sorted({problem.code for problem in group}))))
    for file in dict.fromkeys(problem.file for problem in group):
        lines = dict.fromkeys(str(problem.line) for problem in group if problem.file == file)
        say((f"    {file}: {'line' if len(lines) == 1 else 'lines'} {some(list(lines), 10)}", "dim"))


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
