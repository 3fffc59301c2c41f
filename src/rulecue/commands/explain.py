"""`rulecue explain` says why each rule applies to a file or a folder, or does not."""

import bisect
import contextlib
import difflib
import os
import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

from rulecue.commands.shared import inventory
from rulecue.commands.shared.terminal import Json, say, say_heading, say_json, some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.problems import NOTE, UserError
from rulecue.core.text import count
from rulecue.rules import formats
from rulecue.rules.globs import MATCH_ALL, fold, rank_of
from rulecue.rules.matches import Match, merge
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse import pattern_lists, reader
from rulecue.rules.parse.frontmatter import BadFrontmatter
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern
from rulecue.rules.parse.scope import NO_PATTERNS

_MOST_CAUSES = 5
EXCLUDED, NEAR_MISSES = "excluded", "near_misses"


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("file", metavar="PATH", help="a file, a folder, or a rule's own file")


def run(arguments: Namespace) -> int:
    """Print the report on a file or a folder."""
    workspace = Workspace()
    path = workspace.resolve(arguments.file)
    is_folder = os.path.isdir(path) or (arguments.file.endswith(("/", "\\")) and not os.path.exists(path))
    if not workspace.library.places(os.path.join(path, "_") if is_folder else path):
        raise UserError(f"{arguments.file} is outside {workspace.root}; run this in the file's project")
    report = _of_folder(workspace, path) if is_folder else _of_file(workspace, path)
    if arguments.json:
        say_json(report)
        return 0
    _print_heading(report)
    for rule in report["rules"]:
        _print_rule(rule, report.get("files"))
    if searched := [entry["path"] for entry in report["searched"]]:
        say()
        say(f"Searched for what a change needs: {some(searched)}")
    _print_misses(report)
    _print_left_out(report)
    if report["problems"]:
        say()
        problems = count(len(report["problems"]), "problem")
        say((f"Rules or settings here have {problems}; see `rulecue check`.", "yellow"))
    return 0


def _print_heading(report: Json) -> None:
    extent = ""
    if report.get("files"):
        extent = f" for {report['governed']:,} of its {count(report['files'], 'file')}"
    elif "files" in report:
        extent = " for any new file in it"
    say((report["file"], "bold"), f": {count(len(report['rules']), 'rule')}{extent}")
    if ignored := report["ignored"]:
        say(f"Git ignores it, by `{ignored['pattern']}`, so only a pattern with `{ignored['name']}` in it counts.")
    own = report.get("as_rule")
    if own and own["searched"]:
        say("It is searched for what a change to any other file needs.")
    elif own and own["delivered"]:
        say(f"It is a rule itself, and governs {count(own['files'], 'file')}.")
    elif own:
        say((f"It is a rule itself, and is not delivered: {own['reason']}.", "yellow"))
        if own["fix"]:
            say(f"To change that: {own['fix']}")


def _print_rule(rule: Json, files_in_folder: int | None) -> None:
    if rule["pattern_in"] == rule["path"]:
        place, pattern = f"{rule['path']}:{rule['line']}", rule["pattern"]
    else:
        place, pattern = rule["path"], f"{rule['pattern']}, from its copy {rule['pattern_in']}:{rule['line']}"
    say(f"{rule['rank']:>3}. ", (place, "green"), f"  {pattern}")
    why = count(rule["files"], "file") if files_in_folder else rule["reason"]
    say((f"     {why}; {count(rule['chars'], 'character')} of text", "dim"))
    if rule["when"]:
        say((f"     only when the file or the text written matches {' or '.join(rule['when'])}", "dim"))
    if rule["copies"]:
        say((f"     sent once for its copies too: {', '.join(rule['copies'])}", "dim"))


def _print_misses(report: Json) -> None:
    for key, title in ((EXCLUDED, "Excluded"), (NEAR_MISSES, "Near misses")):
        if report[key]:
            say_heading(title)
        for miss in report[key]:
            say("  ", (f"{miss['path']}:{miss['line']}", "yellow"), f"  {miss['pattern']}")
            say((f"     {miss.get('reason') or 'taken back by ' + miss['exclusion']}", "dim"))


def _print_left_out(report: Json) -> None:
    shown = {report["file"], *(miss["path"] for miss in report[NEAR_MISSES])}
    others = [entry for entry in report["left_out"] if entry["path"] not in shown]
    if always_on := [entry["path"] for entry in others if entry["always_on"]]:
        say()
        say((f"Always on, and left to the hosts that load them: {some(always_on)}", "dim"))
    causes = inventory.by_cause([entry for entry in others if not entry["always_on"]])
    if causes:
        say_heading("Left out for every file")
    largest_first = sorted(causes.items(), key=lambda cause: -len(cause[1]))
    for (reason, fix), group in largest_first[:_MOST_CAUSES]:
        say("  ", (some([entry["path"] for entry in group]), "yellow"))
        say((f"     {reason}; {fix}" if fix else f"     {reason}", "dim"))
    if len(causes) > _MOST_CAUSES:
        say("  `rulecue list` has the rest.")


