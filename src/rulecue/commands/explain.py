"""`rulecue explain`."""

from __future__ import annotations

import contextlib
from argparse import ArgumentParser, Namespace
from typing import Any

from rulecue.core.errors import UserError
from rulecue.core.text import count
from rulecue.reports.near_misses import near_miss
from rulecue.reports.terminal import say, say_json
from rulecue.reports.workspace import Workspace
from rulecue.rules.formats import COMMON, FORMATS, PATTERN_KEYS
from rulecue.rules.globs import MATCH_ALL, fold, rank_of
from rulecue.rules.matches import Match
from rulecue.rules.model import Rule
from rulecue.rules.parse import pattern_lists, reader
from rulecue.rules.parse.frontmatter import BadFrontmatter
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern
from rulecue.rules.parse.scope import NO_PATTERNS

Entry = dict[str, Any]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("file", metavar="FILE")


def run(arguments: Namespace) -> int:
    workspace = Workspace()
    file = workspace.resolve(arguments.file)
    if not workspace.library.places(file):
        raise UserError(f"{arguments.file} is outside {workspace.root}; run this in the file's project")
    path = workspace.shown(file)
    matches = workspace.library.match([file])
    matched = {hit.rule.file for match in matches for hit in match.hits}
    report: Entry = {"file": path, "rules": [_applies(*each) for each in enumerate(matches, 1)]}
    report |= {"excluded": [], "near_misses": []}
    for index in workspace.library.indexes(file):
        for rule in index.rules():
            if rule.file not in matched and (found := _why_not(rule, fold(path.removeprefix(index.prefix)), file)):
                report[found[0]].append({"path": rule.path, **found[1]})
    report["problems"] = [problem.as_json() for problem in workspace.library.problems()]
    if arguments.json:
        say_json(report)
    else:
        _print(report)
    return 0


def _applies(position: int, match: Match) -> Entry:
    hit = match.hits[0]
    inexact, segments, wildcards, characters = match.best.rank
    if match.best.rank == MATCH_ALL:
        why = "matches everything, so it ranks last"
    elif inexact:
        counts = {"literal segment": -segments, "wildcard": wildcards, "literal character": -characters}
        why = ", ".join(count(number, noun) for noun, number in counts.items())
    else:
        why = "the exact path"
    pattern = hit.rule.prefix + "**" if match.rule.format == "agents" else hit.pattern.written
    copies = [path for path in dict.fromkeys(each.rule.path for each in match.hits) if path != match.rule.path]
    fields = {"rank": position, "path": match.rule.path, "pattern": pattern, "line": hit.pattern.line, "reason": why}
    return fields | {"chars": match.rule.size, "copies": copies}


def _why_not(rule: Rule, path: str, file: str) -> tuple[str, Entry] | None:
    dialect = FORMATS[rule.format].dialect if rule.format in FORMATS else COMMON
    patterns = list(rule.patterns)
    if rule.unscoped and rule.file_hash:
        with contextlib.suppress(BadFrontmatter, BadPattern):
            fields = reader.read_document(rule).named(*PATTERN_KEYS)
            patterns = [
                compile_pattern(each, line, dialect) for field in fields for line, each in pattern_lists.read(field)
            ]
    matching = [pattern for pattern in patterns if rank_of(pattern, path.split("/"))]
    included = next((pattern for pattern in matching if not pattern.excludes), None)
    if included and matching[-1].excludes:
        return "excluded", {"pattern": included.written, "exclusion": matching[-1].written, "line": matching[-1].line}
    if included:
        reason = f"it matches, but {rule.unscoped}" if rule.unscoped else "no rule governs its own file"
        reason = reason.replace(NO_PATTERNS, "under a key that this format does not read")
        return "near_misses", {"pattern": included.written, "line": included.line, "reason": reason}
    for pattern in rule.patterns:
        if not pattern.excludes and (how := near_miss(pattern.written, dialect, path)):
            return "near_misses", {"pattern": pattern.written, "line": pattern.line, "reason": how}
    return None


def _print(report: Entry) -> None:
    say((report["file"], "bold"), f": {count(len(report['rules']), 'rule')}")
    for rule in report["rules"]:
        say(f"{rule['rank']:>3}. ", (f"{rule['path']}:{rule['line']}", "green"), f"  {rule['pattern']}")
        say((f"     {rule['reason']}; {count(rule['chars'], 'character')} of text", "dim"))
        if rule["copies"]:
            say((f"     sent once for its copies too: {', '.join(rule['copies'])}", "dim"))
    for key, title in (("excluded", "Excluded"), ("near_misses", "Near misses")):
        if report[key]:
            say()
            say((title, "bold"))
        for miss in report[key]:
            say("  ", (f"{miss['path']}:{miss['line']}", "yellow"), f"  {miss['pattern']}")
            say((f"     {miss.get('reason') or 'taken back by ' + miss['exclusion']}", "dim"))
    if report["problems"]:
        say()
        say(
            (f"Rules or settings here have {count(len(report['problems']), 'problem')}; see `rulecue check`.", "yellow")
        )
