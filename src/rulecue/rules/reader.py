"""Reads one rule file of any format."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rulecue import text
from rulecue.problems import ERROR, WARNING, likely
from rulecue.rules import frontmatter, pattern_lists, portability
from rulecue.rules.formats import COMMON, FORMATS, PATTERN_KEYS, Format
from rulecue.rules.frontmatter import MAX_FRONTMATTER, BadFrontmatter, Document, normal_key
from rulecue.rules.patterns import BadPattern, compile_pattern
from rulecue.rules.rule import MAX_RULE_BYTES, Rule
from rulecue.tags import as_text

if TYPE_CHECKING:
    from rulecue.rules.globs import Pattern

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


def read_document(rule: Rule) -> tuple[bytes, Document]:
    data = text.read_bytes(rule.file, MAX_RULE_BYTES + 1)
    whole = len(data) <= MAX_RULE_BYTES
    content = text.decode(data if whole else data[:MAX_FRONTMATTER], whole=whole)
    try:
        return data, frontmatter.parse(content)
    except BadFrontmatter:
        if rule.format not in FORMATS or FORMATS[rule.format].keys:
            raise
        # A format that has no keys needs no frontmatter, so what only looks like some is part of its text.
        return data, Document(content.rstrip(), 1)


def digest_of(body: str) -> str:
    return hashlib.sha256(body.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def read(source: Source) -> tuple[Rule, str]:
    """The rule, with its problems, and its body as it would be sent."""
    path = source.file[len(os.path.join(source.root, "")) :].replace(os.sep, "/")
    rule = Rule(source.file, path, source.format.name)
    try:
        data, document = read_document(rule)
        rule.unscoped = _read_scope(rule, source, document)
    except text.Unreadable as error:
        _report(rule, ERROR, "unreadable", 1, *error.args)
    except BadFrontmatter as error:
        _report(rule, ERROR, "frontmatter", *error.args)
    else:
        return rule, _read_body(rule, source, data, document)
    rule.unscoped = BROKEN
    return rule, ""


def _report(rule: Rule, level: str, code: str, line: int, message: str, fix: str) -> None:
    rule.problems = [*rule.problems, (level, code, rule.path, line, message, fix)]


def _read_body(rule: Rule, source: Source, data: bytes, document: Document) -> str:
    rule.sha = hashlib.sha256(data).hexdigest()[:12]
    rule.description = next((field.prose() for field in document.named("description")), None) or None
    rule.oversized = len(data) > MAX_RULE_BYTES
    body = "" if rule.oversized else as_text(document.body)
    rule.size, rule.body_line = text.units(body), document.body_line
    rule.digest = digest_of(body)
    rule.gist = digest_of(" ".join(body.split()) or os.path.realpath(rule.file))
    if not rule.unscoped:
        rule.portable, rule.valid_yaml = portability.judge(rule, source.format, data, document)
        if rule.oversized:
            _report(rule, WARNING, "oversized", 1, "it is over 2 MiB, so the agent only gets its name", "split it")
    return body


def _read_scope(rule: Rule, source: Source, document: Document) -> str:
    """Set the rule's patterns, or say why it has none."""
    if not source.format.keys:
        return _read_folder_scope(rule, source, document)
    fields = document.named(*source.format.keys)
    by_path, otherwise = _mode(source.format, document)
    if otherwise:
        return otherwise
    written = [entry for field in fields for entry in pattern_lists.read(field)]
    if not written:
        _report_missing_patterns(rule, source.format, document, expected=by_path)
        return NO_PATTERNS
    if source.format.needs_mode and not by_path:
        mode = source.format.modes[0]
        fix = f"add `{mode.key}: {mode.by_path[0]}`"
        _report(rule, WARNING, "inactive", fields[0].line, f"without `{mode.key}` these patterns are not used", fix)
        return f"it has no `{mode.key}`, so it is always on"
    if not source.file.lower().endswith(source.format.suffixes) and not source.file.endswith(source.format.places):
        suffix = source.format.suffixes[0]
        _report(
            rule, WARNING, "inactive", 1, f"only {suffix} files are rules in this folder", f"rename it to *{suffix}"
        )
        return f"its name does not end in {suffix}"
    rule.patterns = _compile(rule, source, written)
    return "" if rule.patterns else BROKEN


def _read_folder_scope(rule: Rule, source: Source, document: Document) -> str:
    if not source.prefix:
        return "at the root it is always on"
    # Else a checkout could have any file of the user's sent to the model.
    inside = os.path.realpath(source.file).startswith(os.path.join(source.root, ""))
    if not inside and not any(pattern_lists.read(field) for field in document.named(*PATTERN_KEYS)):
        raise text.Unreadable("it links to a file outside the project", "copy the text into the project")
    rule.patterns = [compile_pattern("/**", 1, COMMON, prefix=source.prefix)]
    return ""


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


def _report_missing_patterns(rule: Rule, format: Format, document: Document, *, expected: bool) -> None:
    key = format.keys[0]
    for field in document.fields[:100]:
        if field not in document.named(*format.keys) and likely(field.key, PATTERN_KEYS) and field.prose():
            message = f"`{field.key}` is not read here, so the rule is not delivered by path"
            _report(rule, WARNING, "unknown-key", field.line, message, f"did you mean `{key}`?")
            return
    if expected:
        _report(rule, ERROR, "frontmatter", 1, "the rule applies by path but has no patterns", f"add `{key}`")


def _compile(rule: Rule, source: Source, written: list[tuple[int, str]]) -> list[Pattern]:
    patterns: list[Pattern] = []
    globs = 0
    for line, each in written:
        shown = each if len(each) < 80 else each[:77] + "..."
        try:
            pattern = compile_pattern(each, line, source.format.dialect, source.prefix)
        except BadPattern as error:
            _report(rule, ERROR, "pattern", line, f"`{shown}` is not used: {error.args[0]}", error.args[1])
            if len(rule.problems) >= _MAX_PROBLEMS:
                break
            continue
        if pattern_lists.looks_like_several(each):
            _report(rule, WARNING, "pattern", line, f"`{shown}` is read as one pattern", "put commas between patterns")
        globs += len(pattern[4])
        if globs > MAX_GLOBS:
            message = f"the rule has over {MAX_GLOBS:,} patterns, and those from here on are not used"
            _report(rule, ERROR, "pattern", line, message, "use wildcards")
            break
        patterns.append(pattern)

    first = next((at for at, pattern in enumerate(patterns) if not pattern[2]), None)
    if first is None:
        if len(patterns) == len(written):
            _report(rule, ERROR, "pattern", written[0][0], "every pattern is an exclusion", "add one such as `**`")
        return []
    # An exclusion that comes first has nothing to take back yet, so its author meant it for the whole list.
    return patterns[first:] + patterns[:first]
