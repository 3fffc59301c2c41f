"""Reads a rule's directives, and gives its body without them. Most rules have none, and import no more than this."""

from __future__ import annotations

from rulecue.core.problems import WARNING, Problem
from rulecue.rules.directives import Reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.model import Directives, Pattern
    from rulecue.rules.parse.frontmatter import Document

__all__ = ["Reading", "checked_patterns", "in_frontmatter", "read"]


def read(body: str, first_line: int, path: str) -> Reading:
    """`first_line` is the file's line number of the body's first line, and `path` names the file in problems."""
    if "<!--" in body:
        from rulecue.rules.parse import directives_reader

        if directives_reader.may_have_any(body):
            return directives_reader.read(body, first_line, path)
    return Reading(body, range(first_line, first_line + body.count("\n") + 1))


def in_frontmatter(document: Document, path: str) -> list[Problem]:
    """A check that is written there would do nothing. The other keys of directives may be another tool's."""
    problems = []
    for key in ("forbid", "frozen"):
        for field in document.named(key):
            cause = f"`{key}` is not used: it is in the frontmatter"
            fix = f"write `<!-- rulecue: {key}: ... -->` after the sentence that it checks"
            problems.append(Problem(WARNING, "directive", path, field.line, cause, fix))
    return problems


def checked_patterns(directives: Directives, own: Sequence[Pattern], *, is_everywhere: bool) -> tuple[Pattern, ...]:
    """Patterns that cover every file which a rule's checks may apply to, for the index. They exclude nothing.

    `own` are the rule's patterns. `is_everywhere` is for a rule that has none, and was not meant to have any.
    """
    patterns: list[Pattern] = []
    for check in directives.checks:
        patterns += check.frozen
        if check.forbid and own:
            patterns += own
        elif check.forbid and is_everywhere:
            from rulecue.rules.formats import ANCHORED
            from rulecue.rules.parse.glob_compiler import compile_pattern

            patterns += check.within or [compile_pattern("**", check.line, ANCHORED)]
    return tuple(pattern for pattern in dict.fromkeys(patterns) if not pattern.excludes)
