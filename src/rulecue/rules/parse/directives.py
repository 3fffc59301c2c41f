"""Reads the `key: value` lines of a rule's directives, and gives each its meaning by where it stands."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

from rulecue.core.problems import ERROR, WARNING, Problem, closest_match
from rulecue.core.records import Record
from rulecue.rules.formats import ANCHORED, COMMON
from rulecue.rules.model import Check, Directives, Example, Expression, Pattern
from rulecue.rules.parse import pattern_lists
from rulecue.rules.parse.directives_comments import (
    CHECK_KEYS,
    KEYS,
    NAME,
    OPENER,
    OPTION_KEYS,
    Comment,
    CommentLocator,
    lift,
)
from rulecue.rules.parse.frontmatter import BadFrontmatter, Document, Field
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern, with_leading_exclusions_last

MAX_DIRECTIVES = 1000
_MAX_PROBLEMS = 50
_MAX_EXPRESSION_LENGTH, _MAX_WRITTEN_OUT = 2000, 20_000
_COUNTED_REPEAT = re.compile(r"(\))?\s*\{(\d{1,10})[,}]")
_MAX_PATTERNS = 100
# Their values are lists, which may go on over several lines.
_LISTS = ("paths", "in", "frozen", "also", "commands", "ignore")
_ENTRY = re.compile(r"([A-Za-z][\w-]*)(?:\s*+([:：])|\s|$)(.*)")
_SECOND_KEY = re.compile(
    r"[\s,;](in|unless|bad|good|forbid|require|frozen|also|when|commands|level(?=: (?:error|warning)$)): "
)


class Mark(Record):
    """What the directives under a heading say of its section."""

    first: bool = False
    paths: tuple[Pattern, ...] = ()


class Reading(Record):
    """A rule's body without its directives, and what they say."""

    body: str
    # For each line of `body`, the number of the line in the rule's own file that has it or includes it.
    line_numbers: Sequence[int]
    # By the line of `body`, from 0, on which the section's heading starts.
    marks: Mapping[int, Mark]
    directives: Directives = Directives()
    problems: Sequence[Problem] = ()


def read(body: str, first_line: int, path: str) -> Reading:
    """Return a body without its directives, and what they say. `first_line` is the body's line number in `path`."""
    if "<!--" not in body or not (NAME in body or OPENER.search(body)):
        return Reading(body, range(first_line, first_line + body.count("\n") + 1), marks={})
    lifted = lift(body, first_line)
    reader = _DirectiveReader(CommentLocator(lifted.lines))
    for comment in lifted.comments[:MAX_DIRECTIVES]:
        reader.take(comment)
    directives = reader.finish()
    problems = sorted((fault.problem for fault in reader.faults), key=lambda problem: problem.line)[:_MAX_PROBLEMS]
    if len(lifted.comments) > MAX_DIRECTIVES:
        cause = f"the rule has over {MAX_DIRECTIVES:,} directives, and those from here on are not used"
        problems.append(BadDirective(lifted.comments[MAX_DIRECTIVES].line, cause, "split the rule").problem)
    problems = [problem.replace(file=path) for problem in problems]
    return Reading("\n".join(lifted.lines), lifted.numbers or [first_line], reader.marks, directives, problems)


def in_frontmatter(document: Document, path: str) -> list[Problem]:
    """Report a check in the frontmatter, where it does nothing. Other keys there may be another tool's."""
    problems = []
    for key in ("forbid", "frozen", "also"):
        for field in document.named(key):
            cause = f"`{key}` is not used: it is in the frontmatter"
            fix = f"write `<!-- rulecue: {key}: ... -->` after the sentence that it checks"
            problems.append(Problem(WARNING, "directive", path, field.line, cause, fix))
    return problems


