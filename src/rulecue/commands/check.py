"""`rulecue check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter

from rulecue.core.problems import ERROR, NOTE, WARNING, Problem
from rulecue.core.text import count
from rulecue.reports import findings
from rulecue.reports.terminal import STYLES, say, say_json
from rulecue.reports.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument("--github", action="store_true", help="print GitHub Actions annotations")


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    problems = findings.find(workspace)
    levels = Counter(problem.level for problem in problems)
    scoped = sum(rule.is_active for rule in workspace.rules)
    if arguments.json:
        say_json(
            {
                "rule_files": len(workspace.rules),
                "scoped": scoped,
                "findings": [problem.as_json() for problem in problems],
            }
        )
    else:
        for problem in problems:
            (_annotate if arguments.github else _print)(problem)
        totals = ", ".join(count(levels[level], level) for level in (ERROR, WARNING, NOTE))
        say((f"{count(len(workspace.rules), 'rule file')}, {scoped:,} delivered by path: {totals}", "bold"))
    return int(bool(levels[ERROR] or (arguments.strict and levels[WARNING])))


def _print(problem: Problem) -> None:
    say((f"{problem.file}:{problem.line}", "bold"), ": ", (problem.level, STYLES[problem.level]), ": ", problem.message)
    say((f"    {problem.fix}", "dim"))


def _annotate(problem: Problem) -> None:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in special else char for char in text)

    level = "notice" if problem.level == NOTE else problem.level
    file, message = escaped(problem.file, "%\r\n:,"), escaped(f"{problem.message}; {problem.fix}", "%\r\n")
    say(f"::{level} file={file},line={problem.line},title=rulecue {problem.code}::{message}")
