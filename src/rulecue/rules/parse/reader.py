"""Reads one rule file of any format: its links, its patterns, its includes and its directives."""

import codecs
import hashlib
import json
import os
import re
from collections.abc import Iterable

from rulecue.core import text
from rulecue.core.problems import ERROR, NOTE, WARNING, Problem
from rulecue.rules import formats
from rulecue.rules.model import INSIDE, MAIN_CHECKOUT, MAX_RULE_BYTES, OUTSIDE, TEXT, Rule
from rulecue.rules.parse import directives, frontmatter
from rulecue.rules.parse.directives import Reading
from rulecue.rules.parse.frontmatter import MAX_FRONTMATTER, BadFrontmatter, Document, RuleFile
from rulecue.rules.parse.includes import BodyLine, Includer
from rulecue.rules.parse.scope import BROKEN, FOR_OTHER_AGENTS, Scope, checks_also_from_above, read_scope
from rulecue.rules.parse.trust import MAX_TEXT_LINKS, SECRETS, Trust, text_link
from rulecue.rules.project import RuleSource, is_inside, shown

_TO_BE_FILLED = re.compile(r"to be filled|待填写|待补充|待团队填写", re.IGNORECASE)
_MAX_TEMPLATE_PROSE = 400
_BARE_VALUE = r"""(?m)^([\w-]+: +)([^\s"'\[|>#].*)$"""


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
        from rulecue.core import logs

        # A bug that one file provokes must not take the other rules with it.
        logs.record_error(error)
        message = f"rulecue failed on this file ({type(error).__name__})"
        problem = Problem(ERROR, "unreadable", rule.path, 1, message, "please report it")
    return rule.replace(unscoped=BROKEN, problems=[problem]), depends_on


def read_again(rule: Rule) -> Reading | None:
    """Return the body of a rule that is in an index, or None if its text has changed since."""
    if not rule.file_hash:
        return None
    try:
        document = read_document(rule)
    except text.Unreadable:
        return None
    # Whether a file may be included was decided when the rule was indexed.
    includer = Includer(rule, refusal=lambda real: "" if real in rule.included else "not its own")
    reading, _ = _text_of(rule, document, includer)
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
    return RuleFile(data, frontmatter.parse(content) if needs_keys else frontmatter.parse_leniently(content))