def checked_patterns(directives: Directives, own: Sequence[Pattern], *, is_everywhere: bool) -> tuple[Pattern, ...]:
    """Return patterns that cover every file which a rule's checks may apply to, for the index. They exclude nothing.

    `own` are the rule's patterns. `is_everywhere` is for a rule that has none, and was not meant to have any.
    """
    patterns: list[Pattern] = []
    for check in directives.checks:
        patterns += [*check.frozen, *check.also]
        is_about_the_rules_files = check.forbid or check.require or check.also
        if is_about_the_rules_files and own:
            patterns += own
        elif is_about_the_rules_files and is_everywhere:
            patterns += check.within or [compile_pattern("**", check.line, ANCHORED)]
    return tuple(pattern for pattern in dict.fromkeys(patterns) if not pattern.excludes)


class BadDirective(Exception):
    """A directive cannot be used. Its `problem` lacks only the name of the file."""

    def __init__(self, line: int, cause: str, fix: str, level: str = WARNING, code: str = "directive") -> None:
        super().__init__(cause)
        self.problem = Problem(level, code, "", line, cause, fix)


class _Entry(Record):
    """One `key: value` of a directive, which can be read as each kind of value."""

    # In lower case. Empty for a line that has none.
    key: str
    # Numbered lines: what follows the colon, then the lines that continue it.
    lines: list[tuple[int, str]]

    @property
    def line(self) -> int:
        return self.lines[0][0]

    def meant(self) -> str | None:
        """Return the key with its spelling corrected, or None if it is like no key."""
        return self.key if self.key in KEYS else closest_match(self.key, KEYS)

    def text(self) -> str:
        value = " ".join(part for _, part in self.lines if part)
        if not value:
            raise BadDirective(self.line, f"`{self.key}` has no value", "write it after the colon, on the same line")
        if self.key not in ("bad", "good") and (second := _SECOND_KEY.search(value)):
            cause = f"`{second[1]}:` is read as part of the value of `{self.key}`"
            raise BadDirective(self.line, cause, "give each key a line of its own")
        return value

    def words(self) -> tuple[str, ...]:
        """Return the items of a value that is a list."""
        self.text()
        written = [item for _, part in self.lines for item in re.split("[,，]", part.removeprefix("- "))]
        items = [" ".join(item.strip(" \t[]\"'`").split()) for item in written]
        return tuple(item for item in items if item)

    def codes(self) -> list[str]:
        return " ".join(self.words()).lower().split()

    def level(self) -> str:
        level = self.text().lower()
        if level not in (ERROR, WARNING):
            raise BadDirective(self.line, f"`{level[:40]}` is not a level", "write `error` or `warning`")
        return level

    def examples(self) -> list[Example]:
        return [Example(self.text(), self.line, caught=self.key == "bad")]

    def expressions(self) -> list[Expression]:
        source = self.text()
        # Compiling writes out `x{n}` n times, and no timeout covers that. Repeats of groups may be nested.
        counts = [(bool(group), int(times)) for group, times in _COUNTED_REPEAT.findall(source)]
        written_out = max([1, *(times for is_group, times in counts if not is_group)])
        written_out *= math.prod(times or 1 for is_group, times in counts if is_group)
        if len(source) > _MAX_EXPRESSION_LENGTH or written_out > _MAX_WRITTEN_OUT:
            limits = f"{_MAX_EXPRESSION_LENGTH:,} characters, or {_MAX_WRITTEN_OUT:,} counted repeats"
            cause = f"the expression of `{self.key}` is too large: it has over {limits}"
            raise BadDirective(self.line, cause, "simplify it or split it", ERROR, "expression")
        return [Expression(source, self.line)]

    def patterns(self) -> list[Pattern]:
        self.text()
        try:
            written = pattern_lists.read(Field(self.key, self.lines))
            if len(written) > _MAX_PATTERNS:
                raise BadPattern(f"it has over {_MAX_PATTERNS} patterns", "use wildcards")
            patterns = [compile_pattern(text, line, ANCHORED if "/" in text else COMMON) for line, text in written]
        except (BadFrontmatter, BadPattern) as error:
            *_, cause, fix = error.args
            raise BadDirective(self.line, f"`{self.key}` cannot be read: {cause}", fix) from error
        if not patterns:
            raise BadDirective(self.line, f"`{self.key}` names no paths", "write a pattern such as src/**")
        for _, text in written:
            if pattern_lists.looks_like_several(text):
                raise BadDirective(self.line, f"`{text[:80]}` reads as one pattern", "put commas between patterns")
        return patterns


