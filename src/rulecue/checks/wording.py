"""The text of a finding, as the model gets it."""

from __future__ import annotations

from rulecue.core import tags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.checks.model import Finding

MAX_LINES = 5
_MAX_LINE_LENGTH = 200
_BEFORE_THE_MATCH = 60


def shown(line: str, needles: Sequence[str] = ()) -> str:
    """Of a long line, the part around the first of `needles` that it holds."""
    line = line.strip().replace("\t", " ")
    if len(line) <= _MAX_LINE_LENGTH:
        return line
    places = [line.lower().find(needle) for needle in needles]
    start = max(0, min((place for place in places if place >= 0), default=0) - _BEFORE_THE_MATCH)
    end = start + _MAX_LINE_LENGTH
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"


def offence(finding: Finding) -> str:
    if finding.ban.expression is None:
        return f"This file is committed, and so frozen. It is {finding.text} by this call."
    return shown(finding.text, finding.ban.expression.needles)


def element(findings: Sequence[Finding], max_lines: int = MAX_LINES) -> str:
    """One for all the findings of one ban in one file."""
    first = findings[0]
    lines = [tags.as_text(first.ban.check.sentence)]
    for finding in findings[:max_lines]:
        lines.append(_label(finding) + tags.inline(offence(finding)))
    if len(findings) > max_lines:
        lines.append(f"And {len(findings) - max_lines:,} more.")
    place = f' line="{first.line}"' if first.line else ""
    opening = f'<spec-finding file="{tags.attribute(first.path)}"{place} spec="{tags.attribute(first.ban.rule.path)}">'
    return "\n".join([opening, *lines, "</spec-finding>"])


def _label(finding: Finding) -> str:
    if finding.ban.is_frozen:
        return ""
    return f"Line {finding.line}: " if finding.line else "New line: "


def left_out(firsts: Sequence[Finding]) -> str:
    """Stands for the elements that had no room, of which these are the first findings."""
    paths = list(dict.fromkeys(finding.path for finding in firsts))
    named = ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")
    return tags.inline(f"Checks found more in {named}. `rulecue check --diff` lists what is in the files.")
