"""Reads the `spec_injection` section of a project's `.trellis/config.yaml`, or of the person's own file."""

from __future__ import annotations

import os
import re

from rulecue.core import text
from rulecue.core.problems import ERROR, WARNING, Problem, likely
from rulecue.core.settings import CONFIG_PATH, SECTION
from rulecue.rules.parse import plain_yaml
from rulecue.rules.parse.config_values import READERS, BadValue, Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.rules.parse.plain_yaml import Entry

MAX_BYTES = 1 << 20
_KEY = re.compile(r"""([ \t]*)["']?([\w -]+?)["']?[ \t]*:""")
_NOTHING = ("", "~", "null", "Null", "NULL")


def read(folder: str, prefix: str = "") -> tuple[dict[str, object] | None, list[Problem]]:
    """The values that `folder` sets (None without a section), and what is wrong with the rest."""
    return read_file(os.path.join(folder, CONFIG_PATH), prefix + CONFIG_PATH, folder)


def read_file(
    path: str, shown: str, folder: str, *, is_personal: bool = False
) -> tuple[dict[str, object] | None, list[Problem]]:
    """`folder` is where the section's relative paths start."""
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
    for start, _ in spans[:-1]:
        report(start + 1, f"`{SECTION}` appears again below, and only the last is read", "merge the two")
    entries = _entries(lines, spans[-1] if spans else None, report)
    if entries is None:
        for number, line in enumerate(lines, 1):
            if not (key := _KEY.match(line)) or key[1]:
                continue
            if is_personal and _normal(key[2]) in READERS:
                report(number, f"`{key[2]}` is not read", f"put it under `{SECTION}:`", WARNING, "unknown-key")
            elif likely(key[2], [SECTION]):
                report(number, f"`{key[2]}` is not read", f"did you mean `{SECTION}`?", WARNING, "unknown-key")
        return None, problems

    values: dict[str, object] = {}
    for entry in entries:
        name = _normal(entry.key)
        if name not in READERS:
            meant = likely(name, READERS)
            fix = f"did you mean `{meant}`?" if meant else "remove it"
            report(entry.line, f"`{entry.key}` is not a setting", fix, WARNING, "unknown-key")
        elif entry.value not in _NOTHING:
            context = Context(folder, is_personal, dropped=[])
            try:
                values[name] = READERS[name](entry.value, context)
            except BadValue as error:
                report(entry.line, f"`{name}` has a bad value, so its default applies", f"write {error}")
                continue
            for item, expected in context.dropped:
                report(entry.line, f"`{item}` in `{name}` is not used, and the rest are", f"write {expected}", WARNING)
    end = spans[-1][1] if spans else len(lines)
    if end < len(lines) and (key := _KEY.match(lines[end])) and _normal(key[2]) in READERS.keys() - values:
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
    lines: list[str], span: tuple[int, int] | None, report: Callable[[int, str, str], None]
) -> list[Entry] | None:
    """None if the file has no section of ours."""
    if span:
        start, end = span
        is_block = lines[start].partition(" #")[0].rstrip() == f"{SECTION}:"
        if is_block and (plain := plain_yaml.entries(lines[start + 1 : end], start + 2)) is not None:
            return plain
    elif not any(_has_content(line) and SECTION in _normal(line) for line in lines):
        return None

    from rulecue.rules.parse import config_yaml

    return config_yaml.entries(lines, span, lambda key: _normal(key) == SECTION, report)