# For each key, the field of Directives or of Check that it adds to, and how its value is read.
_FIELDS: dict[str, tuple[str, Callable[[_Entry], Sequence[object]]]] = {
    "when": ("when", _Entry.expressions),
    "commands": ("commands", _Entry.words),
    "ignore": ("ignore", _Entry.codes),
    "forbid": ("forbid", _Entry.expressions),
    "frozen": ("frozen", _Entry.patterns),
    "require": ("require", _Entry.expressions),
    "also": ("also", _Entry.patterns),
    "in": ("within", _Entry.patterns),
    "unless": ("unless", _Entry.expressions),
    "bad": ("examples", _Entry.examples),
    "good": ("examples", _Entry.examples),
}


def _extended_field(record: Directives | Check, entry: _Entry) -> dict[str, tuple[object, ...]]:
    """Return the field of a record that an entry adds to, with the entry's values added."""
    if entry.key not in _FIELDS:
        raise _unknown(entry)
    name, read_values = _FIELDS[entry.key]
    return {name: (*getattr(record, name), *read_values(entry))}


def _in_working_order(patterns: Sequence[Pattern]) -> tuple[Pattern, ...]:
    """Return a directive's patterns as they are matched. Exclusions alone mean every file but those."""
    if patterns and all(pattern.excludes for pattern in patterns):
        return (compile_pattern("**", patterns[0].line, ANCHORED), *patterns)
    return with_leading_exclusions_last(patterns)


def _entries(comment: Comment) -> list[_Entry]:
    found: list[_Entry] = []
    for number, line in comment.lines:
        if not (line := line.strip()):
            continue
        entry = _ENTRY.fullmatch(line)
        if entry and (entry[2] or entry[1].lower() in KEYS or not found):
            found.append(_Entry(entry[1].lower(), [(number, entry[3].strip())]))
        elif found and found[-1].key in _LISTS:
            found[-1].lines.append((number, line))
        else:
            found.append(_Entry("", [(number, line)]))
    return found


def _unknown(entry: _Entry) -> BadDirective:
    if not entry.key:
        return BadDirective(entry.line, "this line of a directive has no key", "write one `key: value` to a line")
    meant = entry.meant()
    fix = f"did you mean `{meant}`?" if meant else f"the keys are {', '.join(KEYS)}"
    return BadDirective(entry.line, f"`{entry.key[:40]}` is not a directive's key", fix)


class _CheckDraft(Record):
    """The entries of one check."""

    comment: Comment
    sentence: str
    entries: list[_Entry]

    def has(self, keys: tuple[str, ...]) -> bool:
        return any(entry.meant() in keys for entry in self.entries)


