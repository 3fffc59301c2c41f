"""Writes the text of a finding, as the model gets it."""

from collections.abc import Sequence

from rulecue.checks.model import Finding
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


def element(findings: Sequence[Finding], max_lines: int = MAX_LINES) -> str:
    """Return the one `<spec-finding>` element that tells of all the findings of one ban in one file."""
    first = findings[0]
    lines = [escape_tags(first.ban.check.sentence)]
    lines += [escape_line(_offence(finding)) for finding in findings[:max_lines]]
    if len(findings) > max_lines:
        lines.append(f"And {len(findings) - max_lines:,} more.")
    place = f' line="{first.line}"' if first.line else ""
    opening = (
        f'<spec-finding file="{escape_attribute(first.path)}"{place} spec="{escape_attribute(first.ban.rule.path)}">'
    )
    return "\n".join([opening, *lines, "</spec-finding>"])


def _offence(finding: Finding) -> str:
    if finding.ban.is_frozen:
        return f"The default branch has this file, so it is frozen. This call {finding.happens} it."
    label = f"Line {finding.line}" if finding.line else "New line"
    return f"{label}: {finding.quote}" if finding.quote else f"{label} matches the check."


def left_out(firsts: Sequence[Finding]) -> str:
    """Return the sentence that stands for the elements that had no room, given the first finding of each."""
    paths = list(dict.fromkeys(finding.path for finding in firsts))
    named = ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")
    return escape_line(f"Checks found more in {named}. `rulecue check --diff` lists what is in the files.")
