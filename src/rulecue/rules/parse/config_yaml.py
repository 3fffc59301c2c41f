"""Finds our section with PyYAML, in a configuration that is more than plain lines: flow style, aliases, merges."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

import yaml

from rulecue.core.settings import SECTION
from rulecue.rules.parse.plain_yaml import Entry

# Quoted text and comments are passed over. An alias has no dot or slash in its name.
_VALUE = re.compile(r""""[^"]*+"|'[^']*+'|\s#.*|(?<![^\s\[,])(?P<bare>(?:\{[^{}\s:]*+\}|[^\s,\[\]{}"'])++)""")
_IS_PATTERN = re.compile(r"\*+$|[*!].*[./*]|.*/.*\{")
_Pair = tuple[yaml.Node, yaml.Node]


def entries(
    lines: list[str],
    span: tuple[int, int] | None,
    is_ours: Callable[[str], bool],
    report: Callable[[int, str, str], None],
) -> list[Entry] | None:
    """`span` is the section's lines, where it starts a line of its own. None if the file has no such section."""
    # Tabs and no-break spaces look like spaces in an editor, and no value of ours holds one.
    lines = [re.sub(r"[^\S ]", " ", line.expandtabs(2)) for line in lines]
    for at in range(*span) if span else ():
        lines[at] = _VALUE.sub(_quoted_if_pattern, lines[at])
    errors: list[Exception] = []
    for attempt in _attempts(lines, span):
        try:
            documents = list(yaml.compose_all("\n".join(attempt), Loader=yaml.BaseLoader))
            sections = [pair for document in documents for pair in _pairs(document, set()) if is_ours(_text(pair[0]))]
            if sections:
                return _settings(*sections[-1], report)
        except (yaml.YAMLError, RecursionError) as error:
            errors.append(error)
    is_flow = next((line.strip() for line in lines if line.strip(" -") and line.strip()[0] != "#"), "").startswith("{")
    if span and not errors:
        report(span[0] + 1, f"`{SECTION}` holds no settings", "write each as `key: value` on an indented line")
    elif span or (errors and is_flow):
        start, end = span or (0, len(lines))
        mark = getattr(errors[0], "problem_mark", None)
        cause = getattr(errors[0], "problem", None) or "unreadable text"
        line = min(mark.line + 1, end) if mark else start + 1
        report(line, f"`{SECTION}` is not valid YAML ({cause}), so the defaults apply", "mend this line")
    return [] if span else None


def _quoted_if_pattern(value: re.Match[str]) -> str:
    """As in a rule, a bare `*` or `!` starts a pattern, though YAML forbids it."""
    return f"'{value[0]}'" if value["bare"] and _IS_PATTERN.match(value[0]) else value[0]


def _attempts(lines: list[str], span: tuple[int, int] | None) -> Iterator[list[str]]:
    """The other sections are not ours, and may not be YAML, so they are read only as far as ours needs them."""
    if span:
        start, end = span
        yield [""] * start + lines[start:end]
        starts = [at for at in range(start) if lines[at][:1] not in ("", " ", "#", "-")]
        anchored = [""] * start
        for first, after in zip(starts, [*starts[1:], start], strict=False):
            if any("&" in line for line in lines[first:after]):
                anchored[first:after] = lines[first:after]
        if any(anchored):
            yield anchored + lines[start:end]
    yield lines


def _pairs(node: yaml.Node, seen: set[int]) -> list[_Pair]:
    """A mapping's keys and values, after those that `<<` merges into it, so that a later pair wins."""
    if not isinstance(node, yaml.MappingNode) or id(node) in seen:
        return []
    seen.add(id(node))
    merged, own = [], []
    for key, value in node.value:
        if _text(key) != "<<":
            own.append((key, value))
            continue
        for mapping in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
            merged += _pairs(mapping, seen)
    return merged + own


def _settings(key: yaml.Node, section: yaml.Node, report: Callable[[int, str, str], None]) -> list[Entry]:
    if not isinstance(section, yaml.MappingNode) and section.value not in ("", "~", "null"):
        report(
            key.start_mark.line + 1, f"`{SECTION}` holds no settings", "write each as `key: value` on an indented line"
        )
    return [Entry(_text(name), name.start_mark.line + 1, _value(value)) for name, value in _pairs(section, set())]


def _text(node: yaml.Node) -> str:
    return str(node.value) if isinstance(node, yaml.ScalarNode) else "?"


def _value(node: yaml.Node) -> str | list[str] | None:
    if isinstance(node, yaml.MappingNode):
        return None
    return [_text(item) for item in node.value] if isinstance(node, yaml.SequenceNode) else _text(node)
