"""Every sentence that the model gets from us. They state facts: hosts tell it to distrust orders from hooks."""

from __future__ import annotations

from rulecue.core.tags import inline, wrap
from rulecue.core.text import units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.matches import Match

# Every denial starts with this, which tells ours from another hook's.
SIGNATURE = "rulecue held this call"
HELD = f"{SIGNATURE} once to show the project's rules for these files. Nothing ran. A retry will run."
HELD_AGAIN = f"{SIGNATURE}: the rules for these files came with an earlier call of this reply. A retry will run."
_MAX_DESCRIPTION = 200


def body(match: Match, inside: str) -> str:
    return wrap("spec-context", match.best.path, match.rule.path, match.rule.file_hash, inside)


def cut_note(match: Match) -> str:
    return f"[Cut to fit: these are parts of the rule. All of it is in {inline(match.rule.path)}.]"


def ticket(match: Match, *, whole: bool) -> str:
    sent = "It was" if whole else "Parts of it were"
    text = f"This rule still applies, unchanged. {sent} given earlier; it can be read in {inline(match.rule.path)}."
    return wrap("spec-ticket", match.best.path, match.rule.path, match.rule.file_hash, text)


def _entry(match: Match) -> str:
    description = match.rule.description or ""
    description = description if len(description) <= _MAX_DESCRIPTION else description[:_MAX_DESCRIPTION] + "…"
    return f"- {inline(match.rule.path)}{' — ' * bool(description)}{inline(description)}"


def _rest(matches: list[Match]) -> str:
    import shlex

    files = list(dict.fromkeys(match.best.path for match in matches))
    named = " ".join(shlex.quote("./" * file.startswith("-") + file) for file in files[:3])
    return inline(f"- and {len(matches)} more: rulecue match {named}{' ...' * (len(files) > 3)}")


def index(matches: list[Match], room: float) -> str:
    """As many entries as fit, then a count of the rest. Empty if not even the count fits."""
    opening, closing = "<spec-index>\n", "</spec-index>"
    room -= len(opening + closing)
    lines = []
    for match in matches:
        lines.append(_entry(match) + "\n")
        room -= units(lines[-1])
        if room < 0:
            break
    rest = ""
    while lines and room < units(rest):
        room += units(lines.pop())
        rest = _rest(matches[len(lines) :]) + "\n"
    return f"{opening}{''.join(lines)}{rest}{closing}" if matches and room >= units(rest) else ""
