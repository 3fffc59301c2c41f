"""Writes every sentence that the model gets from us. They state facts, since models distrust orders from hooks."""

from collections.abc import Mapping, Sequence

from rulecue.core.text import escape_attribute, escape_line, utf16_length
from rulecue.rules.formats import SKILL
from rulecue.rules.matches import Match
from rulecue.rules.model import Rule
from rulecue.rules.text.body import Heading

# Every denial starts with this, which tells ours from another hook's.
SIGNATURE = "rulecue held this call"
RETRY_RUNS = "Nothing was changed. The call will run when it is made again, as it is or changed to fit the rules."
STILL_INDEXING = f"{SIGNATURE}: the project's rules are still being indexed. Nothing was changed. It can be made again."
# Under this budget the usual line would leave little room for the rules.
_TINY_BUDGET, _HELD_IN_SHORT = 600, f"{SIGNATURE}. Nothing was changed. It will run when it is made again."
FURTHER_PARTS = "[More of this rule.]"
ADDED_TO_A_COPY = "[These lines were added to this copy of a rule that was given earlier.]"
GIVEN_NO_MORE = "[These lines were left out earlier, as a repeat of a rule that has since changed or gone.]"
_INDEX_OPENS = "These rules also govern these files, and were not shown:"
# Between two blocks.
GAP = "\n\n"
_MAX_NAMED = 4
_MAX_DESCRIPTION = 200
_MAX_TITLE, _SHORTEST_ENTRY = 60, 8


def listed(paths: Sequence[str], room: float = float("inf")) -> str:
    """Return the first few paths that fit in `room`, and a count of the rest."""
    paths = list(dict.fromkeys(paths))
    named = [escape_line(path) for path in paths[:_MAX_NAMED]]
    while len(named) > 1 and utf16_length(", ".join(named)) > room:
        named.pop()
    rest = len(paths) - len(named)
    return ", ".join(named) + (f" and {rest:,} more" if rest else "")


def held(paths: Sequence[str], budget: float) -> str:
    """Return the first line of a denial that carries the rules at these paths."""
    if budget < _TINY_BUDGET:
        return _HELD_IN_SHORT
    return f"{SIGNATURE} to show the rules in {listed(paths, budget / 4)}. {RETRY_RUNS}"


def held_again(paths: Sequence[str], budget: float) -> str:
    """Return the denial for a call whose rules came with an earlier call of the same reply."""
    if budget < _TINY_BUDGET:
        return _HELD_IN_SHORT
    return (
        f"{SIGNATURE}: the rules in {listed(paths, budget / 4)} came with an earlier call of this reply. {RETRY_RUNS}"
    )


def given(paths: Sequence[str]) -> str:
    """Return the notice that tells the user which rules the agent was given."""
    return f"rulecue gave the agent {listed(paths)}"


def body(match: Match, inside: str) -> str:
    """Return a rule's text in its `<spec-context>` element."""
    if match.rule.format == SKILL.name:
        note = f"[This describes a skill for these files. Its instructions are in {escape_line(match.rule.path)}.]"
        inside = f"{note}\n{inside}"
    return _element("spec-context", match, inside)


def cut_note(rule: Rule) -> str:
    """Return the note which says that only parts of a rule follow, and where all of it is."""
    files = [rule.path, *(path for _, path, _ in rule.origins)]
    return f"[Cut to fit: these are parts of the rule. All of it is in {listed(files)}.]"


def repeats_note(paths: Sequence[str]) -> str:
    """Return the note which says that lines already given in these files are left out."""
    return f"[Lines that were already given in {listed(paths)} are not repeated. They apply here too.]"


def withdrawn(paths: Sequence[str]) -> str:
    """Return the sentence which says that these rules were removed and no longer apply."""
    names = ", ".join(escape_line(path) for path in paths)
    return f"These rules were given earlier and have since been removed, so they no longer apply: {names}."


def places(rule: Rule, first: int, last: int) -> list[tuple[str, int, int]]:
    """Return the file, the first line and the last line of each stretch that these lines of a body were taken from."""
    starts = [first, *(start for start, _, _ in rule.origins if first < start <= last)]
    found: list[tuple[str, int, int]] = []
    for start, after in zip(starts, [*starts[1:], last + 1], strict=True):
        path, line = rule.origin_of(start)
        last_line = line + after - 1 - start
        if found and found[-1][0] == path:
            line = found.pop()[1]
        found.append((path, line, last_line))
    return found


