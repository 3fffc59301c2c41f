"""Reads one rule file of any format."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass

from rulecue.core import text
from rulecue.core.problems import ERROR, WARNING, Problem
from rulecue.core.tags import as_text
from rulecue.rules.formats import FORMATS
from rulecue.rules.model import MAX_RULE_BYTES, Rule
from rulecue.rules.parse import frontmatter, portability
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


def read(source: Source) -> tuple[Rule, str]:
    """The rule, with its problems, and its body as it would be sent."""
    try:
        file = read_file(source.file, source.format.name)
        scope = read_scope(source, file.document)
    except text.Unreadable as error:
        return broken(source, "unreadable", 1, *error.args), ""
    except BadFrontmatter as error:
        return broken(source, "frontmatter", *error.args), ""

    oversized = len(file.data) > MAX_RULE_BYTES
    body = "" if oversized else as_text(file.document.body)
    problems = list(scope.problems)
    if oversized and scope.patterns:
        message = "it is over 2 MiB, so the agent only gets its name"
        problems.append(Problem(WARNING, "oversized", source.path, 1, message, "split it"))
    portable, valid_yaml = portability.judge(source, scope, file.data, file.document)
    descriptions = [field.prose() for field in file.document.named("description")]
    rule = Rule(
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
    )
    return rule, body


def broken(source: Source, code: str, line: int, message: str, fix: str) -> Rule:
    problem = Problem(ERROR, code, source.path, line, message, fix)
    return Rule(source.file, source.path, source.format.name, source.prefix, unscoped=BROKEN, problems=[problem])


def read_again(rule: Rule) -> str | None:
    """The body of a rule that was read before, or None if it is no longer the same."""
    try:
        body = as_text(read_document(rule).body)
    except (text.Unreadable, BadFrontmatter):
        return None
    return body if hash_of(body) == rule.body_hash else None
