"""Reads the `key: value` lines of one directive, and each kind of value."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rulecue.core.problems import ERROR, WARNING, likely
from rulecue.rules.formats import ANCHORED, COMMON
from rulecue.rules.model import Expression, Pattern
from rulecue.rules.parse import directives_expressions, pattern_lists
from rulecue.rules.parse.directives_comments import KEYS, Comment
from rulecue.rules.parse.frontmatter import BadFrontmatter, Field
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern

_MAX_PATTERNS = 100
# Their values are lists, which may go on over several lines.
_LISTS = ("paths", "in", "frozen", "commands", "ignore")
_ENTRY = re.compile(r"([A-Za-z][\w-]*)(?:\s*+([:：])|\s|$)(.*)")
_SECOND_KEY = re.compile(r"[\s,;](in|unless|bad|good|forbid|frozen|when|commands): ")


class BadDirective(Exception):
    def __init__(self, line: int, cause: str, fix: str, level: str = WARNING, code: str = "directive") -> None:
        super().__init__(cause)
        self.line = line
        self.cause = cause
        self.fix = fix
        self.level = level
        self.code = code


@dataclass(frozen=True)
class Entry:
    # In lower case. Empty for a line that has none.
    key: str
    # Numbered lines: what follows the colon, then the lines that continue it.
    lines: list[tuple[int, str]]

    @property
    def line(self) -> int:
        return self.lines[0][0]

    def meant(self) -> str | None:
        """The key, with its spelling mended."""
        return self.key if self.key in KEYS else likely(self.key, KEYS)

    def text(self) -> str:
        value = " ".join(part for _, part in self.lines if part)
        if not value:
            raise BadDirective(self.line, f"`{self.key}` has no value", "write it after the colon, on the same line")
        if self.key not in ("bad", "good") and (second := _SECOND_KEY.search(value)):
            cause = f"`{second[1]}:` is read as part of the value of `{self.key}`"
            raise BadDirective(self.line, cause, "give each key a line of its own")
        return value

    def words(self) -> tuple[str, ...]:
        """The items of a list."""
        self.text()
        written = [item for _, part in self.lines for item in re.split("[,，]", part.removeprefix("- "))]
        items = [" ".join(item.strip(" \t[]\"'`").split()) for item in written]
        return tuple(item for item in items if item)

    def expression(self) -> Expression:
        try:
            return directives_expressions.read(self.text(), self.line)
        except directives_expressions.TooLarge as error:
            cause = f"the expression of `{self.key}` is too large: {error}"
            raise BadDirective(self.line, cause, "simplify it or split it", ERROR, "expression") from error

    def patterns(self) -> list[Pattern]:
        self.text()
        try:
            written = pattern_lists.read(Field(self.key, self.lines))
            if len(written) > _MAX_PATTERNS:
                raise BadPattern(f"it has over {_MAX_PATTERNS} patterns", "use wildcards")
            patterns = [compile_pattern(each, line, ANCHORED if "/" in each else COMMON) for line, each in written]
        except (BadFrontmatter, BadPattern) as error:
            *_, cause, fix = error.args
            raise BadDirective(self.line, f"`{self.key}` cannot be read: {cause}", fix) from error
        if not patterns:
            raise BadDirective(self.line, f"`{self.key}` names no paths", "write a pattern such as src/**")
        for _, each in written:
            if pattern_lists.looks_like_several(each):
                raise BadDirective(self.line, f"`{each[:80]}` reads as one pattern", "put commas between patterns")
        return patterns


def in_working_order(patterns: list[Pattern]) -> tuple[Pattern, ...]:
    """An exclusion that comes first has nothing to take back yet, so its author meant it for the whole list."""
    for at, pattern in enumerate(patterns):
        if not pattern.excludes:
            return (*patterns[at:], *patterns[:at])
    return (compile_pattern("**", patterns[0].line, ANCHORED), *patterns) if patterns else ()


def entries(comment: Comment) -> list[Entry]:
    found: list[Entry] = []
    for number, line in comment.lines:
        if not (line := line.strip()):
            continue
        entry = _ENTRY.fullmatch(line)
        if entry and (entry[2] or entry[1].lower() in KEYS or not found):
            found.append(Entry(entry[1].lower(), [(number, entry[3].strip())]))
        elif found and found[-1].key in _LISTS:
            found[-1].lines.append((number, line))
        else:
            found.append(Entry("", [(number, line)]))
    return found


def unknown(entry: Entry) -> BadDirective:
    if not entry.key:
        return BadDirective(entry.line, "this line of a directive has no key", "write one `key: value` to a line")
    meant = entry.meant()
    fix = f"did you mean `{meant}`?" if meant else f"the keys are {', '.join(KEYS)}"
    return BadDirective(entry.line, f"`{entry.key[:40]}` is not a directive's key", fix)