def _of_file(workspace: Workspace, file: str) -> Json:
    path = workspace.shown(file)
    matches = workspace.library.match([file])
    report = {"file": path, "rules": [_applies(rank, match) for rank, match in enumerate(matches, 1)]}
    undelivered = inventory.undelivered(workspace)
    return report | _context(workspace, [file], matches, undelivered) | _as_a_rule(workspace, file, undelivered)


def _of_folder(workspace: Workspace, folder: str) -> Json:
    inside = workspace.files_in(folder)
    # Where there is no file to go by, a new one stands in.
    stand_in = os.path.join(folder, "_")
    files = inside or [stand_in]
    hits = [hit for file_hits in workspace.hits_of_each(files) for hit in file_hits]
    matches = merge(hits)
    report = {
        "file": workspace.shown(stand_in).removesuffix("_") or "./",
        "files": len(inside),
        "governed": len({hit.file for hit in hits}) if inside else 0,
        "rules": [
            _applies(rank, match) | {"files": len(match.files()) if inside else 0}
            for rank, match in enumerate(matches, 1)
        ],
    }
    return report | _context(workspace, files, matches, inventory.undelivered(workspace))


def _applies(position: int, match: Match) -> Json:
    """Describe a rule that applies. Its pattern is the one for most files, from the copy that is sent if possible."""
    hits = [hit for hit in match.hits if hit.rule is match.rule] or match.hits
    uses = Counter(hit.pattern for hit in hits)
    hit = min(hits, key=lambda hit: (-uses[hit.pattern], hit.rank))
    others = [copy.path for copy in match.copies] + [other.rule.path for other in match.hits]
    directives = hit.rule.directives
    return {
        "rank": position,
        "path": match.rule.path,
        "pattern": inventory.as_written(hit.rule, hit.pattern),
        "line": hit.pattern.line,
        "pattern_in": hit.rule.path,
        "reason": _why_this_rank(match),
        "chars": match.rule.size,
        "copies": [path for path in dict.fromkeys(others) if path != match.rule.path],
        "when": [expression.source for expression in directives.when] if directives else [],
    }


def _why_this_rank(match: Match) -> str:
    if any(rule.directives and rule.directives.first for rule in match.copies):
        return "it is marked `first`"
    if match.best.rank == MATCH_ALL:
        return "matches everything, so it ranks last"
    inexact, segments, wildcards, characters = match.best.rank
    if not inexact:
        return "the exact path"
    counts = {"literal segment": -segments, "wildcard": wildcards, "literal character": -characters}
    return ", ".join(count(number, noun) for noun, number in counts.items())


def _context(
    workspace: Workspace, files: list[str], matches: list[Match], undelivered: list[inventory.Undelivered]
) -> Json:
    """Return the rest of a report: what is searched, the rules that do not apply, and the problems."""
    library = workspace.library
    indexes = dict.fromkeys(index for file in files for index in library.indexes(file))
    rules = [rule for index in indexes for rule in index.rules()]
    ignored = library.ignored(files[0]) if len(files) == 1 else None
    searched = dict.fromkeys(rule for file in files for rule in library.searched(file) if rule.file != file)
    prefixes = {rule.prefix for rule in rules} | {""}
    problems = [*library.personal.problems, *(problem for index in indexes for problem in index.problems())]
    return {
        **_misses(workspace, rules, files, matches, ignored.name if ignored else ""),
        "searched": [{"path": rule.path, "chars": rule.size} for rule in searched if not ignored],
        "left_out": [entry.as_json() for entry in undelivered if not entry.rule or entry.rule.prefix in prefixes],
        "ignored": ignored and {"name": ignored.name, "pattern": ignored.pattern},
        "problems": [problem.as_json() for problem in problems if problem.level != NOTE],
    }


def _misses(workspace: Workspace, rules: list[Rule], files: list[str], matches: list[Match], ignored_name: str) -> Json:
    """Return the rules that exclude the files, and those that nearly match them. Of copies, only one is named."""
    shown = sorted(map(workspace.shown, files), key=str.lower)
    matched = {hit.rule for match in matches for hit in match.hits}
    report: Json = {EXCLUDED: [], NEAR_MISSES: []}
    named: set[Rule] = set()
    for rule in rules:
        below = [fold(path.removeprefix(rule.prefix)) for path in shown if path.startswith(rule.prefix)]
        found = None
        if rule not in matched:
            found = _why_not(rule, below, ignored_name)
        elif len(files) > 1:
            # In a folder, a rule may govern some files and exclude others.
            found = _exclusion(rule.patterns, below)
        if found and named.isdisjoint(workspace.library.copies(rule)):
            kind, fields = found
            named.add(rule)
            report[kind].append({"path": rule.path, **fields})
    return report


def _exclusion(patterns: Sequence[Pattern], below: list[str]) -> tuple[str, Json] | None:
    """Describe the first exclusion that takes back one of the paths, if any does."""
    if not any(pattern.excludes for pattern in patterns):
        return None
    for matching in _matching(patterns, below):
        included = next((pattern for pattern in matching if not pattern.excludes), None)
        if included and matching[-1].excludes:
            return EXCLUDED, {"pattern": included.written, "exclusion": matching[-1].written, "line": matching[-1].line}
    return None