class _DirectiveReader:
    """Takes a rule's comments in order, and gathers what they say of the rule, its sections and its checks."""

    def __init__(self, locator: CommentLocator) -> None:
        self.marks: dict[int, Mark] = {}
        self.faults: list[BadDirective] = []
        self._locator = locator
        self._directives = Directives()
        self._drafts: list[_CheckDraft] = []

    def take(self, comment: Comment) -> None:
        found = _entries(comment)
        if comment.fault or not found:
            cause, fix = comment.fault or ("it is empty", "write a `key: value` in it, or remove it")
            self.faults.append(BadDirective(comment.line, f"this directive is not used: {cause}", fix))
            return
        for entry in found:
            try:
                if entry.meant() in CHECK_KEYS + OPTION_KEYS:
                    self._draft_for(entry, comment).entries.append(entry)
                elif entry.key not in KEYS:
                    raise _unknown(entry)
                elif entry.key in ("first", "paths"):
                    self._mark(entry, comment)
                else:
                    self._set_for_rule(entry, comment)
            except BadDirective as fault:
                self.faults.append(fault)

    def finish(self) -> Directives:
        checks = [check for draft in self._drafts if (check := self._check(draft))]
        return self._directives.replace(checks=tuple(checks))

    def _mark(self, entry: _Entry, comment: Comment) -> None:
        heading = self._locator.heading(comment)
        if entry.key == "first" and entry.lines[0][1].lower() not in ("", "true"):
            raise BadDirective(entry.line, "`first` takes no value", "write it alone on its line")
        if entry.key == "first" and self._locator.is_top(comment):
            self._directives = self._directives.replace(first=True)
        elif heading is None:
            elsewhere = "at the top of the body" if entry.key == "first" else "in the frontmatter"
            cause = f"`{entry.key}` is not used: it is not directly under a heading"
            raise BadDirective(entry.line, cause, f"move it there or, for the whole rule, put it {elsewhere}")
        elif entry.key == "first":
            self.marks[heading] = self.marks.get(heading, Mark()).replace(first=True)
        else:
            mark = self.marks.get(heading, Mark())
            self.marks[heading] = mark.replace(paths=mark.paths + _in_working_order(entry.patterns()))

    def _set_for_rule(self, entry: _Entry, comment: Comment) -> None:
        if not (self._locator.is_top(comment) or self._locator.is_under_title(comment)):
            cause = f"`{entry.key}` is not used: it is not at the top of the body"
            raise BadDirective(entry.line, cause, "move it above the rule's text, since it is about the whole rule")
        self._directives = self._directives.replace(**_extended_field(self._directives, entry))

    def _draft_for(self, entry: _Entry, comment: Comment) -> _CheckDraft:
        """Return the check that an entry belongs to. Checks that stand together share the options below them."""
        last = self._drafts[-1] if self._drafts else None
        if last and (last.comment.after, last.comment.column) == (comment.after, comment.column):
            is_shared = last.comment is comment and not last.has(OPTION_KEYS)
            if entry.meant() in OPTION_KEYS or not last.has(CHECK_KEYS) or is_shared:
                return last
            sentence = last.sentence
        else:
            sentence = self._locator.sentence(comment, last.comment if last else None)
        self._drafts.append(_CheckDraft(comment, sentence, []))
        return self._drafts[-1]

    def _check(self, draft: _CheckDraft) -> Check | None:
        first = draft.entries[0]
        line = next((entry.line for entry in draft.entries if entry.key in CHECK_KEYS), first.line)
        check = Check(line, draft.sentence)
        is_sound = True
        for entry in draft.entries:
            try:
                if entry.key == "level":
                    check = check.replace(level=entry.level())
                else:
                    check = check.replace(**_extended_field(check, entry))
            except BadDirective as fault:
                self.faults.append(fault)
                # Without its limits a check would hold writes that its author allows.
                is_sound = is_sound and entry.meant() not in ("in", "unless", "level")
        if not draft.has(CHECK_KEYS) and first.key in KEYS:
            cause = f"`{first.key}` is not used: no check stands with it"
            self.faults.append(BadDirective(first.line, cause, "put it in the comment of a check, such as a `forbid`"))
        if not (is_sound and (check.forbid or check.require or check.frozen or check.also)):
            return None
        if not check.sentence:
            cause = "this check is not used: no sentence comes before it"
            self.faults.append(BadDirective(check.line, cause, "put it after the sentence that it checks"))
            return None
        return check.replace(
            frozen=_in_working_order(check.frozen),
            also=_in_working_order(check.also),
            within=_in_working_order(check.within),
        )
