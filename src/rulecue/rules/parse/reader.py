"""Reads one rule file of any format."""

from __future__ import annotations

import hashlib
import os
import re

from rulecue.core import text
from rulecue.core.problems import ERROR, NOTE, WARNING, Problem
from rulecue.core.records import Record
from rulecue.core.tags import as_text
from rulecue.rules import formats
from rulecue.rules.directives import pack
from rulecue.rules.model import INSIDE, MAIN_CHECKOUT, MAX_RULE_BYTES, OUTSIDE, TEXT, Rule
from rulecue.rules.parse import directives, frontmatter, portability
from rulecue.rules.parse.frontmatter import MAX_FRONTMATTER, BadFrontmatter, Document
from rulecue.rules.parse.pointers import neighbour_named_by
from rulecue.rules.parse.scope import BROKEN, FOR_OTHER_AGENTS, read_scope
from rulecue.rules.parse.source import is_inside, shown
from rulecue.rules.parse.trust import MAX_TEXT_LINKS, Trust, text_link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rulecue.rules.parse.includes import BodyLine, Expanded
    from rulecue.rules.parse.source import Source

_COPY_IT = "copy the text into the project"
_TO_BE_FILLED = re.compile(r"to be filled|待填写|待补充|待团队填写", re.IGNORECASE)
_MAX_TEMPLATE_PROSE = 400


class RuleFile(Record):
    data: bytes
    document: Document


class Read(Record):
    rule: Rule
    # The other paths whose change may change the rule.
    depends_on: Sequence[str] = ()


class _Text(Record):
    """A body as it is sent: with its includes, without directives, and with our own tags disarmed."""

    reading: directives.Reading
    expanded: Expanded | None = None
    origins: Sequence[tuple[int, str, int]] = ()


def read_file(file: str, format: str) -> RuleFile:
    return _parse(text.read_bytes(file, MAX_RULE_BYTES + 1), needs_keys=bool(formats.named(format).keys))


def _parse(data: bytes, *, needs_keys: bool) -> RuleFile:
    whole = len(data) <= MAX_RULE_BYTES
    content = text.decode(data if whole else data[:MAX_FRONTMATTER], whole=whole)
    try:
        return RuleFile(data, frontmatter.parse(content))
    except BadFrontmatter:
        if needs_keys:
            raise
        # A file that needs no frontmatter has what only looks like some as a part of its text.
        return RuleFile(data, Document(content.rstrip(), 1))


def read_document(rule: Rule) -> Document:
    return _parse(text.read_bytes(rule.target or rule.file, MAX_RULE_BYTES + 1), needs_keys=False).document