def _matching(patterns: Sequence[Pattern], below: list[str]) -> Iterator[list[Pattern]]:
    """Yield, for each path, the patterns that match it."""
    for path in below:
        names = path.split("/")
        yield [pattern for pattern in patterns if rank_of(pattern, names)]


def _why_not(rule: Rule, below: list[str], ignored_name: str) -> tuple[str, Json] | None:
    """Say why a rule governs none of the paths below its folder, if it comes close to governing one."""
    patterns = rule.patterns or _unused_patterns(rule)
    if not patterns:
        return None
    if excluded := _exclusion(patterns, below):
        return excluded
    matching = (pattern for group in _matching(patterns, below) for pattern in group if not pattern.excludes)
    if included := next(matching, None):
        if not rule.patterns:
            why = rule.unscoped.replace(NO_PATTERNS, "under a key that this format does not read")
            reason = f"it matches, but {why}"
        elif ignored_name:
            reason = f"it matches, but git ignores `{ignored_name}`, and the pattern does not spell that name out"
        else:
            reason = "no rule governs its own file"
        return NEAR_MISSES, {"pattern": inventory.as_written(rule, included), "line": included.line, "reason": reason}
    for pattern in [pattern for pattern in rule.patterns if not pattern.excludes]:
        for path in _most_like(pattern.written, below):
            if how := _near_miss(pattern.written, formats.named(rule.format).dialect, path):
                return NEAR_MISSES, {"pattern": pattern.written, "line": pattern.line, "reason": how}
    return None


def _near_miss(written: str, dialect: str, path: str) -> str | None:
    """Say what small change would make a pattern match a path, if there is one."""

    def fits(pattern: str, names: str = path) -> bool:
        try:
            return rank_of(compile_pattern(pattern, 0, dialect), names.split("/")) is not None
        except BadPattern:
            return False

    bare = written.removeprefix("./").lstrip("/")
    folder, slash, name = bare.rpartition("/")
    if fits(written.lower(), path.lower()):
        return "it differs only in letter case"
    if not name.startswith("*") and fits(bare + "/"):
        return f"it names a folder; `{bare}/` would match"
    if slash and "*" in name and fits(deeper := f"{folder}/**/{name}".removesuffix("/*")):
        return f"`*` stays in one folder; `{deeper}` would match"
    if fits(f"**/{bare}"):
        return f"it starts at the root; `**/{bare}` would match"
    stem = re.sub(r"\.(?:\w+|\{[\w,]+\})$", "", bare)
    if stem != bare and re.search(r"\w", stem) and fits(stem + ".*"):
        return "it is for another file type"
    return next((reason for pattern, reason in _respellings(bare, path) if fits(pattern)), None)


def _respellings(pattern: str, path: str) -> Iterator[tuple[str, str]]:
    """Yield the pattern with one of its names replaced by a similar name of the path, and a sentence that says so."""
    names = pattern.split("/")
    for at, name in enumerate(names):
        if "*" not in name:
            for close in difflib.get_close_matches(name, path.split("/"), cutoff=0.8):
                yield "/".join([*names[:at], close, *names[at + 1 :]]), f"it has `{name}` where the path has `{close}`"


def _unused_patterns(rule: Rule) -> list[Pattern]:
    """Return the patterns in the frontmatter of a rule that is not delivered by path."""
    if rule.file_hash:
        with contextlib.suppress(BadFrontmatter, BadPattern):
            fields = reader.read_document(rule).pattern_fields()
            written = [item for field in fields for item in pattern_lists.read(field)]
            return [compile_pattern(text, line, formats.named(rule.format).dialect) for line, text in written]
    return []


def _most_like(written: str, below: list[str]) -> list[str]:
    """Return the sorted paths on either side of a pattern. Trying all of them for a near miss would be slow."""
    at = bisect.bisect(below, written.removeprefix("./").lstrip("/").lower(), key=str.lower)
    return below[max(at - 1, 0) : at + 1]


def _as_a_rule(workspace: Workspace, file: str, undelivered: list[inventory.Undelivered]) -> Json:
    """Say whether a file that is itself a rule is delivered, which is mostly why someone names such a file."""
    path = workspace.shown(file)
    fields: Json = {"delivered": False, "searched": False, "files": 0, "reason": None, "fix": None}
    for entry in undelivered:
        if entry.path == path or (entry.path.endswith("/") and path.startswith(entry.path) and path.endswith(".md")):
            return {"as_rule": fields | {"reason": entry.reason, "fix": entry.fix or None}}
    rule = workspace.library.rule_at(file)
    if not rule or not (rule.is_active or rule.is_searched):
        return {"as_rule": None}
    files = len(workspace.governed.get(rule.file, []))
    return {"as_rule": fields | {"delivered": True, "searched": rule.is_searched, "files": files}}
