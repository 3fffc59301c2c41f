"""Reads one rule file of any format: its links, its patterns, its includes and its directives."""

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
from rulecue.rules.model import INSIDE, MAX_RULE_BYTES, OUTSIDE, TEXT, Rule
from rulecue.rules.parse import directives, frontmatter, portability, rebasing
from rulecue.rules.parse.frontmatter import MAX_FRONTMATTER, BadFrontmatter, Document, RuleFile
from rulecue.rules.parse.includes import Includer, neighbour_named_by
from rulecue.rules.parse.scope import BROKEN, FOR_OTHER_AGENTS, read_scope
from rulecue.rules.parse.source import is_inside, shown
from rulecue.rules.parse.trust import MAX_TEXT_LINKS, Trust, text_link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rulecue.rules.parse.includes import BodyLine, Expanded
    from rulecue.rules.parse.scope import Scope
    from rulecue.rules.parse.source import RuleSource

_TO_BE_FILLED = re.compile(r"to be filled|待填写|待补充|待团队填写", re.IGNORECASE)
_MAX_TEMPLATE_PROSE = 400


class _Text(Record):
    """A body as it is sent: with its includes, without its directives, and with our own tags escaped."""

    reading: directives.Reading
    expanded: Expanded
    origins: list[tuple[int, str, int]]


def read(source: RuleSource) -> tuple[Rule, list[str]]:
    """Return a rule, with its problems, and the other paths whose change may change it. This never raises."""
    depends_on: list[str] = []
    root = os.path.join(source.site.root, "")
    rule = Rule(source.file, source.path, source.format.name, source.site.prefix, root=root, origin=source.origin)
    try:
        return _read(source, rule, depends_on), depends_on
    except text.Unreadable as error:
        problem = Problem(ERROR, "unreadable", rule.path, 1, *error.args)
    except BadFrontmatter as error:
        problem = Problem(ERROR, "frontmatter", rule.path, *error.args)
    except Exception as error:
        from rulecue.core import error_log

        # A bug that one file provokes must not take the other rules with it.
        error_log.add(error)
        message = f"rulecue failed on this file ({type(error).__name__})"
        problem = Problem(ERROR, "unreadable", rule.path, 1, message, "please report it")
    return rule.replace(unscoped=BROKEN, problems=[problem]), depends_on


def read_again(rule: Rule) -> directives.Reading | None:
    """Return the body of a rule that is in an index, or None if its text has changed since."""
    if not rule.file_hash:
        return None
    try:
        document = read_document(rule)
    except text.Unreadable:
        return None
    # Whether a file may be included was decided when the rule was indexed.
    reading = _text_of(rule, document, lambda real: "" if real in rule.included else "not its own").reading
    return reading if _hash_of(reading.body) == rule.body_hash else None


def read_file(file: str, format: str) -> RuleFile:
    """Read any file as a rule of the named format, without following links or includes."""
    return _parse(text.read_bytes(file, MAX_RULE_BYTES + 1), needs_keys=bool(formats.named(format).keys))


def read_document(rule: Rule) -> Document:
    """Return the frontmatter and the body of a rule, as they are written."""
    return _parse(text.read_bytes(rule.target or rule.file, MAX_RULE_BYTES + 1), needs_keys=False).document


def is_unfilled_template(body: str) -> bool:
    """Return whether a spec is still Trellis's template: headings, prompts in comments, and "to be filled"."""
    if not _TO_BE_FILLED.search(body):
        return False
    without_comments = re.sub(r"<!--.*?(?:-->|\Z)", "", body, flags=re.DOTALL)
    lines = [line.strip() for line in without_comments.split("\n") if not _TO_BE_FILLED.search(line)]
    return sum(len(line) for line in lines if not line.startswith(("#", ">", "---"))) < _MAX_TEMPLATE_PROSE


def _parse(data: bytes, *, needs_keys: bool) -> RuleFile:
    whole = len(data) <= MAX_RULE_BYTES
    content = text.decode(data if whole else data[:MAX_FRONTMATTER], whole=whole)
    try:
        return RuleFile(data, frontmatter.parse(content))
    except BadFrontmatter:
        if needs_keys:
            raise
        # In a file that needs no frontmatter, what only looks like frontmatter is a part of the text.
        return RuleFile(data, Document(content.rstrip(), 1))


