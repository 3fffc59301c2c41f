"""Reads one rule file of any format."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass

from rulecue.core import text
from rulecue.core.problems import ERROR, WARNING, Problem
from rulecue.core.tags import as_text
from rulecue.rules.directives import pack
from rulecue.rules.formats import FORMATS
from rulecue.rules.model import MAX_RULE_BYTES, Rule
from rulecue.rules.parse import directives, frontmatter, portability
from rulecue.rules.parse.frontmatter import MAX_FRONTMATTER, BadFrontmatter, Document
from rulecue.rules.parse.scope import BROKEN, Source, read_scope


@dataclass(frozen=True)
class RuleFile:
    data: bytes
    document: Document


def read_file(file: str, format: str) -> RuleFile:
    data = text.read_bytes(file, MAX_RULE_BYTES + 1)
    whole = len(data) <= MAX_RULE_BYTES
    content = text.decode(data if whole else data[:MAX_FRONTMATTER], whole=whole)
    try:
        return RuleFile(data, frontmatter.parse(content))
    except BadFrontmatter:
        if format not in FORMATS or FORMATS[format].keys:
            raise
        # A format that has no keys needs no frontmatter, so what only looks like some is part of its text.
        return RuleFile(data, Document(content.rstrip(), 1))


def read_document(rule: Rule) -> Document:
    return read_file(rule.file, rule.format).document


def hash_of(body: str) -> str:
    return hashlib.sha256(body.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def _read_body(document: Document, path: str) -> directives.Reading:
    """The body as it is sent: without directives, and with our own tags disarmed."""
    reading = directives.read(document.body, document.body_line, path)
    return reading.replace(body=as_text(reading.body))


def read(source: Source) -> Rule:
    """The rule, with its problems."""
    try:
        file = read_file(source.file, source.format.name)
        scope = read_scope(source, file.document)
    except text.Unreadable as error:
        return broken(source, "unreadable", 1, *error.args)
    except BadFrontmatter as error:
        return broken(source, "frontmatter", *error.args)

    oversized = len(file.data) > MAX_RULE_BYTES
    reading = _read_body(Document("", 1) if oversized else file.document, source.path)
    body = reading.body
    problems = [*scope.problems, *reading.problems]
    if oversized and scope.patterns:
        message = "it is over 2 MiB, so the agent only gets its name"
        problems.append(Problem(WARNING, "oversized", source.path, 1, message, "split it"))
    portable, valid_yaml = portability.judge(source, scope, file.data, file.document)
    descriptions = [field.prose() for field in file.document.named("description")]
    # The checks of a rule whose patterns are only faulty must not spread to every file.
    is_everywhere = not (scope.patterns or scope.problems)
    return Rule(
        source.file,
        source.path,
        source.format.name,
        prefix=source.prefix,
        patterns=scope.patterns,
        unscoped=scope.unscoped,
        description=(descriptions[0] or None) if descriptions else None,
        file_hash=hashlib.sha256(file.data).hexdigest()[:12],
        body_hash=hash_of(body),
        # Rules with no text are no copies of each other.
        content_id=hash_of(" ".join(body.split()) or os.path.realpath(source.file)),
        size=text.units(body),
        oversized=oversized,
        body_line=file.document.body_line,
        portable=portable,
        valid_yaml=valid_yaml,
        problems=problems,
        directives=reading.directives if any(pack(reading.directives)) else None,
        checked=directives.checked_patterns(reading.directives, scope.patterns, is_everywhere=is_everywhere),
    )


def broken(source: Source, code: str, line: int, message: str, fix: str) -> Rule:
    problem = Problem(ERROR, code, source.path, line, message, fix)
    return Rule(source.file, source.path, source.format.name, source.prefix, unscoped=BROKEN, problems=[problem])


def read_again(rule: Rule) -> directives.Reading | None:
    """The body of a rule that was read before, or None if it is no longer the same."""
    try:
        reading = _read_body(read_document(rule), rule.path)
    except (text.Unreadable, BadFrontmatter):
        return None
    return reading if hash_of(reading.body) == rule.body_hash else None