def _hash_of(body: str) -> str:
    return hashlib.sha256(body.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def _read(source: RuleSource, rule: Rule, depends_on: list[str]) -> Rule:
    trust = Trust(source, depends_on)
    link, real, data = _follow_links(source, trust, depends_on)
    document = _parse(data, needs_keys=not source.is_instruction_file).document
    scope = read_scope(source, document)
    depends_on += scope.depends_on
    if link:
        if refusal := trust.refusal(real, is_the_rule=True):
            return _refused(rule.replace(link=link), source, scope, refusal)
        trust.allow_neighbours(real)
        rule = rule.replace(link=link, target=real)

    descriptions = [field.prose() for field in document.named("description")]
    description = next(iter(descriptions), "") or None
    rule = rule.replace(description=description, oversized=len(data) > MAX_RULE_BYTES, patterns=scope.patterns)
    includer = Includer(rule, trust.refusal, source.beside)
    reading, places = _text_of(rule, document, includer)
    body = reading.body
    depends_on += includer.sought
    if scope.by_folder and not (body or rule.oversized):
        scope = scope.replace(patterns=(), unscoped="it has no text")
    problems = [*scope.problems, *reading.problems, *directives.in_frontmatter(document, rule.path)]
    # The includes of a rule that we do not deliver are its own tool's business.
    if scope.patterns or scope.by_folder or source.in_search:
        problems += includer.problems
    if rule.oversized and scope.patterns:
        message = "it is over 2 MiB, so the agent only gets its name"
        problems.append(Problem(WARNING, "oversized", rule.path, 1, message, "split it"))
    portable, valid_yaml = _portability(source, scope, rule, RuleFile(data, document), includer)
    rule = rule.replace(
        patterns=scope.patterns,
        unscoped=scope.unscoped,
        fix=scope.fix,
        always=scope.always,
        by_folder=scope.by_folder,
        file_hash=hashlib.sha256(b"".join([data, *includer.files.values()])).hexdigest()[:12],
        body_hash=_hash_of(body),
        # Rules with no text are not copies of each other.
        content_id=_hash_of(" ".join(body.split()) or real),
        size=text.utf16_length(body),
        body_line=document.body_line,
        portable=portable,
        valid_yaml=valid_yaml,
        problems=problems,
        included=list(includer.files),
        origins=_origins(rule, places),
    )
    if any(reading.directives.as_tuple()) and scope.unscoped != FOR_OTHER_AGENTS:
        rule = _with_directives(rule, source, scope, reading, depends_on)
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
    if refusal == SECRETS:
        fix = "remove the link"
    elif not source.is_instruction_file:
        fix += ", or give it patterns"
    if scope.patterns:
        raise text.Unreadable(cause, fix)
    return rule.replace(unscoped=cause, fix=fix)


def _with_directives(rule: Rule, source: RuleSource, scope: Scope, reading: Reading, depends_on: list[str]) -> Rule:
    """Return the rule with its directives, and with patterns for all the files that its checks may apply to."""
    found = reading.directives
    if rule.prefix:
        found = checks_also_from_above(found, source.site, depends_on)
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


def _text_of(rule: Rule, document: Document, includer: Includer) -> tuple[Reading, Iterable[tuple[str, int]]]:
    """Return the body to send, with its includes and without its directives, and the file and line of each line."""
    if rule.oversized:
        document = Document("", 1)
    elif rule.format == formats.SKILL.name:
        # Below, a description takes the place of an empty body.
        document = document.replace(body="" if rule.description else os.path.basename(os.path.dirname(rule.file)))
    own, first_line = rule.target or rule.file, document.body_line
    places: Iterable[tuple[str, int]]
    if expanded := includer.expand(document):
        reading = directives.read("\n".join([line.text for line in expanded]), first_line, rule.path)
        kept = (expanded[number - first_line] for number in reading.line_numbers)
        places = ((line.file, line.number) for line in kept)
        reading = _renumbered(reading, expanded, first_line)
    else:
        reading = directives.read(document.body, first_line, rule.path)
        # Where no line was taken out, the first line's place says it all, and a huge body costs nothing per line.
        numbers = [first_line] if reading.body == document.body else reading.line_numbers
        places = ((own, number) for number in numbers)
    descriptions = document.named("description")
    if not reading.body.strip() and rule.description and descriptions:
        reading = reading.replace(body=rule.description, line_numbers=[descriptions[0].line])
        places = [(own, descriptions[0].line)]
    return reading.replace(body=text.escape_tags(reading.body)), places


def _origins(rule: Rule, places: Iterable[tuple[str, int]]) -> list[tuple[int, str, int]]:
    """Shorten the file and line of each line of a body to the places where a new run of lines starts."""
    origins = []
    expected = (rule.file, 0)
    for body_line, (file, number) in enumerate(places, 1):
        if (file, number) != expected:
            is_behind_link = file == rule.target and rule.link != TEXT
            origins.append((body_line, rule.path if is_behind_link else shown(file, rule.root), number))
        expected = (file, number + 1)
    return origins


def _renumbered(reading: Reading, lines: list[BodyLine], first_line: int) -> Reading:
    """Give each included line, check and problem the number of the rule's own line that includes it."""

    def in_rule(number: int) -> int:
        return lines[number - first_line].rule_line

    checks = tuple(check.replace(line=in_rule(check.line)) for check in reading.directives.checks)
    return reading.replace(
        line_numbers=[in_rule(number) for number in reading.line_numbers],
        directives=reading.directives.replace(checks=checks),
        problems=[problem.replace(line=in_rule(problem.line)) for problem in reading.problems],
    )


def _portability(source: RuleSource, scope: Scope, rule: Rule, file: RuleFile, includer: Includer) -> tuple[bool, bool]:
    """Return whether the format's own tool reads a rule as we do, and whether it needs no include or repair for that.

    We read much that those tools drop, and only a rule that they read alike may be left to a host to load.
    """
    is_out_of_reach = rule.link in (OUTSIDE, TEXT) or source.origin == MAIN_CHECKOUT
    is_utf16 = file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_out_of_reach or is_utf16 or not scope.patterns or not file.document.body:
        return False, False
    portable, valid_yaml = _frontmatter_portability(source, scope, file.document)
    if includer.files:
        stays_inside = all(is_inside(included, source.site.root) for included in includer.files)
        return portable and includer.is_portable and stays_inside, False
    return portable, valid_yaml


def _frontmatter_portability(source: RuleSource, scope: Scope, document: Document) -> tuple[bool, bool]:
    format = source.format
    if source.is_instruction_file or (scope.by_folder and format.native != formats.NO_YAML and not scope.is_borrowed):
        return True, True
    excludes = [pattern.excludes for pattern in scope.patterns]
    if format.native == formats.NO_YAML or scope.problems or scope.is_borrowed or excludes != sorted(excludes):
        return False, False
    if document.regular is None or not source.file.endswith(format.suffixes):
        return False, False
    value = _yaml_value(document.regular, format.keys[0])
    is_repaired = value is None and format.native == formats.REPAIRED_YAML
    if is_repaired:
        quoted = re.sub(_BARE_VALUE, lambda line: line[1] + json.dumps(line[2]), document.regular)
        value = _yaml_value(quoted, format.keys[0])
    items = value if isinstance(value, list) else [value]
    portable = all(isinstance(item, str) and not re.search(r"[;，\n`“‘]| #|^\[", item) for item in items)
    return portable, portable and not is_repaired


def _yaml_value(frontmatter: str, key: str) -> object:
    """Return a key's value as a strict YAML parser reads it, or None if that fails."""
    import yaml

    try:
        return yaml.load(frontmatter, Loader=yaml.BaseLoader)[key]
    except (yaml.YAMLError, RecursionError, KeyError, TypeError):
        return None
