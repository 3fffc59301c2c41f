"""Writes the text of a finding, for the model and for `check --diff`."""

from collections.abc import Sequence

from rulecue.checks.model import ALSO, FROZEN, REQUIRE, Ban, Finding
from rulecue.core.problems import Problem
from rulecue.core.text import escape_attribute, escape_line, escape_tags

MAX_LINES = 5
_MAX_LINE_LENGTH = 200
_BEFORE_THE_MATCH = 60


def shortened(line: str, column: int = 0) -> str:
    """Return a line without its indentation or, of a long line, the part around a column."""
    if len(line.strip()) > _MAX_LINE_LENGTH:
        start = max(0, column - _BEFORE_THE_MATCH)
        end = start + _MAX_LINE_LENGTH
        line = f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"
    return line.strip().replace("\t", " ")


def element(findings: Sequence[Finding], max_lines: int = MAX_LINES, cause: str = "call") -> str:
    """Return the one `<spec-finding>` element that tells of the findings of one ban in one file, or of one `also`."""
    first = findings[0]
    lines = [escape_tags(first.ban.check.sentence)]
    lines += [escape_line(_offence(finding, cause)) for finding in findings[:max_lines]]
    if len(findings) > max_lines:
        lines.append(f"And {len(findings) - max_lines:,} more.")
    if first.ban.kind == ALSO:
        lines.append(escape_line(f"No file that matches {_wanted(first.ban)} has been changed or added so far."))
    place = f' line="{first.line}"' if first.line else ""
    file, spec = escape_attribute(first.path), escape_attribute(first.ban.rule.path)
    opening = f'<spec-finding file="{file}"{place} spec="{spec}">'
    return "\n".join([opening, *lines, "</spec-finding>"])


def _wanted(ban: Ban) -> str:
    """Return the expression or the patterns that a `require` or an `also` asks for."""
    if ban.expression:
        return f"`{shortened(ban.expression.source)}`"
    return f"`{shortened(', '.join(pattern.written for pattern in ban.check.also))}`"


def violation(finding: Finding) -> Problem:
    """Give a finding's place and rule. The line may be a secret, and this output often ends up in a public log."""
    ban = finding.ban
    place, or_waive = f"{ban.rule.path}:{ban.line}", "or add a comment `rulecue-allow: REASON`"
    if ban.kind == FROZEN:
        fix = f"{place} freezes this file, and the diff {finding.happens} it; put it back as it was"
    elif ban.kind == REQUIRE:
        fix = f"{place} requires this file to match {_wanted(ban)}; make it do so, {or_waive}"
    elif ban.kind == ALSO:
        fix = f"{place} asks for a change to {_wanted(ban)} along with this file; make one, {or_waive}"
    else:
        fix = f"{place} forbids this line; change it, {or_waive}"
    return Problem(ban.check.level, "violation", finding.path, finding.line or 1, ban.check.sentence, fix)


def _offence(finding: Finding, cause: str) -> str:
    if finding.ban.kind == FROZEN:
        return f"The default branch has this file, so it is frozen. This {cause} {finding.happens} it."
    if finding.ban.kind == REQUIRE:
        return f"Nothing in this file matches {_wanted(finding.ban)}."
    if finding.ban.kind == ALSO:
        return f"This {cause} changes {finding.path}."
    label = f"Line {finding.line}" if finding.line else "New line"
    return f"{label}: {finding.quote}" if finding.quote else f"{label} matches the check."


def left_out(firsts: Sequence[Finding]) -> str:
    """Return the sentence that stands for the elements that had no room, given the first finding of each."""
    paths = list(dict.fromkeys(finding.path for finding in firsts))
    named = ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")
    return escape_line(f"Checks found more in {named}. `rulecue check --diff` lists what is in the files.")
