"""Every sentence that the model gets from us. They state facts: hosts tell it to distrust orders from hooks."""

from __future__ import annotations

from rulecue.core.tags import inline, wrap
from rulecue.core.text import units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulecue.rules.matches import Match
    from rulecue.rules.model import Rule

# Every denial starts with this, which tells ours from another hook's.
SIGNATURE = "rulecue held this call"
RETRY_RUNS = "Nothing was changed. The call will run when it is made again, as it is or changed to fit the rules."
STILL_INDEXING = f"{SIGNATURE}: the project's rules are still being indexed. Nothing was changed. It can be made again."
# Under this budget the usual line would leave little room for the rules.
_TINY_BUDGET, _HELD_IN_SHORT = 600, f"{SIGNATURE}. Nothing was changed. It will run when it is made again."
ADDED_TO_A_COPY = "[These lines were added to this copy of a rule that was given earlier.]"
GIVEN_NO_MORE = "[These lines were left out earlier, as a repeat of a rule that has since changed or gone.]"
_INDEX_OPENS = "These rules also govern these files, and were not shown:\n"
# Between two blocks.
GAP = "\n\n"
# About what the marker of a gap takes.
MARKER_SIZE = 26
_MAX_NAMED = 4
_MAX_DESCRIPTION = 200


def listed(paths: Sequence[str], room: float = float("inf")) -> str:
    """A few of the paths, and a count of the rest."""
    paths = list(dict.fromkeys(paths))
    named = [inline(path) for path in paths[:_MAX_NAMED]]
    while len(named) > 1 and units(", ".join(named)) > room:
        named.pop()
    rest = len(paths) - len(named)
    return ", ".join(named) + (f" and {rest:,} more" if rest else "")


def held(paths: Sequence[str], budget: float) -> str:
    if budget < _TINY_BUDGET:
        return _HELD_IN_SHORT
    return f"{SIGNATURE} to show the rules in {listed(paths, budget / 4)}. {RETRY_RUNS}"


def held_again(paths: Sequence[str], budget: float) -> str:
    if budget < _TINY_BUDGET:
        return _HELD_IN_SHORT
    return (
        f"{SIGNATURE}: the rules in {listed(paths, budget / 4)} came with an earlier call of this reply. {RETRY_RUNS}"
    )


def given(paths: Sequence[str]) -> str:
    """For the person."""
    return f"rulecue gave the agent {listed(paths)}"


def body(match: Match, inside: str) -> str:
    return wrap("spec-context", match.best.path, match.rule.path, match.rule.file_hash, inside)


def cut_note(rule: Rule) -> str:
    return f"[Cut to fit: these are parts of the rule. All of it is in {inline(rule.path)}.]"


def repeats_note(paths: Sequence[str]) -> str:
    return f"[Lines that were already given in {listed(paths)} are not repeated. They apply here too.]"


def gap(first: int, last: int, *, is_given: bool) -> str:
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return f"[{lines} {'already given' if is_given else 'left out'}]"


def applies_here(paths: Sequence[str]) -> str:
    return f"[This rule has the same text as was given in {listed(paths)}. That text applies here too.]"


def ticket(match: Match, *, whole: bool) -> str:
    sent = "It was" if whole else "Parts of it were"
    text = f"This rule still applies, unchanged. {sent} given earlier; it can be read in {inline(match.rule.path)}."
    return wrap("spec-ticket", match.best.path, match.rule.path, match.rule.file_hash, text)


def _entry(match: Match) -> str:
    description = match.rule.description or ""
    description = description if len(description) <= _MAX_DESCRIPTION else description[:_MAX_DESCRIPTION] + "…"
    name = f"- {inline(match.rule.path)}"
    return f"{name} — {inline(description)}" if description else name


def _rest(matches: list[Match]) -> str:
    import shlex

    files = list(dict.fromkeys(match.best.path for match in matches))
    named = " ".join(shlex.quote(f"./{file}" if file.startswith("-") else file) for file in files[:3])
    return inline(f"- and {len(matches)} more: rulecue match {named}{' ...' if len(files) > 3 else ''}")


def index(matches: list[Match], room: float) -> str:
    """As many entries as fit, then a count of the rest. Empty if not even the count fits."""
    return _index(matches, room, _INDEX_OPENS) or _index(matches, room, "")


def _index(matches: list[Match], room: float, sentence: str) -> str:
    opening, closing = f"<spec-index>\n{sentence}", "</spec-index>"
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
