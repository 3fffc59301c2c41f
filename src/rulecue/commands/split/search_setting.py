"""Adds a folder to the `search` setting, and leaves the rest of the file as the user wrote it."""

import os
import re
from collections.abc import Sequence

from rulecue.core.settings import CONFIG_PATH, SECTION, config_path
from rulecue.install.changes import Plan, newline_of
from rulecue.rules.parse import config_file

_SEARCH = re.compile(r"""(?P<key>[ \t]*["']?search["']?[ \t]*:)(?P<value>.*?)(?P<end>(?:[ \t]+#.*?)?\r?\n?)""")


def add(plan: Plan, root: str, already: Sequence[str], folder: str) -> None:
    """Plan to search a folder as well as the places that are searched already."""
    if folder in already:
        return
    path = config_path(root)
    file = os.path.normpath(os.path.join(root, path))
    content = plan.read_text(file) or ""
    newline, body = newline_of(content), content.lstrip("\ufeff")
    lines = body.splitlines(keepends=True)
    if lines and not body.endswith(("\n", "\r")):
        lines[-1] += newline
    if path == CONFIG_PATH and not config_file.find_sections(lines):
        lines.append(f"{SECTION}:{newline}")
    start, end, margin = 0, len(lines), ""
    if spans := config_file.find_sections(lines):
        start, end, margin = spans[-1][0] + 1, spans[-1][1], "  "

    settings = [at for at in range(start, end) if lines[at].strip()[:1] not in ("", "#")]
    if keys := [(at, key) for at in settings if (key := _SEARCH.fullmatch(lines[at]))]:
        at, key = keys[-1]
        lines[at] = _with_item(key, [lines[later] for later in settings if later > at], folder, newline)
    else:
        if settings:
            start, margin = settings[-1] + 1, lines[settings[0]].removesuffix(lines[settings[0]].lstrip())
        # This file's list replaces the other's, so it must repeat what that one has.
        lines.insert(start if spans else end, f"{margin}search: [{', '.join([*already, folder])}]{newline}")
    plan.write(file, content.removesuffix(body) + "".join(lines))


def _with_item(key: re.Match[str], following: list[str], folder: str, newline: str) -> str:
    """Return the line of the `search` key with the folder as its first item, in the style that the list has."""
    value = key["value"].strip()
    if value.startswith("["):
        rest = value[1:] if re.fullmatch(r"\[\s*\]", value) else f", {value[1:]}".rstrip()
        return f"{key['key']} [{folder}{rest}{key['end']}"
    if not value and following and (dash := re.match(r"[ \t]*- ", following[0])):
        return f"{key[0]}{dash[0]}{folder}{newline}"
    items = [folder] if value in ("", "~", "null") else [folder, value]
    return f"{key['key']} [{', '.join(items)}]{key['end']}"
