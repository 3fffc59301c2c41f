"""Reads from a rule's frontmatter which files it governs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

from rulecue.core import text
from rulecue.core.problems import ERROR, WARNING, Problem, likely
from rulecue.rules.formats import COMMON, PATTERN_KEYS, Format
from rulecue.rules.model import Pattern
from rulecue.rules.parse import pattern_lists
from rulecue.rules.parse.frontmatter import BadFrontmatter, Document, normal_key
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern

MAX_GLOBS = 10_000
# Finding a pattern bad can take as long as expanding it.
_MAX_PROBLEMS = 50
NO_PATTERNS, BROKEN = "it has no patterns", "it cannot be read"


@dataclass(frozen=True)
class Source:
    """Where a rule file was found."""

    file: str
    format: Format
    # The project's root, and the path from there to the project or sub-project that holds the rule.
    root: str
    prefix: str

    @property
    def path(self) -> str:
        return self.file[len(os.path.join(self.root, "")) :].replace(os.sep, "/")


@dataclass(frozen=True)
class Scope:
    patterns: Sequence[Pattern] = ()
    # Why there are no patterns.
    unscoped: str = ""
    problems: Sequence[Problem] = ()


def read_scope(source: Source, document: Document) -> Scope:
    format = source.format
    if not format.keys:
        return _folder_scope(source, document)
    by_path, turned_off = _mode(format, document)
    if turned_off:
        return Scope(unscoped=turned_off)
    fields = document.named(*format.keys)
    written = [entry for field in fields for entry in pattern_lists.read(field)]
    if not written:
        return Scope(unscoped=NO_PATTERNS, problems=_missing_patterns(source, document, expected=by_path))
    if format.needs_mode and not by_path:
        mode = format.modes[0]
        message, fix = f"without `{mode.key}` these patterns are not used", f"add `{mode.key}: {mode.by_path[0]}`"
        problem = Problem(WARNING, "inactive", source.path, fields[0].line, message, fix)
        return Scope(unscoped=f"it has no `{mode.key}`, so it is always on", problems=[problem])
    if not source.file.lower().endswith(format.suffixes) and not source.file.endswith(format.places):
        suffix = format.suffixes[0]
        message, fix = f"only {suffix} files are rules in this folder", f"rename it to *{suffix}"
        problem = Problem(WARNING, "inactive", source.path, 1, message, fix)
        return Scope(unscoped=f"its name does not end in {suffix}", problems=[problem])
    return _compile(source, written)


def _folder_scope(source: Source, document: Document) -> Scope:
    if not source.prefix:
        return Scope(unscoped="at the root it is always on")
    # Else a checkout could have any file of the user's sent to the model.
    inside = os.path.realpath(source.file).startswith(os.path.join(source.root, ""))
    if not inside and not any(pattern_lists.read(field) for field in document.named(*PATTERN_KEYS)):
        raise text.Unreadable("it links to a file outside the project", "copy the text into the project")
    return Scope([compile_pattern("/**", 1, COMMON, prefix=source.prefix)])


def _mode(format: Format, document: Document) -> tuple[bool, str]:
    """Whether a mode key asks for patterns, and the setting that turns them off."""
    by_path = False
    for mode in format.modes:
        for field in document.named(mode.key):
            written = field.prose().partition("#")[0].strip(" \t\"'“”,;")
            value = normal_key(written.replace(" ", ""))
            if value in map(normal_key, mode.others):
                return False, f"it has `{mode.key}: {written}`"
            if value and value not in map(normal_key, mode.by_path):
                choices = mode.by_path + mode.others
                meant = likely(written, choices)
                fix = f"did you mean `{meant}`?" if meant else f"write `{mode.by_path[0]}` or `{mode.others[0]}`"
                raise BadFrontmatter(field.line, f"`{mode.key}: {written[:40]}` is not a known value", fix)
            # `alwaysApply: false` is also how a manual rule is written.
            by_path = by_path or (bool(value) and "false" not in mode.by_path)
    return by_path, ""


def _missing_patterns(source: Source, document: Document, *, expected: bool) -> list[Problem]:
    keys = source.format.keys
    for field in document.fields[:100]:
        if field not in document.named(*keys) and likely(field.key, PATTERN_KEYS) and field.prose():
            message = f"`{field.key}` is not read here, so the rule is not delivered by path"
            return [Problem(WARNING, "unknown-key", source.path, field.line, message, f"did you mean `{keys[0]}`?")]
    if expected:
        message = "the rule applies by path but has no patterns"
        return [Problem(ERROR, "frontmatter", source.path, 1, message, f"add `{keys[0]}`")]
    return []


def _compile(source: Source, written: list[tuple[int, str]]) -> Scope:
    patterns: list[Pattern] = []
    problems: list[Problem] = []

    def report(level: str, line: int, message: str, fix: str) -> None:
        problems.append(Problem(level, "pattern", source.path, line, message, fix))

    globs = 0
    for line, each in written:
        shown = each if len(each) < 80 else each[:77] + "..."
        try:
            pattern = compile_pattern(each, line, source.format.dialect, source.prefix)
        except BadPattern as error:
            cause, fix = error.args
            report(ERROR, line, f"`{shown}` is not used: {cause}", fix)
            if len(problems) >= _MAX_PROBLEMS:
                break
            continue
        if pattern_lists.looks_like_several(each):
            report(WARNING, line, f"`{shown}` is read as one pattern", "put commas between patterns")
        globs += len(pattern.globs)
        if globs > MAX_GLOBS:
            message = f"the rule has over {MAX_GLOBS:,} patterns, and those from here on are not used"
            report(ERROR, line, message, "use wildcards")
            break
        patterns.append(pattern)

    first = next((at for at, pattern in enumerate(patterns) if not pattern.excludes), None)
    if first is None:
        if len(patterns) == len(written):
            report(ERROR, patterns[0].line, "every pattern is an exclusion", "add one such as `**`")
        return Scope(unscoped=BROKEN, problems=problems)
    # An exclusion that comes first has nothing to take back yet, so its author meant it for the whole list.
    return Scope(patterns[first:] + patterns[:first], problems=problems)