def _lines(rule: Rule, first: int, last: int) -> str:
    texts = []
    for path, start, end in places(rule, first, last):
        lines = f"line {start}" if start == end else f"lines {start}-{end}"
        texts.append(lines if path == rule.path else f"{lines} of {escape_line(path)}")
    return ", ".join(texts)


def gap(rule: Rule, first: int, last: int, *, is_given: bool) -> str:
    """Return the marker for these lines of a rule's body."""
    return f"[{_lines(rule, first, last)} {'already given' if is_given else 'left out'}]"


def given_elsewhere(rule: Rule, first: int, last: int, what: str, paths: Sequence[str]) -> str:
    """Return the marker for a passage that the agent has, under a heading that is new to it."""
    return f"[{_lines(rule, first, last)} already given: {what} in {listed(paths)}]"


def outline(rule: Rule, headings: Sequence[Heading], room: int) -> str:
    """Return a rule's headings with their lines. If they do not fit, evenly spaced ones still lead to every part."""
    for step in range(max(1, len(headings) * _SHORTEST_ENTRY // room), len(headings) + 1):
        lines = []
        shown_path = ""
        for heading in headings[::-step][::-1]:
            path, first, last = places(rule, heading.first_line, heading.last_line)[0]
            if path != shown_path:
                of_file = "" if path == rule.path else f" of {escape_line(path)}"
                lines.append(f"Outline (lines{of_file}{', abridged' if step > 1 else ''}):")
                shown_path = path
            lines.append(f"{first}-{last} {escape_line(heading.title[:_MAX_TITLE])}")
        if utf16_length(text := "\n".join(lines)) <= room:
            return text
    return ""


def applies_here(paths: Sequence[str]) -> str:
    """Return the note that stands for a rule whose whole text the agent has from these files."""
    return f"[This rule has the same text as was given in {listed(paths)}. That text applies here too.]"


def ticket(match: Match, *, whole: bool) -> str:
    """Return the `<spec-ticket>` element that reminds the model of a rule."""
    sent = "It was" if whole else "Parts of it were"
    text = (
        f"This rule still applies, unchanged. {sent} given earlier; it can be read in {escape_line(match.rule.path)}."
    )
    return _element("spec-ticket", match, text)


def index(matches: list[Match], room: float, outlines: Mapping[Match, str] | None = None) -> str:
    """Return an index of rules, with their outlines if all fit. It is empty if not even a count of the rules fits."""
    if not matches:
        return ""
    lines = ["<spec-index>", _INDEX_OPENS]
    for match in matches:
        lines.append(_entry(match))
        lines += [f"  {line}" for line in (outlines or {}).get(match, "").splitlines()]
    text = "\n".join([*lines, "</spec-index>"])
    if utf16_length(text) <= room:
        return text
    return _short_index(matches, room, f"{_INDEX_OPENS}\n") or _short_index(matches, room, "")


def _entry(match: Match) -> str:
    description = match.rule.description or ""
    description = description if len(description) <= _MAX_DESCRIPTION else description[:_MAX_DESCRIPTION] + "…"
    name = f"- {escape_line(match.rule.path)}"
    return f"{name} — {escape_line(description)}" if description else name


def _rest(matches: list[Match]) -> str:
    import shlex

    files = list(dict.fromkeys(match.best.path for match in matches))
    named = " ".join(shlex.quote(f"./{file}" if file.startswith("-") else file) for file in files[:3])
    return escape_line(f"- and {len(matches)} more: rulecue match {named}{' ...' if len(files) > 3 else ''}")


def _short_index(matches: list[Match], room: float, sentence: str) -> str:
    """Return as many entries as fit, and then a count of the rest."""
    opening, closing = f"<spec-index>\n{sentence}", "</spec-index>"
    room -= len(opening + closing)
    lines = []
    for match in matches:
        lines.append(_entry(match) + "\n")
        room -= utf16_length(lines[-1])
        if room < 0:
            break
    rest = ""
    while lines and room < utf16_length(rest):
        room += utf16_length(lines.pop())
        rest = _rest(matches[len(lines) :]) + "\n"
    return f"{opening}{''.join(lines)}{rest}{closing}" if matches and room >= utf16_length(rest) else ""


def _element(tag: str, match: Match, inside: str) -> str:
    file, spec = escape_attribute(match.best.path), escape_attribute(match.rule.path)
    return f'<{tag} file="{file}" spec="{spec}" sha256="{match.rule.file_hash}">\n{inside}\n</{tag}>'