def _hash_of(body: str) -> str:
    return hashlib.sha256(body.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def _read(source: RuleSource, rule: Rule, depends_on: list[str]) -> Rule:
    trust = Trust(source, depends_on)
    link, real, data = _follow_links(source, trust, depends_on)
    document = _parse(data, needs_keys=not source.is_note).document
    scope = read_scope(source, document)
    depends_on += scope.depends_on
    if link:
        if refusal := trust.refusal(real, is_the_rule=True):
            return _refused(rule.replace(link=link), source, scope, refusal)
        trust.allow_neighbours(real)
        rule = rule.replace(link=link, target=real)

    descriptions = [field.prose() for field in document.named("description")]
    rule = rule.replace(description=next(iter(descriptions), "") or None, oversized=len(data) > MAX_RULE_BYTES)
    content = _text_of(rule, document, trust.refusal, source.beside)
    body, included = content.reading.body, content.expanded.files
    depends_on += content.expanded.sought
    if scope.by_folder and not (body or rule.oversized):
        scope = scope.replace(patterns=(), unscoped="it has no text")
    portable, valid_yaml = portability.judge(source, scope, rule, RuleFile(data, document), content.expanded)
    rule = rule.replace(
        patterns=scope.patterns,
        unscoped=scope.unscoped,
        cure=scope.cure,
        always=scope.always,
        by_folder=scope.by_folder,
        file_hash=hashlib.sha256(b"".join([data, *included.values()])).hexdigest()[:12],
        body_hash=_hash_of(body),
        # Rules with no text are not copies of each other.
        content_id=_hash_of(" ".join(body.split()) or real),
        size=text.units(body),
        body_line=document.body_line,
        portable=portable,
        valid_yaml=valid_yaml,
        problems=_problems(rule, source, scope, document, content),
        included=list(included),
        origins=content.origins,
    )
    if any(pack(content.reading.directives)) and scope.unscoped != FOR_OTHER_AGENTS:
        rule = _with_directives(rule, source, scope, content.reading, depends_on)
    return rule.replace(is_searched=source.in_search and _is_searchable(rule, document, body))


def _follow_links(source: RuleSource, trust: Trust, depends_on: list[str]) -> tuple[str, str, bytes]:
    """Return the kind of link that a rule is reached through, the real file with its text, and that file's bytes."""
    real = os.path.realpath(source.file)
    link = TEXT if source.through_text else ""
    if real != source.file and not link:
        link = INSIDE if is_inside(real, source.site.root) else OUTSIDE
    data = text.read_bytes(real, MAX_RULE_BYTES + 1)
    for _ in range(MAX_TEXT_LINKS):
        target = text_link(real, data)
        if not target or os.path.isdir(target) or (link and trust.refusal(real, is_the_rule=True)):
            break
        depends_on.append(target)
        link, real = TEXT, os.path.realpath(target)
        if not os.path.exists(real):
            raise text.Unreadable("it holds only the name of a file that is not there", "fix the link")
        data = text.read_bytes(real, MAX_RULE_BYTES + 1)
    return link, real, data


def _refused(rule: Rule, source: RuleSource, scope: Scope, refusal: str) -> Rule:
    """Return a rule whose link may not be followed. That is an error only if the rule would have been delivered."""
    cause, fix = f"it links to {refusal}", "copy the text into the project"
    if not source.is_note:
        fix += ", or give it patterns"
    if scope.patterns:
        raise text.Unreadable(cause, fix)
    return rule.replace(unscoped=cause, cure=fix)


def _problems(rule: Rule, source: RuleSource, scope: Scope, document: Document, content: _Text) -> list[Problem]:
    problems = [*scope.problems, *content.reading.problems, *directives.in_frontmatter(document, rule.path)]
    # The includes of a rule that we do not deliver are its own tool's business.
    if scope.patterns or scope.by_folder or source.in_search:
        problems += content.expanded.problems
    if rule.oversized and scope.patterns:
        message = "it is over 2 MiB, so the agent only gets its name"
        problems.append(Problem(WARNING, "oversized", rule.path, 1, message, "split it"))
    return problems


def _with_directives(
    rule: Rule, source: RuleSource, scope: Scope, reading: directives.Reading, depends_on: list[str]
) -> Rule:
    """Return the rule with its directives, and with patterns for all the files that its checks may apply to."""
    found = reading.directives
    if rule.prefix:
        found = rebasing.checks_also_from_above(found, source.site, depends_on)
    # The checks of a rule whose patterns are only faulty must not spread to every file.
    is_faulty = any(problem.level != NOTE for problem in scope.problems)
    checked = directives.checked_patterns(found, scope.patterns, is_everywhere=not (scope.patterns or is_faulty))
    return rule.replace(directives=found, checked=checked)


def _is_searchable(rule: Rule, document: Document, body: str) -> bool:
    """Return whether a document has text to search, and names neither paths nor commands to be delivered by."""
    has_paths = any(field.prose() for field in document.pattern_fields())
    if has_paths or rule.is_active or rule.unscoped == FOR_OTHER_AGENTS:
        return False
    return bool(body) and not is_unfilled_template(body)


def _text_of(rule: Rule, document: Document, refusal: Callable[[str], str], beside: Sequence[str] = ()) -> _Text:
    """Build the body to send. The files `beside` it are sent wherever it is, so they are not included again."""
    if rule.oversized:
        document = Document("", 1)
    first_line = document.body_line
    neighbour = "" if formats.named(rule.format).keys else neighbour_named_by(document.body)
    if neighbour:
        # A file that only says "see AGENTS.md" gets that file's very text, by which the two are known to be one.
        expanded = Includer(rule, refusal).expand(Document(f"@{neighbour}", first_line), ())
        # No host follows such a pointer unless it is written as an include.
        expanded = expanded.replace(is_portable=expanded.is_portable and "@" in document.body)
    else:
        expanded = Includer(rule, refusal).expand(document, beside)

    own = rule.target or rule.file
    if expanded.files:
        reading = directives.read("\n".join([line.text for line in expanded.lines]), first_line, rule.path)
        lines = [expanded.lines[number - first_line] for number in reading.line_numbers]
        places = [(line.file, line.number) for line in lines]
        reading = _renumbered(reading, expanded.lines, first_line)
    else:
        reading = directives.read(document.body, first_line, rule.path)
        places = [(own, number) for number in reading.line_numbers]
    descriptions = document.named("description")
    if not reading.body.strip() and rule.description and descriptions:
        reading = reading.replace(body=rule.description, line_numbers=[descriptions[0].line])
        places = [(own, descriptions[0].line)]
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
    """Give each included line, check and problem the number of the rule's own line that includes it."""

    def in_rule(number: int) -> int:
        return lines[number - first_line].rule_line

    checks = tuple(check.replace(line=in_rule(check.line)) for check in reading.directives.checks)
    return reading.replace(
        line_numbers=[in_rule(number) for number in reading.line_numbers],
        directives=reading.directives.replace(checks=checks),
        problems=[problem.replace(line=in_rule(problem.line)) for problem in reading.problems],
    )