def hash_of(body: str) -> str:
    return hashlib.sha256(body.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def read(source: Source) -> Read:
    """The rule, with its problems."""
    consulted: list[str] = []
    rule = Rule(
        source.file,
        source.path,
        source.format.name,
        source.site.prefix,
        root=os.path.join(source.site.root, ""),
        origin=source.origin,
    )
    try:
        rule = _read(source, rule, consulted)
    except text.Unreadable as error:
        rule = _broken(rule, "unreadable", 1, *error.args)
    except BadFrontmatter as error:
        rule = _broken(rule, "frontmatter", *error.args)
    except Exception as error:
        from rulecue.system import error_log

        # A bug that one file provokes must not take the other rules with it.
        error_log.add(error)
        rule = _broken(
            rule, "unreadable", 1, f"rulecue failed on this file ({type(error).__name__})", "please report it"
        )
    return Read(rule, list(dict.fromkeys(consulted)))


def _broken(rule: Rule, code: str, line: int, message: str, fix: str) -> Rule:
    return rule.replace(unscoped=BROKEN, problems=[Problem(ERROR, code, rule.path, line, message, fix)])


def _follow(source: Source, trust: Trust, consulted: list[str]) -> tuple[str, str, bytes]:
    """The kind of link that the rule is reached through, the real file with its text, and that file's content."""
    real = os.path.realpath(source.file)
    link = TEXT if source.through_text else ""
    if real != source.file and not link:
        link = INSIDE if is_inside(real, source.site.root) else OUTSIDE
    data = text.read_bytes(real, MAX_RULE_BYTES + 1)
    for _ in range(MAX_TEXT_LINKS):
        target = text_link(real, data)
        if not target or os.path.isdir(target) or (link and trust.refusal(real, is_the_rule=True)):
            break
        consulted.append(target)
        link, real = TEXT, os.path.realpath(target)
        if not os.path.exists(real):
            raise text.Unreadable("it holds only the name of a file that is not there", "mend the link")
        data = text.read_bytes(real, MAX_RULE_BYTES + 1)
    return link, real, data


def _read(source: Source, rule: Rule, consulted: list[str]) -> Rule:
    trust = Trust(source, consulted)
    link, real, data = _follow(source, trust, consulted)
    file = _parse(data, needs_keys=not source.is_note)
    scope = read_scope(source, file.document)
    consulted += scope.consulted
    if link and (refusal := trust.refusal(real, is_the_rule=True)):
        cause, fix = f"it links to {refusal}", _COPY_IT if source.is_note else f"{_COPY_IT}, or give it patterns"
        if scope.patterns:
            raise text.Unreadable(cause, fix)
        return rule.replace(unscoped=cause, cure=fix, link=link)

    if link:
        trust.welcome(real)
    oversized = len(data) > MAX_RULE_BYTES
    descriptions = [field.prose() for field in file.document.named("description")]
    rule = rule.replace(
        description=(descriptions[0] or None) if descriptions else None,
        oversized=oversized,
        always=scope.always,
        by_folder=scope.by_folder,
        link=link,
        target=real if link else "",
    )
    content = _text_of(rule, Document("", 1) if oversized else file.document, trust.refusal, source.beside)
    reading, expanded = content.reading, content.expanded
    if scope.by_folder and not (reading.body or oversized):
        scope = scope.replace(patterns=(), unscoped="it has no text")
    if rule.prefix and reading.directives.checks:
        from rulecue.rules.parse.rebasing import checks_also_from_above

        reading = reading.replace(directives=checks_also_from_above(reading.directives, source.site, consulted))
    problems = [*scope.problems, *reading.problems, *directives.in_frontmatter(file.document, source.path)]
    portable, valid_yaml = portability.judge(source, scope, data, file.document)
    if link in (OUTSIDE, TEXT) or source.origin == MAIN_CHECKOUT or not file.document.body:
        portable = valid_yaml = False
    if expanded:
        consulted += expanded.sought
        # Its own tool answers for the includes of a rule that we do not deliver.
        problems += expanded.problems if scope.patterns or scope.by_folder else []
        data += b"".join(expanded.files.values())
    if expanded and expanded.files:
        stays_inside = all(is_inside(each, source.site.root) for each in expanded.files)
        portable, valid_yaml = portable and expanded.is_portable and stays_inside, False
    if oversized and scope.patterns:
        message = "it is over 2 MiB, so the agent only gets its name"
        problems.append(Problem(WARNING, "oversized", source.path, 1, message, "split it"))
    # The checks of a rule whose patterns are only faulty must not spread to every file.
    is_faulty = any(problem.level != NOTE for problem in scope.problems)
    is_everywhere = not (scope.patterns or is_faulty)
    has_directives = any(pack(reading.directives)) and scope.unscoped != FOR_OTHER_AGENTS
    checked = directives.checked_patterns(reading.directives, scope.patterns, is_everywhere=is_everywhere)
    rule = rule.replace(
        patterns=scope.patterns,
        unscoped=scope.unscoped,
        cure=scope.cure,
        file_hash=hashlib.sha256(data).hexdigest()[:12],
        body_hash=hash_of(reading.body),
        # Rules with no text are no copies of each other.
        content_id=hash_of(" ".join(reading.body.split()) or real),
        size=text.units(reading.body),
        body_line=file.document.body_line,
        portable=portable,
        valid_yaml=valid_yaml,
        problems=problems,
        directives=reading.directives if has_directives else None,
        checked=checked if has_directives else (),
        included=list(expanded.files) if expanded else (),
        origins=content.origins,
    )
    return rule.replace(is_searched=source.in_search and _is_searchable(rule, file.document, reading.body))


def _is_searchable(rule: Rule, document: Document, body: str) -> bool:
    """Return whether a document has text to search, and names neither paths nor commands to be delivered by."""
    has_paths = any(field.prose() for field in document.pattern_fields())
    if has_paths or rule.is_active or rule.unscoped == FOR_OTHER_AGENTS:
        return False
    return bool(body) and not is_unfilled_template(body)


def is_unfilled_template(body: str) -> bool:
    """Return whether a spec is still Trellis's template: headings, prompts in comments, and "to be filled"."""
    if not _TO_BE_FILLED.search(body):
        return False
    without_comments = re.sub(r"<!--.*?(?:-->|\Z)", "", body, flags=re.DOTALL)
    lines = [line.strip() for line in without_comments.split("\n") if not _TO_BE_FILLED.search(line)]
    return sum(len(line) for line in lines if not line.startswith(("#", ">", "---"))) < _MAX_TEMPLATE_PROSE


def _text_of(rule: Rule, document: Document, refusal: Callable[[str], str], beside: Sequence[str] = ()) -> _Text:
    """`beside` are the files that go wherever this one goes, so that including them would repeat them."""
    body, first_line = document.body, document.body_line
    expanded = None
    if not formats.named(rule.format).keys and (neighbour := neighbour_named_by(body)):
        # It gets the neighbour's very text, by which the two are known as one.
        body, beside = f"@{neighbour}", ()
    if "@" in body or "#[[" in body:
        from rulecue.rules.parse.includes import Includer

        bases = list(dict.fromkeys([os.path.join(rule.root, rule.prefix), rule.root]))
        includer = Includer(rule.path, bases, refusal, from_root=formats.named(rule.format).includes_from_root)
        expanded = includer.expand(body, first_line, rule.file, rule.target or rule.file, beside)
        # No host follows a pointer that is not an include.
        expanded = expanded if "@" in document.body else expanded.replace(is_portable=False)
        body = expanded.body if expanded.files else document.body
    reading = directives.read(body, first_line, rule.path)
    own = rule.target or rule.file
    places = [(own, number) for number in reading.line_numbers]
    if expanded and expanded.files:
        lines = [expanded.lines[number - first_line] for number in reading.line_numbers]
        places = [(line.file, line.number) for line in lines]
        reading = _renumbered(reading, expanded.lines, first_line)
    if not reading.body.strip() and rule.description and not rule.oversized:
        line = document.named("description")[0].line
        reading = reading.replace(body=rule.description, line_numbers=[line])
        places = [(own, line)]
    return _Text(reading.replace(body=as_text(reading.body)), expanded, _origins(rule, places))


def _origins(rule: Rule, places: list[tuple[str, int]]) -> list[tuple[int, str, int]]:
    """Shorten the file and line of each line of a body to the places where a new run of lines starts."""
    origins = []
    expected = (rule.file, 0)
    for body_line, (file, number) in enumerate(places, 1):
        if (file, number) != expected:
            is_behind_link = file == rule.target and rule.link != TEXT
            origins.append((body_line, rule.path if is_behind_link else shown(file, rule.root), number))
        expected = (file, number + 1)
    return origins


def _renumbered(reading: directives.Reading, lines: list[BodyLine], first_line: int) -> directives.Reading:
    """An included line takes the number of the line that includes it."""

    def in_file(number: int) -> int:
        return lines[number - first_line].rule_line

    checks = tuple(check.replace(line=in_file(check.line)) for check in reading.directives.checks)
    return reading.replace(
        line_numbers=[in_file(number) for number in reading.line_numbers],
        directives=reading.directives.replace(checks=checks),
        problems=[problem.replace(line=in_file(problem.line)) for problem in reading.problems],
    )


def read_again(rule: Rule) -> directives.Reading | None:
    """The body of a rule that was read before, or None if it is no longer the same."""
    if not rule.file_hash:
        return None
    try:
        document = Document("", 1) if rule.oversized else read_document(rule)
    except text.Unreadable:
        return None
    if rule.description and not document.named("description") and not rule.oversized:
        return None
    reading = _text_of(rule, document, lambda real: "" if real in rule.included else "not its own").reading
    return reading if hash_of(reading.body) == rule.body_hash else None
