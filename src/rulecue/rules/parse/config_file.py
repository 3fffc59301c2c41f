"""Reads the `spec_injection` section of `.trellis/config.yaml`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

import yaml

from rulecue.core import HOST_NAMES, text
from rulecue.core.problems import ERROR, WARNING, Problem, likely
from rulecue.core.settings import AUTO, CONFIG_PATH, SECTION, Settings
from rulecue.rules.formats import FORMATS

MAX_BYTES = 1 << 20
_KEY = re.compile(r"""([ \t]*)["']?([\w -]+?)["']?[ \t]*:""")
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


class _BadValue(Exception):
    """The argument says what the key takes."""


def read(folder: str, prefix: str = "") -> tuple[dict[str, object] | None, list[Problem]]:
    """The values that `folder` sets (None without a section), and what is wrong with the rest."""
    path, shown = os.path.join(folder, CONFIG_PATH), prefix + CONFIG_PATH
    problems: list[Problem] = []

    def report(line: int, message: str, fix: str, level: str = ERROR, code: str = "config") -> None:
        problems.append(Problem(level, code, shown, line, message, fix))

    if not os.path.lexists(path):
        return None, problems
    try:
        lines = read_text(path).split("\n")
    except text.Unreadable as error:
        report(1, *error.args)
        return None, problems

    spans = find_sections(lines)
    if not spans:
        for number, line in enumerate(lines, 1):
            if (key := _KEY.match(line)) and not key[1] and likely(key[2], [SECTION]):
                report(number, f"`{key[2]}` is not read", f"did you mean `{SECTION}`?", WARNING, "unknown-key")
        return None, problems
    for start, _ in spans[:-1]:
        report(start + 1, f"`{SECTION}` appears again below, and only the last is read", "merge the two")

    start, end = spans[-1]
    values: dict[str, object] = {}
    for key_node, node in _entries(lines, start, end, report):
        name, line_number = _normal(str(key_node.value)), key_node.start_mark.line + 1
        if name not in _READERS:
            meant = likely(name, _READERS)
            fix = f"did you mean `{meant}`?" if meant else "remove it"
            report(line_number, f"`{key_node.value}` is not a setting", fix, WARNING, "unknown-key")
        elif node.value != "":
            try:
                values[name] = _READERS[name](node, folder)
            except _BadValue as error:
                report(line_number, f"`{name}` has a bad value, so its default applies", f"write {error}")
    if end < len(lines) and (key := _KEY.match(lines[end])) and _normal(key[2]) in _READERS:
        report(end + 1, f"`{key[2]}` is outside `{SECTION}`, so it is not read", "indent it", WARNING, "unknown-key")
    return values, problems


def read_text(path: str) -> str:
    data = text.read_bytes(path, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise text.Unreadable("it is over 1 MiB", "shorten it")
    return text.decode(data)


def find_sections(lines: list[str]) -> list[tuple[int, int]]:
    """The line spans of our section. The rest of the file is not ours, so it need not even be YAML."""
    content = [(number, len(line) - len(line.lstrip())) for number, line in enumerate(lines) if _has_content(line)]
    # One stray space before a key still leaves it at the top; two put it inside another section.
    top = min((indent for _, indent in content), default=0) + 1
    spans = []
    for position, (number, indent) in enumerate(content):
        if indent <= top and (key := _KEY.match(lines[number])) and _normal(key[2]) == SECTION:
            after = (n for n, other in content[position + 1 :] if other <= indent and lines[n].strip() != "}")
            spans.append((number, next(after, len(lines))))
    return spans


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _normal(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def _entries(
    lines: list[str], start: int, end: int, report: Callable[[int, str, str], None]
) -> list[tuple[yaml.Node, yaml.Node]]:
    # Tabs and no-break spaces look like spaces in an editor, and no value of ours holds one.
    section = "\n".join(re.sub(r"[^\S ]", " ", line.expandtabs(2)) for line in lines[start:end])
    try:
        document = yaml.compose("\n" * start + section, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "unreadable text"
        line = min(mark.line + 1, end) if mark else start + 1
        report(line, f"`{SECTION}` is not valid YAML ({cause}), so the defaults apply", "mend this line")
        return []
    body = document.value[0][1] if isinstance(document, yaml.MappingNode) else document
    if isinstance(body, yaml.MappingNode):
        return list(body.value)
    if body is not None and body.value != "":
        report(start + 1, f"`{SECTION}` holds no settings", "write each as `key: value` on an indented line")
    return []


def _scalar(node: yaml.Node) -> str:
    return node.value.strip() if isinstance(node, yaml.ScalarNode) else "?"


def _items(node: yaml.Node) -> list[str]:
    items = [_scalar(item) for item in node.value] if isinstance(node, yaml.SequenceNode) else _scalar(node).split(",")
    return [item.strip() for item in items if item.strip()]


def _names(node: yaml.Node, known: dict[str, str], expected: str) -> list[str]:
    try:
        return [known[item.lower()] for item in _items(node)]
    except KeyError:
        raise _BadValue(expected) from None


def _boolean(node: yaml.Node, _folder: str) -> bool:
    if (word := _scalar(node).lower()) not in _BOOLEANS:
        raise _BadValue("true or false")
    return _BOOLEANS[word]


def _number(least: int) -> Callable[[yaml.Node, str], int]:
    def read_number(node: yaml.Node, _folder: str) -> int:
        digits = _scalar(node).replace("_", "")
        if not (digits.isdecimal() and len(digits) < 16 and int(digits) >= least):
            raise _BadValue(f"a whole number, {least} or more, in digits alone")
        return int(digits)

    return read_number


def _hold_chars(node: yaml.Node, folder: str) -> int | str:
    if _scalar(node).lower() == AUTO:
        return AUTO
    try:
        return _number(0)(node, folder)
    except _BadValue as error:
        raise _BadValue(f"`{AUTO}` or {error}") from None


def _tools(node: yaml.Node, _folder: str) -> list[str]:
    known = {name.lower(): name for name in Settings.tools} | {"notebookedit": "Edit"}
    return _names(node, known, f"a list out of {', '.join(Settings.tools)}")


def _hold(node: yaml.Node, folder: str) -> bool | list[str]:
    if _scalar(node).lower() in _BOOLEANS:
        return _boolean(node, folder)
    return _names(node, {name: name for name in HOST_NAMES}, f"true, false or a list out of {', '.join(HOST_NAMES)}")


def _sources(node: yaml.Node, folder: str) -> list[str]:
    """Format names, and folders with a trailing slash."""
    sources = []
    for item in _items(node):
        if item.lower() in FORMATS:
            sources.append(item.lower())
            continue
        relative = os.path.normpath(item.replace("\\", "/")).replace(os.sep, "/")
        real = os.path.realpath(os.path.join(folder, relative))
        if os.path.isabs(relative) or not real.startswith(os.path.join(folder, "")):
            raise _BadValue(f"folders inside the project, which `{item}` is not")
        if not re.search(r"[/\\]", item) and not os.path.isdir(real):
            raise _BadValue(f"folders, or formats out of {', '.join(FORMATS)}; `{item}` is neither")
        sources.append(relative + "/")
    return sources


_READERS: dict[str, Callable[[yaml.Node, str], object]] = {
    "enabled": _boolean,
    "max_spec_chars": _number(0),
    "max_total_chars": _number(0),
    "refresh_window_seconds": _number(0),
    "tools": _tools,
    "hold": _hold,
    "max_hold_chars": _hold_chars,
    "max_pages": _number(1),
    "sources": _sources,
    "scan": _boolean,
    "notify": _boolean,
}
